// Small changes to a valid document, which put it just inside or just outside its schema.

import { parts } from "./trees.js";

const nodesOf = (tree, schema) => parts(tree).filter(({ type }) => type in schema.nodes);
const parents = (tree) => parts(tree).filter(({ content }) => content);
const withAttrs = (tree) => parts(tree).filter(({ attrs }) => attrs);

const CHANGES = [
  function dropChild(random, tree) {
    const content = random.pick(parents(tree))?.content;
    content?.splice(random.below(content.length), 1);
  },
  function repeatChild(random, tree) {
    const content = random.pick(parents(tree))?.content;
    content?.splice(random.below(content.length), 0, random.pick(content));
  },
  function reverseChildren(random, tree) {
    random.pick(parents(tree))?.content.reverse();
  },
  function changeType(random, tree, schema) {
    const node = random.pick(nodesOf(tree, schema).filter(({ type }) => /^[pq]$/.test(type)));
    if (!node) return;
    node.type = node.type === "p" ? "q" : "p";
    node.attrs = {};
  },
  function addMark(random, tree, schema) {
    const node = random.pick(nodesOf(tree, schema).filter((n) => schema.nodes[n.type].isInline));
    const mark = { type: random.pick(Object.keys(schema.marks)), attrs: {} };
    if (schema.marks[mark.type].spec.attrs.a) mark.attrs.a = random.pick(["x", 1]);
    if (node) node.marks = [...(node.marks ?? []), mark];
  },
  function dropAttribute(random, tree) {
    delete random.pick(withAttrs(tree))?.attrs.a;
  },
  function changeAttribute(random, tree) {
    const part = random.pick(withAttrs(tree));
    if (part) part.attrs.a = random.pick(["x", 1, true, null]);
  },
];

export function damaged(random, schema, tree) {
  // Through JSON, because ProseMirror shares attribute objects between nodes.
  const copy = JSON.parse(JSON.stringify(tree));
  random.pick(CHANGES)(random, copy, schema);
  return copy;
}
