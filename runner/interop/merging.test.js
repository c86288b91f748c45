// What a person types into the paragraph that a bot is editing survives the merge.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Schema } from "prosemirror-model";
import * as Y from "yjs";
import { convert } from "./support/run.js";
import { markdownSpec } from "./support/specs.js";
import { assertSameTree, decode, encode, load } from "./support/trees.js";

const schema = new Schema(markdownSpec);
const TEXT = "We 😀 ship on Monday at noon.";
const edits = [{ op: "replace_text", find: "Monday", with: "the 5th" }];

const docOf = (text) => ({
  type: "doc",
  content: [{ type: "paragraph", content: [{ type: "text", text }] }],
});

const SOURCES = {
  "y-prosemirror": () => encode(schema, docOf(TEXT)),
  docmuster: () => convert([{ source: TEXT, from: "md", to: "yjs" }])[0],
};

// Each is typed before a piece of the text. None touches the replaced word's edges, where the
// order would depend on the client ids.
const TYPING = [
  { before: "We", typed: "Yes! ", merged: "Yes! We 😀 ship on the 5th at noon." },
  { before: " ship", typed: "🎉", merged: "We 😀🎉 ship on the 5th at noon." },
  { before: " Monday", typed: " or by", merged: "We 😀 ship on or by the 5th at noon." },
  { before: "at noon", typed: "just ", merged: "We 😀 ship on the 5th just at noon." },
];

for (const [writer, write] of Object.entries(SOURCES)) {
  test(`typing beside replace_text, in a file from ${writer}`, () => {
    const source = write();
    const [edited] = convert([{ source, from: "yjs", to: "yjs", edits }]);
    const updates = TYPING.map(({ before, typed, merged }) => {
      const person = load(source);
      person.getXmlFragment("default").get(0).get(0).insert(TEXT.indexOf(before), typed);
      const typing = Y.encodeStateAsUpdate(person);
      Y.applyUpdate(person, edited);
      assertSameTree(schema, decode(schema, person), docOf(merged));
      assertSameTree(schema, decode(schema, load(edited, typing)), docOf(merged));
      return Y.encodeStateAsUpdate(person);
    });
    const readBack = convert(updates.map((source) => ({ source, from: "yjs", to: "txt" })));
    assert.deepEqual(
      readBack.map((text) => text.toString().trimEnd()),
      TYPING.map(({ merged }) => merged),
    );
  });
}
