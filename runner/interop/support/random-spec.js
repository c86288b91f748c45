// Random schema specs.

import { Schema } from "prosemirror-model";
import { times } from "./random.js";

const MARKS = ["m0", "m1", "m2", "m3"];
const REPEATS = ["", "", "", "*", "+", "?", "{2}", "{1,3}", "{0,2}", "{2,}"];
const ATTRS = [
  {},
  { validate: "number" },
  { default: null, validate: "string|null" },
  { default: false, validate: "boolean" },
];

export function randomSpec(random) {
  for (;;) {
    const spec = candidate(random);
    try {
      new Schema(spec);
      return spec;
    } catch (error) {
      // ProseMirror refuses a required position that an editor could not fill in by itself.
      if (!error.message.includes("non-generatable")) throw error;
    }
  }
}

function candidate(random) {
  const attrs = () => (random.chance(40) ? { a: random.pick(ATTRS) } : {});
  const markList = () =>
    random.pick([undefined, undefined, "", "_", "style", random.some(MARKS, 50).join(" ")]);
  const textBlock = () => ({
    group: "block flat",
    content: random.pick(["inline*", "text*", expression(random, ["text", "atom", "inline"], 1)]),
    marks: markList(),
    attrs: attrs(),
  });
  const mark = (index) => ({
    group: index < 2 ? "style" : undefined,
    excludes: markList(),
    attrs: attrs(),
  });
  return {
    nodes: {
      doc: { content: expression(random, ["block", "flat", "box", "p", "q", "rule"], 2) },
      // It cannot hold itself, so that every document ends.
      box: { group: "block", content: expression(random, ["flat", "p", "q"], 1), attrs: attrs() },
      p: textBlock(),
      q: textBlock(),
      rule: { group: "block flat", attrs: attrs() },
      text: { group: "inline" },
      atom: { group: "inline", inline: true, attrs: attrs() },
    },
    marks: Object.fromEntries(MARKS.map((name, index) => [name, mark(index)])),
  };
}

function expression(random, names, depth) {
  const atom = () =>
    depth > 0 && random.chance(35)
      ? `(${expression(random, names, depth - 1)})`
      : random.pick(names);
  const sequence = () => times(1 + random.below(2), () => atom() + random.pick(REPEATS)).join(" ");
  return times(1 + random.below(2), sequence).join(" | ");
}
