// Who is here, and whether the typing is safe.

import type { VNode } from "preact";

import { spanAt } from "../editor/places";
import type { SaveState as State } from "../live/connection";
import { cursorOf } from "../live/presence";
import { BotBadge, PersonBadge } from "../parts/Badge";
import { askFor } from "../parts/Dialog";
import type { BotPresence } from "../protocol";
import type { OpenDocument } from "../state/document";
import { reveal } from "./panels";

const MOST_PEOPLE = 5;

const STATES: Record<State | "behind" | "refused", [string, string]> = {
  saved: ["Saved", "The server has all your typing on disk."],
  behind: ["Not in the file", "The server has your typing, but cannot save the file."],
  refused: ["Not saved", "The server takes nothing more from this page."],
  saving: ["Saving…", "Your typing is on its way."],
  offline: ["Offline", "Your typing is kept in this browser, and is sent when the server is back."],
};

const AT_RISK = ["Offline: keep this page open", "This browser has no room to keep your typing."];

export function SaveState({ doc: { connection } }: { doc: OpenDocument }): VNode {
  const isBehind = connection.state.value === "saved" && connection.trouble.value !== null;
  const usual = isBehind ? "behind" : connection.state.value;
  const state = connection.refusal.value === null ? usual : "refused";
  const isAtRisk = state === "offline" && !connection.isKept.value;
  const [label, title] = isAtRisk
    ? AT_RISK
    : state === "saved" && connection.view.read_only
      ? ["Read-only", undefined]
      : STATES[state];
  return (
    <p class="save-state" data-state={state} title={title}>
      {label}
      {/* Saving and saved would be read out at every word. */}
      <span class="unseen" role="status">
        {state === "offline" && title}
      </span>
    </p>
  );
}

export function Roster({ doc }: { doc: OpenDocument }): VNode {
  const { me, company, editor, connection } = doc;
  const rename = (): void =>
    askFor(
      "Your name",
      [
        {
          name: "name",
          label: "What others see at your caret and on your comments",
          value: me.person.value.name,
        },
      ],
      ({ name = "" }) => {
        me.chosenName.value = name.trim().slice(0, 60);
      },
    );
  const findBot = ({ position }: BotPresence): void => {
    if (position) reveal(doc, spanAt(editor.state.doc, position.path, position.end, position.end));
  };
  const findPerson = (client: number): void => {
    const [, head] = cursorOf(connection.awareness.getStates().get(client));
    if (head) reveal(doc, { from: head, to: head });
  };
  const people = company.people.value;
  return (
    <div class="roster" role="group" aria-label="In this document">
      {company.bots.value.map((bot) => (
        <BotBadge key={bot.profile.id} bot={bot} onClick={() => findBot(bot)} />
      ))}
      {people.slice(0, MOST_PEOPLE).map((person) => (
        <PersonBadge
          key={person.client}
          person={person}
          note="In this document"
          onClick={() => findPerson(person.client)}
        />
      ))}
      {people.length > MOST_PEOPLE && <span class="hint">+{people.length - MOST_PEOPLE}</span>}
      <PersonBadge
        person={me.person.value}
        note={me.isOwner ? "You. Click to change your name" : "You"}
        onClick={me.isOwner ? rename : undefined}
      />
    </div>
  );
}
