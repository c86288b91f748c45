// docmuster and prosemirror-model agree on which documents meet a schema.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Node, Schema } from "prosemirror-model";
import { damaged } from "./support/damage.js";
import { inFolder } from "./support/folder.js";
import { seeded, times } from "./support/random.js";
import { randomDocument } from "./support/random-document.js";
import { randomSpec } from "./support/random-spec.js";

const SCHEMAS = 60;
const DOCUMENTS = 30;
// Every document meets this, which leaves the verdict to the schema.
const BRIEF = {
  version: 1,
  objective: "Meet the schema.",
  requirements: [{ id: "root", kind: "node_type", type: "doc" }],
};

function theirObjection(schema, tree) {
  try {
    Node.fromJSON(schema, tree).check();
    return undefined;
  } catch (error) {
    return error.message;
  }
}

function ourObjections(spec, trees) {
  return inFolder((folder) => {
    const names = trees.map((_, index) => `${index}.json`);
    names.forEach((name, index) => folder.write(name, trees[index]));
    folder.write("schema.json", spec);
    folder.write("brief.json", BRIEF);
    const flags = ["--brief", "brief.json", "--schema", "schema.json", "--format", "json"];
    const { status, stdout, stderr } = folder.docmuster("check", ...flags, ...names);
    assert.ok(status === 0 || status === 1, stderr + stdout);
    const { missions } = JSON.parse(stdout);
    return names.map((name) => {
      const { requirements } = missions.find(({ id }) => id === name).verification;
      const verdict = requirements.find(({ id }) => id === "document-schema");
      return verdict?.status === "fail" ? verdict.findings[0].message : undefined;
    });
  });
}

test("random documents in random schemas", (t) => {
  const cases = times(SCHEMAS, (seed) => {
    const random = seeded(`validation ${seed}`);
    const spec = randomSpec(random);
    const schema = new Schema(spec);
    const trees = times(DOCUMENTS, () => damaged(random, schema, randomDocument(random, schema)));
    return ourObjections(spec, trees).map((ours, index) => {
      const tree = trees[index];
      return { seed, ours, theirs: theirObjection(schema, tree), spec, tree };
    });
  }).flat();

  const disputes = cases.filter(({ ours, theirs }) => Boolean(ours) !== Boolean(theirs));
  assert.equal(disputes.length, 0, `${disputes.length}, such as ${JSON.stringify(disputes[0])}`);

  const invalid = cases.filter(({ theirs }) => theirs).length;
  t.diagnostic(`${cases.length} documents, ${invalid} invalid`);
  assert.ok(invalid > cases.length / 4 && invalid < (cases.length * 3) / 4, `${invalid} invalid`);
});
