// docmuster reads the .yjs files that y-prosemirror writes.

import { test } from "node:test";
import { Schema } from "prosemirror-model";
import { fixture } from "./support/folder.js";
import { seeded, times } from "./support/random.js";
import { randomDocument } from "./support/random-document.js";
import { convert } from "./support/run.js";
import { markdownSpec, storySpec } from "./support/specs.js";
import { assertSameTree, encode } from "./support/trees.js";

const story = JSON.parse(fixture("story.json"));

function assertReadBack(trees, { spec, fragment } = {}) {
  const schema = new Schema(spec ?? markdownSpec);
  const sources = trees.map((tree) => encode(schema, tree, fragment));
  convert(sources.map((source) => ({ source, from: "yjs", to: "json", spec, fragment }))).forEach(
    (json, index) => assertSameTree(schema, JSON.parse(json), trees[index]),
  );
}

function randomDocuments(spec) {
  const schema = new Schema(spec);
  return times(40, (seed) => randomDocument(seeded(`reading ${seed}`), schema));
}

test("every node type and mark of Markdown", () => {
  const [json] = convert([{ source: fixture("everything.md"), from: "md", to: "json" }]);
  assertReadBack([JSON.parse(json)]);
});

test("a custom schema, with overlapping marks and emoji", () => {
  assertReadBack([story], { spec: storySpec });
});

test("a fragment with another name", () => {
  assertReadBack([story], { spec: storySpec, fragment: "prosemirror" });
});

test("random documents in the Markdown schema", () => {
  // y-prosemirror does not store the root's attributes.
  assertReadBack(randomDocuments(markdownSpec).map(({ type, content }) => ({ type, content })));
});

test("random documents in a custom schema", () => {
  assertReadBack(randomDocuments(storySpec), { spec: storySpec });
});
