// Keeps comments and authorship on the text that this person has moved.

import type * as Y from "yjs";
import { type Move, movedTo } from "../editor/moves";
import { botAt, turnsByClient } from "../layers/authors";
import { type Author, SHELVES } from "../protocol";

interface Anchored {
  anchor?: Record<"start" | "end", { item?: Y.ID } | undefined> | null;
}

function moveThreads(threads: Y.Map<unknown>, moves: Move[]): void {
  for (const [id, thread] of threads) {
    const anchor = (thread as Anchored | null)?.anchor;
    const [start, end] = [anchor?.start, anchor?.end].map((edge) => {
      const item = movedTo(moves, edge?.item);
      return item && { ...edge, item: { client: item.client, clock: item.clock } };
    });
    if (start && end) threads.set(id, { ...(thread as object), anchor: { ...anchor, start, end } });
  }
}

function moveAuthors(authors: Y.Map<unknown>, moves: Move[], name: string): void {
  const turns = turnsByClient(authors);
  const bots = new Map(moves.map(({ from, to }) => [to.clock, botAt(turns, from)]));
  const note = (clock: number, bot: string | undefined): void => {
    const author: Author =
      bot === undefined ? { actor: name, origin: "user" } : { actor: bot, origin: "agent" };
    authors.set(`${moves[0]?.to.client ?? 0}:${clock}`, author);
  };
  for (const [clock, bot] of bots) {
    if (bot === undefined) continue;
    if (bots.get(clock - 1) !== bot) note(clock, bot);
    if (bots.get(clock + 1) === undefined) note(clock + 1, undefined);
  }
}

/** `name` is what the server knows this person by. */
export function moveNotes(doc: Y.Doc, moves: Move[], name: string): void {
  doc.transact(() => {
    moveThreads(doc.getMap(SHELVES.threads), moves);
    moveAuthors(doc.getMap(SHELVES.authors), moves, name);
  });
}
