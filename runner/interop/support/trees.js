// Goes between ProseMirror JSON and Yjs updates with the real libraries, and compares trees.

import assert from "node:assert/strict";
import { Node } from "prosemirror-model";
import { prosemirrorJSONToYDoc, yXmlFragmentToProseMirrorRootNode } from "y-prosemirror";
import * as Y from "yjs";

export function load(...updates) {
  const ydoc = new Y.Doc();
  for (const update of updates) Y.applyUpdate(ydoc, update);
  return ydoc;
}

export function encode(schema, tree, fragment = "default") {
  return Y.encodeStateAsUpdate(prosemirrorJSONToYDoc(schema, tree, fragment));
}

export function decode(schema, ydoc, fragment = "default") {
  return yXmlFragmentToProseMirrorRootNode(ydoc.getXmlFragment(fragment), schema).toJSON();
}

/** Every node and mark in a tree. */
export function parts(node) {
  return [node, ...(node.marks ?? []), ...(node.content ?? []).flatMap(parts)];
}

/** Both must be valid. Defaults may be left out, and overlapping marks come in any order. */
export function assertSameTree(schema, actual, expected) {
  assert.deepEqual(canonical(schema, actual), canonical(schema, expected));
}

function canonical(schema, tree) {
  const node = Node.fromJSON(schema, tree);
  node.check();
  const byJson = (a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1);
  const sortMarks = (key, value) => (key === "marks" ? value.toSorted(byJson) : value);
  return JSON.parse(JSON.stringify(node), sortMarks);
}
