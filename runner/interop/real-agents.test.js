// What the real Codex and Claude Code show their model of our tools. These tests are opt-in:
// docs/serving.md says how to run them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { binary } from "./support/folder.js";
import { LONG_DOCUMENTS, followNext, textOf } from "./support/long-documents.js";
import { Project } from "./support/project.js";
import { AGENTS, startAgent } from "./support/real-agents.js";
import { STATE_DIR, serve } from "./support/server.js";

const document = "plan.md";
const TEXT = process.env.DOCMUSTER_LONG_DOCUMENT
  ? readFileSync(process.env.DOCMUSTER_LONG_DOCUMENT, "utf8")
  : `${LONG_DOCUMENTS["many sections"]}\n${LONG_DOCUMENTS["one huge block"]}`;

const EDIT_KEYS =
  "op section path node find occurrence markdown nodes with to mark name value row column cells";

const TRANSPORTS = {
  stdio(t) {
    const project = Project.during(t, { [document]: TEXT });
    const mcp = {
      command: binary,
      args: ["mcp", project.path(document), "--state-dir", project.path(STATE_DIR)],
      env: { XDG_RUNTIME_DIR: project.env.XDG_RUNTIME_DIR },
    };
    return { project, mcp, common: {} };
  },
  async HTTP(t) {
    const { project, address, token } = await serve(t, { [document]: TEXT });
    return { project, mcp: { url: new URL("/mcp", address).href, token }, common: { document } };
  },
};

for (const [name, kind] of Object.entries(AGENTS)) {
  for (const [transport, setUp] of Object.entries(TRANSPORTS)) {
    const options = { skip: !process.env[kind.variable] && `set ${kind.variable}`, timeout: 300_000 };
    test(`${name}, on ${transport}`, options, async (t) => {
      const { project, mcp, common } = await setUp(t);
      const agent = await startAgent(project, kind, mcp);
      async function call(tool, args) {
        const shown = await agent.call(tool, { ...common, ...args });
        assert.ok(shown.answer, `the answer was cut: ${shown.text.slice(0, 500)}`);
        return shown;
      }
      const read = async (args) => (await call("read_document", args)).answer;

      await t.test("the model sees each key of an edit, and what it means", async () => {
        const declaration = await agent.declaration("edit_document");
        for (const key of EDIT_KEYS.split(" ")) {
          assert.match(declaration, new RegExp(`\\b${key}(":\\{|\\??: )`));
        }
        assert.match(declaration, /replace_text\(find, with/);
        assert.match(declaration, /null removes a key/);
      });

      await t.test("it reads all of a long document", async () => {
        const pieces = await followNext(read, {});
        assert.equal(textOf(pieces), TEXT);
        t.diagnostic(`${Buffer.byteLength(TEXT)} bytes in ${pieces.length} pieces`);
      });

      await t.test("its edit lands where the outline led it", async () => {
        const { from, to } = (await read({})).outline.at(-1);
        const { revision, blocks, part } = await read({ from, to });
        const edits = [{ op: "insert", path: blocks[0].path, markdown: "Put in by a model." }];
        const { answer, isError } = await call("edit_document", { revision, edits });
        assert.equal(answer.result, "confirmed");
        assert.ok(!isError);
        assert.ok(project.read(document).includes(`Put in by a model.\n\n${part}`));
      });

      await t.test("it sees an edit that was not made as an error", async () => {
        const before = project.read(document);
        const { revision } = await read({ from: 0, to: 0 });
        const misspelt = { op: "append", with: "Lost." };
        for (const [result, args] of [
          ["stale", { revision: revision + 1, edits: [{ op: "append", markdown: "Lost." }] }],
          ["invalid", { revision, edits: [{ op: "replace_text", find: "No such words", with: "" }] }],
          ["invalid", { revision, edits: Array(200).fill(misspelt) }],
        ]) {
          const { answer, isError } = await call("edit_document", args);
          assert.equal(answer.result, result);
          assert.ok(answer.message);
          assert.notEqual(isError, false);
        }
        assert.equal(project.read(document), before);
      });
    });
  }
}
