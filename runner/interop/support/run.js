// Puts documents through `docmuster run`.

import assert from "node:assert/strict";
import { inFolder } from "./folder.js";

function toml(value) {
  if (Array.isArray(value)) return `[${value.map(toml).join(", ")}]`;
  return typeof value === "object" ? `{ ${pairs(value).join(", ")} }` : JSON.stringify(value);
}

function pairs(table) {
  return Object.entries(table)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key} = ${toml(value)}`);
}

export const manifestText = (manifest) => pairs({ version: 1, ...manifest }).join("\n");

/** Runs a manifest, all of whose missions must pass. */
export function run(folder, manifest) {
  folder.write("docmuster.toml", manifestText(manifest));
  const { status, stdout, stderr } = folder.docmuster("run", "--state-dir", "state");
  assert.equal(status, 0, stdout + stderr);
}

/**
 * Reads each job's `source` in the format `from`, makes its `edits` and gives the bytes saved in
 * the format `to`. A job may also have a `spec` and a `fragment`. All jobs share one process.
 */
export function convert(jobs) {
  return inFolder((folder) => {
    const documents = jobs.map(({ source, from, to, spec, fragment }, index) => {
      const id = `d${index}`;
      const schema = spec && `${id}.schema.json`;
      folder.write(`${id}.${from}`, source);
      if (spec) folder.write(schema, spec);
      return { id, path: `${id}.${from}`, output: `${id}.out.${to}`, schema, fragment };
    });
    const missions = jobs.map(({ edits = [] }, index) => ({
      id: `m${index}`,
      document: documents[index].id,
      bot: "script",
      objective: "Make the edits.",
      // One step for each, so that an edit may build on the one before.
      steps: edits.map((edit) => ({ action: "edit", edits: [edit] })),
      max_steps: edits.length + 1,
    }));
    run(folder, { bots: [{ id: "script", planner: "script" }], documents, missions });
    return documents.map(({ output }) => folder.read(output));
  });
}
