// Proposals as differences in the text.

import { DOMSerializer, type Fragment, type Node } from "@tiptap/pm/model";
import type { EditorState } from "@tiptap/pm/state";
import { Decoration } from "@tiptap/pm/view";
import type { ComponentChild } from "preact";
import { diffBlocks, type Piece } from "../editor/diff";
import { pin, type Pins, spanOf, startOf } from "../editor/places";
import type { BlockChange, ShownProposal } from "../protocol";
import { type Draw, island } from "./layer";

export interface PlacedProposal {
  pieces: (Piece & { pins: Pins })[];
  /** After its last block, where its buttons go. */
  end: Pins;
}

/** Undefined if the text here is not what the server had, as when typing is on its way. */
function piecesOf(
  state: EditorState,
  change: BlockChange,
): { pieces: Piece[]; end: number } | undefined {
  const read = (nodes: unknown[]): Node[] => nodes.map((json) => state.schema.nodeFromJSON(json));
  const [old, start] = [read(change.old), startOf(state, change.at)];
  if (start === undefined) return undefined;
  let end = start;
  for (const block of old) {
    const own = state.doc.nodeAt(end);
    if (own?.nodeSize !== block.nodeSize || own.textContent !== block.textContent) return undefined;
    end += block.nodeSize;
  }
  return { pieces: diffBlocks(old, read(change.new), start), end };
}

export function place(state: EditorState, proposal: ShownProposal): PlacedProposal | undefined {
  const changes = proposal.changes.flatMap((change) => piecesOf(state, change) ?? []);
  const last = changes.at(-1);
  if (!last || changes.length < proposal.changes.length) return undefined;
  const pieces = changes
    .flatMap((it) => it.pieces)
    .map((piece) => ({ ...piece, pins: pin(state, piece) }));
  return { pieces, end: pin(state, { from: last.end, to: last.end }) };
}

function addition(state: EditorState, content: Fragment, isBlock: boolean): HTMLElement {
  const wrapper = document.createElement("ins");
  DOMSerializer.fromSchema(state.schema).serializeFragment(content, {}, wrapper);
  const element =
    isBlock && wrapper.firstChild instanceof HTMLElement ? wrapper.firstChild : wrapper;
  element.classList.add("added");
  return element;
}

export function drawProposals(
  placed: Map<string, PlacedProposal>,
  buttons: (id: string) => ComponentChild,
): Draw {
  return (state) =>
    [...placed].flatMap(([id, { pieces, end }]) => {
      const drawn = pieces.flatMap(({ pins, added, isBlock }, index) => {
        const span = spanOf(state, pins);
        if (!span) return [];
        if (!added && isBlock) return Decoration.node(span.from, span.to, { class: "removed" });
        if (!added)
          return Decoration.inline(span.from, span.to, { nodeName: "del", class: "removed" });
        const key = `${id} ${index} ${JSON.stringify(added.toJSON())}`;
        const spec = { key, side: 1 + index / pieces.length, marks: [], stopEvent: () => true };
        return Decoration.widget(span.to, () => addition(state, added, isBlock), spec);
      });
      const at = spanOf(state, end)?.to;
      if (at === undefined) return drawn;
      const $at = state.doc.resolve(at);
      return [
        ...drawn,
        island($at.depth > 0 ? $at.after(1) : at, `proposal ${id}`, "div", 3, buttons(id)),
      ];
    });
}
