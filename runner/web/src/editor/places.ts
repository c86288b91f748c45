// Between the server's places, ProseMirror's positions, and pins that stay on their characters.

import type { Node } from "@tiptap/pm/model";
import type { EditorState } from "@tiptap/pm/state";
import {
  absolutePositionToRelativePosition,
  relativePositionToAbsolutePosition,
  ySyncPluginKey,
} from "@tiptap/y-tiptap";
import * as Y from "yjs";
import type { BlockId } from "../protocol";

export interface Span {
  from: number;
  to: number;
}

export interface Pins {
  from: Y.RelativePosition;
  to: Y.RelativePosition;
}

/** What the server reads an inline object as. */
const OBJECT = "\ufffc";

function syncOf(state: EditorState): NonNullable<ReturnType<typeof ySyncPluginKey.getState>> {
  const sync = ySyncPluginKey.getState(state);
  if (!sync) throw new Error("the editor is not bound to a document");
  return sync;
}

/** What is typed at either edge stays outside. */
export function pin(state: EditorState, { from, to }: Span): Pins {
  const { doc, type, binding } = syncOf(state);
  const pinned = (at: number): Y.RelativePosition =>
    absolutePositionToRelativePosition(at, type, binding.mapping);
  const start = from < to ? Y.createAbsolutePositionFromRelativePosition(pinned(from), doc) : null;
  const isInText = start?.type instanceof Y.XmlText && start.index < start.type.length;
  return {
    from: isInText ? Y.createRelativePositionFromTypeIndex(start.type, start.index) : pinned(from),
    to: pinned(to),
  };
}

/** Undefined once its block is gone. */
export function spanOf(state: EditorState, pins: Pins): Span | undefined {
  const { doc, type, binding } = syncOf(state);
  const [from, to] = [pins.from, pins.to].map((it) => {
    try {
      return relativePositionToAbsolutePosition(doc, type, it, binding.mapping);
    } catch {
      // Yjs throws on an id that cannot exist, and any editor can send one.
      return null;
    }
  });
  return from != null && to != null && from >= 0 && from <= to && to <= state.doc.content.size
    ? { from, to }
    : undefined;
}

export function blockAt(doc: Node, path: number[]): { node: Node; start: number } | undefined {
  let [node, start] = [doc, 0];
  for (const index of path) {
    const child = node.inlineContent ? null : node.maybeChild(index);
    if (!child) return undefined;
    [node, start] = [child, doc.resolve(start).posAtIndex(index) + 1];
  }
  return { node, start };
}

function textOf(block: Node): string {
  return block.textBetween(0, block.content.size, "", OBJECT);
}

/** The server counts a block's characters, and ProseMirror its UTF-16 units. */
export function spanAt(doc: Node, path: number[], start: number, end: number): Span | undefined {
  const block = path.length > 0 ? blockAt(doc, path) : undefined;
  if (!block) return undefined;
  if (!block.node.isTextblock) return { from: block.start - 1, to: block.start - 1 };
  const characters = Array.from(textOf(block.node));
  const at = (count: number): number => block.start + characters.slice(0, count).join("").length;
  return { from: at(Math.min(start, end)), to: at(end) };
}

/** Where the child of the root with this id begins. Null stands for the end. */
export function startOf(state: EditorState, id: BlockId | null): number | undefined {
  if (!id) return state.doc.content.size;
  const ids = syncOf(state)
    .type.toArray()
    .map((child) => child._item?.id);
  const index = ids.findIndex((it) => it?.client === id.client && it.clock === id.clock);
  return index < 0 || index >= state.doc.childCount
    ? undefined
    : state.doc.resolve(0).posAtIndex(index);
}

export interface Aim {
  path: number[];
  find?: string;
  occurrence?: number;
}

/** A span as the server's tools take it: its first run of text, or else its block. */
export function aimAt(doc: Node, { from, to }: Span): Aim {
  const $from = doc.resolve(from);
  const path = Array.from({ length: $from.depth }, (_, depth) => $from.index(depth));
  if (!$from.parent.isTextblock)
    return { path: $from.nodeAfter && from < to ? [...path, $from.index()] : path };
  const text = textOf($from.parent);
  const [find] = text.slice($from.parentOffset, $from.parentOffset + to - from).split(OBJECT);
  if (!find?.trim()) return { path };
  const occurrence = text.slice(0, $from.parentOffset + find.length).split(find).length - 1;
  return { path, find, occurrence };
}
