// Updates that a server must not take. Each is made for a Y.Doc, which is left as it is.

import * as Y from "yjs";
import { element, paragraph, rootOf, textsOf, updateFrom } from "./typing.js";

/** Every update holds this, where it can in a sound part, so that taking half of one shows. */
export const POISON = "poison";

const MESSAGE_LIMIT = 16 * 2 ** 20;

// Deep enough to overflow the stack of a reader that recurses.
const DEPTH = 10_000;

// How lib0 spells values of any type.
const ARRAY_OF_ONE = [117, 1];
const STRING = 119;
const NO_SUCH_TYPE = 1;

const poisoned = (ydoc, change) =>
  Buffer.from(
    updateFrom(ydoc, (copy) => {
      textsOf(copy)[0].insert(0, POISON);
      change?.(copy);
    }),
  );

/** Puts other bytes in the place of an attribute's value. */
function withValue(ydoc, bytes) {
  const value = "placeholder";
  const update = poisoned(ydoc, (copy) => rootOf(copy).get(0).setAttribute("data", value));
  const spelling = Buffer.from([STRING, value.length, ...Buffer.from(value)]);
  const at = update.indexOf(spelling);
  return Buffer.concat([update.subarray(0, at), bytes, update.subarray(at + spelling.length)]);
}

function nestQuotes(ydoc) {
  ydoc.transact(() => {
    let parent = rootOf(ydoc);
    for (let depth = 0; depth < DEPTH; depth++) {
      const quote = element("blockquote");
      parent.insert(0, [quote]);
      parent = quote;
    }
    parent.insert(0, [paragraph("deep")]);
  });
}

export const BAD_UPDATES = {
  "a value of no known type": (ydoc) => withValue(ydoc, Buffer.from([NO_SUCH_TYPE])),

  "text that is not UTF-8"(ydoc) {
    const update = poisoned(ydoc, (copy) => rootOf(copy).push([paragraph("placeholder")]));
    return update.fill(0xff, update.indexOf("placeholder"), update.indexOf("holder"));
  },

  "a count of billions": () => Buffer.from([0xff, 0xff, 0xff, 0xff, 0x0f, ...Buffer.from(POISON)]),

  "a cut in its text"(ydoc) {
    const update = poisoned(ydoc, (copy) => rootOf(copy).push([paragraph("placeholder")]));
    return update.subarray(0, update.indexOf("holder"));
  },

  "a cut before its deletions": (ydoc) => poisoned(ydoc).subarray(0, -1),

  "too many bytes": (ydoc) =>
    poisoned(ydoc, (copy) => rootOf(copy).push([paragraph("x".repeat(MESSAGE_LIMIT))])),

  "arrays nested too deeply": (ydoc) =>
    withValue(ydoc, Buffer.from([...Array(DEPTH).fill(ARRAY_OF_ONE).flat(), STRING, 0])),

  "blocks nested too deeply": (ydoc) => poisoned(ydoc, nestQuotes),

  "a map among the blocks": (ydoc) => poisoned(ydoc, (copy) => rootOf(copy).push([new Y.Map()])),

  "a number among the blocks": (ydoc) => poisoned(ydoc, (copy) => rootOf(copy).push([7])),

  "an embed in a text": (ydoc) =>
    poisoned(ydoc, (copy) => textsOf(copy)[0].insertEmbed(1, { image: "cat.png" })),

  "a Y.Text in the fragment's place": (ydoc) =>
    updateFrom(ydoc, (copy) => copy.getText("default").insert(0, POISON)),
};
