// y-prosemirror reads the .yjs files that docmuster writes.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Node, Schema } from "prosemirror-model";
import { fixture } from "./support/folder.js";
import { seeded, times } from "./support/random.js";
import { randomDocument } from "./support/random-document.js";
import { convert } from "./support/run.js";
import { markdownSpec, storySpec } from "./support/specs.js";
import { assertSameTree, decode, load, parts } from "./support/trees.js";

const markdown = { source: fixture("everything.md"), from: "md" };
const story = { source: fixture("story.json"), from: "json", spec: storySpec };

/** The tree that y-prosemirror reads, once it is known to be the same as the JSON output. */
function agreedTree(job) {
  const schema = new Schema(job.spec ?? markdownSpec);
  const [update, json] = convert(["yjs", "json"].map((to) => ({ ...job, to })));
  const tree = decode(schema, load(update), job.fragment);
  assertSameTree(schema, tree, JSON.parse(json));
  return Node.fromJSON(schema, tree);
}

function markedText(node, mark) {
  const hasMark = ({ marks }) => marks?.some(({ type }) => type === mark);
  return parts(node.toJSON()).filter(hasMark).map(({ text }) => text);
}

test("Markdown with every node type and mark", () => {
  const used = new Set(parts(agreedTree(markdown).toJSON()).map(({ type }) => type));
  assert.deepEqual(used, new Set(Object.keys({ ...markdownSpec.nodes, ...markdownSpec.marks })));
});

test("Markdown after edits", () => {
  const edits = [
    { op: "replace_text", find: "draft", with: "final 🎉" },
    { op: "format", find: "family", mark: "italic" },
    { op: "format", find: "bold", mark: "bold", value: false },
    { op: "append", markdown: "Signed **off**." },
    { op: "set_attribute", path: [0], name: "level", value: 2 },
  ];
  const doc = agreedTree({ ...markdown, edits });
  assert.match(doc.child(1).textContent, /👩‍👩‍👧 family final 🎉\.$/u);
  assert.deepEqual(markedText(doc, "italic"), ["italic", "family"]);
  assert.deepEqual(markedText(doc, "bold"), ["strong", "off"]);
  assert.equal(doc.lastChild.textContent, "Signed off.");
  assert.equal(doc.firstChild.attrs.level, 2);
});

test("a custom schema, in a fragment with another name", () => {
  const doc = agreedTree({ ...story, fragment: "body" });
  assertSameTree(doc.type.schema, doc.toJSON(), JSON.parse(story.source));
});

test("a custom schema after edits", () => {
  const edits = [
    { op: "replace_text", find: "draft", with: "final 🎉" },
    { op: "format", find: "both", mark: "strong" },
    { op: "append", nodes: [{ type: "line", content: [{ type: "text", text: "The end." }] }] },
    { op: "set_attribute", path: [1], name: "tone", value: "calm" },
  ];
  const doc = agreedTree({ ...story, edits });
  assert.deepEqual(markedText(doc, "strong"), ["Ask 😀 about the final 🎉 ", "both"]);
  assert.equal(doc.lastChild.textContent, "The end.");
  assert.equal(doc.child(1).attrs.tone, "calm");
});

test("an image in a link loses only its mark, which y-prosemirror has no place for", () => {
  const schema = new Schema(markdownSpec);
  const [linked, plain] = convert([
    { source: "See [![icon](icon.png)](guide.md) here.", from: "md", to: "yjs" },
    { source: "See ![icon](icon.png) here.", from: "md", to: "json" },
  ]);
  assertSameTree(schema, decode(schema, load(linked)), JSON.parse(plain));
});

test("random documents", () => {
  const schema = new Schema(storySpec);
  const trees = times(40, (seed) => randomDocument(seeded(`writing ${seed}`), schema));
  convert(trees.map((source) => ({ ...story, source, to: "yjs" }))).forEach((update, seed) =>
    assertSameTree(schema, decode(schema, load(update)), trees[seed]),
  );
});
