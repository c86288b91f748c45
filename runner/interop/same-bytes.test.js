// The same input gives the same .yjs file, so that a committed output does not churn.

import assert from "node:assert/strict";
import { test } from "node:test";
import { times } from "./support/random.js";
import { convert } from "./support/run.js";

const SOURCES = { "two marks": "***x***", "a mark with two attributes": '[x](a.md "T")' };

for (const [name, source] of Object.entries(SOURCES)) {
  test(`the same bytes for text with ${name}`, () => {
    const outputs = times(16, () => convert([{ source, from: "md", to: "yjs" }])[0]);
    assert.equal(new Set(outputs.map((bytes) => bytes.toString("hex"))).size, 1);
  });
}
