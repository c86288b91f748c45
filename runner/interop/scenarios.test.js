// Real yjs, given a scenario's updates in any order, ends with the scenario's document.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Schema } from "prosemirror-model";
import { inFolder } from "./support/folder.js";
import { seeded, times } from "./support/random.js";
import { run } from "./support/run.js";
import { markdownSpec } from "./support/specs.js";
import { assertSameTree, decode, load } from "./support/trees.js";

const schema = new Schema(markdownSpec);
const TEXT = "# Plan\n\nWe 😀 ship on **Monday** at noon.\n\n- one\n- two\n";
const WORDS = ["ship", "Monday", "noon", "😀", "on", "one"];

function randomEdit(random, name) {
  const find = random.pick(WORDS);
  return random.pick([
    { op: "append", markdown: `*${name}* was [here](x).` },
    { op: "append", path: [2], markdown: `- ${name}` },
    { op: "replace_text", find, occurrence: 1, with: `${find} ${name} é` },
    { op: "replace_text", find, occurrence: 1, with: name },
    { op: "format", find, occurrence: 1, mark: random.pick(["bold", "italic"]) },
    { op: "split", path: [1], find: "at" },
  ]);
}

function randomScenario(seed) {
  const random = seeded(seed);
  const typed = (id) => [...times(2, () => randomEdit(random, id)), { op: "undo" }, { op: "redo" }];
  const person = (id) => ({ id, optional: true, edits: typed(id).slice(0, 2 + random.below(3)) });
  const mission = {
    id: `m${seed}`,
    document: "doc",
    bot: "script",
    steps: times(2, () => ({ action: "edit", edits: [randomEdit(random, "bot")] })),
    max_steps: 4,
    allow_repeat: true,
    expect: ["completed", "invalid_edit", "step_limit"],
  };
  const people = ["ada", "bo"].map(person);
  const scenario = { id: `s${seed}`, missions: [mission.id], people, seed, updates: `${seed}.json` };
  return { mission, scenario };
}

test("yjs merges a scenario's updates as docmuster does", () => {
  inFolder((folder) => {
    const made = times(60, randomScenario);
    // With a schema of its own, a scenario's entry has the tree.
    folder.write("schema.json", markdownSpec);
    run(folder, {
      reports: ["report.json"],
      bots: [{ id: "script", planner: "script" }],
      documents: [{ id: "doc", text: TEXT, schema: "schema.json" }],
      missions: made.map(({ mission }) => mission),
      scenarios: made.map(({ scenario }) => scenario),
    });
    const { scenarios } = JSON.parse(folder.read("report.json"));
    assert.equal(scenarios.length, made.length);
    scenarios.forEach(({ model }, seed) => {
      const listed = JSON.parse(folder.read(`${seed}.json`));
      const updates = listed.map(({ update }) => Buffer.from(update, "hex"));
      assert.ok(updates.length > 2);
      assertSameTree(schema, decode(schema, load(...updates)), model);
      assertSameTree(schema, decode(schema, load(...updates.toReversed())), model);
    });
  });
});
