// The MCP SDK's client edits a document while a person types, on each transport.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agentOnHttp, agentOnStdio } from "./support/agents.js";
import { HocuspocusEditor } from "./support/editors.js";
import { Project } from "./support/project.js";
import { STATE_DIR, serve } from "./support/server.js";
import { becomes } from "./support/waiting.js";

const document = "plan.md";
const PLAN = { [document]: "We ship on Monday.\n" };
const TOOLS = [
  "comment",
  "edit_document",
  "get_receipt",
  "get_schema",
  "inspect",
  "read_changes",
  "read_document",
  "set_presence",
  "undo",
  "verify",
];

async function besideEditor(t, connectAgent) {
  const server = await serve(t, PLAN);
  const person = await HocuspocusEditor.open(server, document);
  return {
    project: server.project,
    agent: await connectAgent(server),
    async typeAfter(quote, typed) {
      await becomes(() => person.lines.join().includes(quote), true);
      person.typeAfter(quote, typed);
      await person.acknowledged();
    },
  };
}

const SETTINGS = {
  async "on stdio, in place"(t) {
    const project = Project.during(t, PLAN);
    return {
      project,
      agent: await agentOnStdio(project, [document, "--state-dir", STATE_DIR]),
      async typeAfter(quote, typed) {
        await becomes(() => project.read(document).includes(quote), true);
        project.replace(document, project.read(document).replace(quote, quote + typed));
      },
    };
  },
  "on stdio, through a server": (t) =>
    besideEditor(t, ({ project, address, token }) =>
      agentOnStdio(project, [document, "--url", address.origin], {
        DOCMUSTER_TOKEN: token,
        // No proxy may see a token that is meant for this machine.
        HTTP_PROXY: "http://127.0.0.1:0",
      }),
    ),
  "over HTTP": (t) => besideEditor(t, (server) => agentOnHttp(server, document)),
};

const append = (markdown) => [{ op: "append", markdown }];

for (const [setting, setUp] of Object.entries(SETTINGS)) {
  test(`an agent ${setting} edits under a revision check, once for each request`, async (t) => {
    const { project, agent, typeAfter } = await setUp(t);
    const listed = agent.tools.filter(({ description }) => description).map(({ name }) => name);
    assert.deepEqual(
      TOOLS.filter((name) => !listed.includes(name)),
      [],
    );
    const { revision, markdown, blocks } = await agent.call("read_document");
    assert.equal(markdown.trimEnd(), "We ship on Monday.");
    assert.deepEqual(
      blocks.map(({ path }) => path),
      [[0]],
    );

    const request = { revision, edits: append("Agreed."), request_id: "first" };
    const receipt = await agent.call("edit_document", request);
    assert.equal(receipt.result, "confirmed");
    assert.notEqual(receipt.revision, revision);

    await typeAfter("Agreed", " by all");
    const late = { revision: receipt.revision, edits: append("Late."), request_id: "second" };
    const stale = await agent.call("edit_document", late);
    assert.equal(stale.result, "stale");
    assert.deepEqual(await agent.call("edit_document", request), receipt);
    assert.deepEqual(await agent.call("get_receipt", { request_id: "second" }), { receipt: null });

    const missing = [{ op: "replace_text", find: "Tuesday", with: "Friday" }];
    const invalid = await agent.call("edit_document", { revision: stale.revision, edits: missing });
    assert.equal(invalid.result, "invalid");
    const retried = await agent.call("edit_document", { ...late, revision: stale.revision });
    assert.equal(retried.result, "confirmed");
    await becomes(() => project.read(document), "We ship on Monday.\n\nAgreed by all.\n\nLate.\n");
  });

  test(`an agent ${setting} undoes its edit around a person's typing`, async (t) => {
    const { project, agent, typeAfter } = await setUp(t);
    const { revision } = await agent.call("read_document");
    const edits = [{ op: "replace_text", find: "Monday", with: "Friday" }, ...append("Agreed")];
    assert.equal((await agent.call("edit_document", { revision, edits })).result, "confirmed");
    await typeAfter("Agreed", " (Ada)");
    await typeAfter("We", " all");

    assert.equal((await agent.call("undo")).result, "undone");
    await becomes(() => project.read(document), "We all ship on Monday.\n\n(Ada)\n");
  });
}
