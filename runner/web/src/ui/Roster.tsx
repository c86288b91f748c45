// Who is here, and whether the typing is safe.

import type { VNode } from "preact";
import * as Y from "yjs";
import { spanAt } from "../editor/places";
import type { SaveState as State } from "../live/connection";
import { hasCursor } from "../live/presence";
import { BotBadge, PersonBadge } from "../parts/Badge";
import { askFor } from "../parts/Dialog";
import type { BotPresence } from "../protocol";
import type { OpenDocument } from "../state/document";
import { reveal } from "./panels";

const MOST_PEOPLE = 5;

const STATES: Record<State, [string, string]> = {
  saved: ["Saved", "The server has all your typing on disk."],
  saving: ["Saving…", "Your typing is on its way."],
  offline: ["Offline", "Your typing is kept in this browser, and is sent when the server is back."],
};

export function SaveState({ doc: { connection } }: { doc: OpenDocument }): VNode {
  const state = connection.state.value;
  const [label, title] =
    state === "saved" && connection.view.read_only ? ["Read-only", undefined] : STATES[state];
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
    const state = connection.awareness.getStates().get(client);
    if (!hasCursor(state)) return;
    const head = Y.createRelativePositionFromJSON(
      (state as { cursor: { head: unknown } }).cursor.head,
    );
    reveal(doc, { from: head, to: head });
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
