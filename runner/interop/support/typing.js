// Reads and changes the text of a Y.Doc as y-prosemirror lays it out.

import assert from "node:assert/strict";
import * as Y from "yjs";

export const rootOf = (ydoc) => ydoc.getXmlFragment("default");

export const textsOf = (ydoc) => [
  ...rootOf(ydoc).createTreeWalker((node) => node instanceof Y.XmlText),
];

export const plain = (text) =>
  text
    .toDelta()
    .map(({ insert }) => insert)
    .join("");

/** The plain text of each text block. */
export const linesOf = (ydoc) => textsOf(ydoc).map(plain);

export function textHolding(ydoc, quote) {
  const text = textsOf(ydoc).find((candidate) => plain(candidate).includes(quote));
  return text ?? assert.fail(`no "${quote}" in ${JSON.stringify(linesOf(ydoc))}`);
}

export function typeAfter(ydoc, quote, typed) {
  const text = textHolding(ydoc, quote);
  text.insert(plain(text).indexOf(quote) + quote.length, typed);
}

export function erase(ydoc, quote) {
  const text = textHolding(ydoc, quote);
  text.delete(plain(text).indexOf(quote), quote.length);
}

export function element(name, ...children) {
  const node = new Y.XmlElement(name);
  node.insert(0, children);
  return node;
}

export const paragraph = (text) => element("paragraph", new Y.XmlText(text));

/** The update that `change` would make, leaving `ydoc` as it is. */
export function updateFrom(ydoc, change) {
  const copy = new Y.Doc();
  Y.applyUpdate(copy, Y.encodeStateAsUpdate(ydoc));
  change(copy);
  return Y.encodeStateAsUpdate(copy, Y.encodeStateVector(ydoc));
}
