// The text that comment threads are on.

import type { EditorState } from "@tiptap/pm/state";
import { Decoration } from "@tiptap/pm/view";
import * as Y from "yjs";
import { blockAt, pin, type Pins, spanOf } from "../editor/places";
import type { Thread } from "../protocol";
import type { Draw } from "./layer";

/** The server lists only entries of the right shape, so a listed thread's anchor is sound. */
export function pinsOf(
  state: EditorState,
  stored: Y.Map<unknown>,
  thread: Thread,
): Pins | undefined {
  const { anchor } = (stored.get(thread.id) ?? {}) as {
    anchor?: { start: unknown; end: unknown } | null;
  };
  if (thread.range && anchor) {
    return {
      from: Y.createRelativePositionFromJSON(anchor.start),
      to: Y.createRelativePositionFromJSON(anchor.end),
    };
  }
  const block = thread.path?.length ? blockAt(state.doc, thread.path) : undefined;
  return block && pin(state, { from: block.start, to: block.start + block.node.content.size });
}

export function drawThreads(placed: Map<string, Pins>, active: string | null): Draw {
  return (state) =>
    [...placed].flatMap(([id, pins]) => {
      const span = spanOf(state, pins);
      const attrs = { class: id === active ? "commented active" : "commented", "data-thread": id };
      return span ? Decoration.inline(span.from, span.to, attrs) : [];
    });
}
