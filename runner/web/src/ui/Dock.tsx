// Where bots are given tasks, and watched.

import type { VNode } from "preact";
import { Face } from "../parts/Face";
import { Icon } from "../parts/Icon";
import type { WorkState } from "../protocol";
import type { OpenDocument } from "../state/document";
import { remembered } from "../state/me";
import type { Workspace } from "../state/workspace";
import { openRules } from "./dialogs";
import { TaskForm } from "./TaskForm";
import { ProfileTasks } from "./Tasks";

const HAS_ROOM = matchMedia("(min-width: 70rem) and (min-height: 48rem)").matches;
const choice = remembered<boolean | null>("dock", null);

export function Dock({ doc, workspace }: { doc: OpenDocument; workspace: Workspace }): VNode {
  const isOpen = choice.value ?? (HAS_ROOM && doc.me.isOwner);
  const tasks = doc.tasks.answer.value;
  const running = tasks.filter((task) => !task.result);
  const names = new Intl.ListFormat("en").format(running.map((task) => task.profile.name));
  const stateOf = (id: string): WorkState | undefined =>
    doc.company.bots.value.find((bot) => bot.profile.id === id)?.state;
  return (
    <section class="dock" aria-label="Bots" data-region>
      <div class="bar">
        <button
          class="quiet opener"
          aria-expanded={isOpen}
          onClick={() => (choice.value = !isOpen)}
        >
          <Icon name="chevron" /> Bots
        </button>
        <p class="hint" role="status">
          {!isOpen &&
            running.map(({ id, profile }) => (
              <Face key={id} color={profile.color} state={stateOf(profile.id)} />
            ))}
          {running.length > 0 && `${names} ${running.length > 1 ? "are" : "is"} at work`}
        </p>
        <button class="quiet" onClick={() => openRules(workspace)}>
          Standing rules{" "}
          <span class="count">
            {workspace.overview.rules.length + workspace.rules.value.length}
          </span>
        </button>
      </div>
      <div class="body" hidden={!isOpen}>
        {doc.me.isOwner && <TaskForm doc={doc} />}
        <ul class="activity" aria-label="Tasks" tabIndex={0}>
          {[...Map.groupBy(tasks, (task) => task.profile.id)].map(([id, own]) => (
            <ProfileTasks key={id} doc={doc} tasks={own} state={stateOf(id)} />
          ))}
          {tasks.length === 0 && (
            <li class="hint empty">
              No bot has had a task on this document. Their steps will show here.
            </li>
          )}
        </ul>
      </div>
    </section>
  );
}
