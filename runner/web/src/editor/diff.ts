// What would turn some blocks into others, as pieces at positions of the document that has the old ones.

import { Fragment, type Node } from "@tiptap/pm/model";
import { diffArrays } from "diff";
import type { Span } from "./places";

/** Without `added`, its span is removed. */
export interface Piece extends Span {
  isBlock: boolean;
  added?: Fragment;
}

interface Run<T> {
  /** How many old items come before it. */
  index: number;
  old: T[];
  new: T[];
}

const sizeOf = (nodes: readonly Node[]): number =>
  nodes.reduce((size, node) => size + node.nodeSize, 0);

export const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

function words(block: Node): Node[] {
  const cut = (text: Node): Node[] =>
    Array.from(segmenter.segment(text.textContent), (it) =>
      text.cut(it.index, it.index + it.segment.length),
    );
  return block.children.flatMap((child) => (child.isText ? cut(child) : [child]));
}

/** The stretches that differ. A lone space does not part two of them, which would be hard to read. */
export function runsOf<T>(
  old: readonly T[],
  next: readonly T[],
  comparator: (a: T, b: T) => boolean,
  isSpace: (item: T) => boolean,
): Run<T>[] {
  const parts = diffArrays([...old], [...next], { comparator, maxEditLength: 500 });
  if (!parts) return [{ index: 0, old: [...old], new: [...next] }];
  const found: Run<T>[] = [];
  let [index, open]: [number, Run<T> | undefined] = [0, undefined];
  parts.forEach(({ added, removed, value }, at) => {
    const joins = open && at + 1 < parts.length && value.length === 1 && value.every(isSpace);
    if (added || removed || joins) {
      if (!open) found.push((open = { index, old: [], new: [] }));
      if (!added) open.old.push(...value);
      if (!removed) open.new.push(...value);
    } else open = undefined;
    if (!added) index += value.length;
  });
  return found;
}

function runs(
  old: readonly Node[],
  next: readonly Node[],
  start: number,
): (Run<Node> & { from: number })[] {
  const found = runsOf(
    old,
    next,
    (a, b) => a.eq(b),
    (node) => node.text === " ",
  );
  return found.map((run) => ({ ...run, from: start + sizeOf(old.slice(0, run.index)) }));
}

function diffInline(old: Node, next: Node, start: number): Piece[] {
  return runs(words(old), words(next), start).flatMap((run) => {
    const to = run.from + sizeOf(run.old);
    const added = Fragment.fromArray(run.new);
    const pieces: Piece[] = run.old.length > 0 ? [{ from: run.from, to, isBlock: false }] : [];
    return added.size > 0 ? [...pieces, { from: to, to, isBlock: false, added }] : pieces;
  });
}

export function diffBlocks(old: readonly Node[], next: readonly Node[], start: number): Piece[] {
  const pieces: Piece[] = [];
  for (const run of runs(old, next, start)) {
    let at = run.from;
    const add = (blocks: Node[]): void => {
      for (const block of blocks)
        pieces.push({ from: at, to: at, isBlock: true, added: Fragment.from(block) });
    };
    for (const block of run.old) {
      const index = run.new.findIndex((other) => other.sameMarkup(block) && !block.isLeaf);
      const heir = run.new[index];
      if (heir) {
        add(run.new.splice(0, index + 1).slice(0, -1));
        pieces.push(
          ...(block.isTextblock
            ? diffInline(block, heir, at + 1)
            : diffBlocks(block.children, heir.children, at + 1)),
        );
      } else pieces.push({ from: at, to: at + block.nodeSize, isBlock: true });
      at += block.nodeSize;
    }
    add(run.new);
  }
  return pieces;
}
