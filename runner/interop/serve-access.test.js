// Who may read and change a served document, by every route.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { mock, test } from "node:test";
import { agentOnHttp } from "./support/agents.js";
import { EDITORS, HocuspocusEditor, oneEditorOfEachKind } from "./support/editors.js";
import { Project } from "./support/project.js";
import { Server, serve } from "./support/server.js";
import { typeAfter, updateFrom } from "./support/typing.js";
import { becomes, until } from "./support/waiting.js";
import { SYNC_ANSWER, SYNC_UPDATE, WIRES, dial } from "./support/wire.js";

const TEXT = "We ship.\n";
const PLAN = { "plan.md": TEXT };
const document = "plan.md";
const edits = [{ op: "append", markdown: "Forbidden." }];
const WRITER = {
  id: "mori",
  name: "Mori",
  role: "writer",
  character: "fox",
  personality: "curious",
  color: "#d05626",
};

// y-websocket prints each refusal.
mock.method(console, "warn", () => {});

async function assertTurnedAway(editor) {
  await until("the refusal", () => editor.rejections);
  assert.deepEqual(editor.lines, []);
  await editor.goOffline();
}

/** A socket's messages are handled in order, so the awareness shows that the update has been. */
async function sendUpdatesByEveryWire(server, name, token, witness) {
  const update = updateFrom(witness.ydoc, (ydoc) => typeAfter(ydoc, "ship", " forbidden"));
  let client = 0;
  for (const wire of WIRES) {
    for (const kind of [SYNC_UPDATE, SYNC_ANSWER]) {
      const sender = await dial(server, wire, name, { token });
      await until("the document", () => sender.hasReceived("ship"));
      const user = { name: `sender ${++client}` };
      sender.sendUpdate(update, kind);
      sender.sendAwareness(client, { user });
      await until(
        "the update to be handled",
        () => sender.isClosed() || witness.namesOfOthers.includes(user.name),
      );
    }
  }
}

async function assertToolsCannotEdit(server, name, token) {
  const { revision } = await server.tool("read_document", { document: name }, { token });
  const agent = await agentOnHttp(server, name, token);
  // Naming a profile must not raise the token's role.
  for (const extra of [{}, { profile: WRITER }]) {
    const args = { document: name, revision, edits, ...extra };
    const response = await server.post("/api/tools/edit_document", args, { token });
    const { result } = await response.json();
    assert.ok(response.status === 403 || result === "refused", `${response.status} ${result}`);
    const answer = await agent.attempt("edit_document", args);
    assert.ok(answer.isError || answer.structuredContent.result === "refused");
  }
}

test("a wrong token gets nothing", async (t) => {
  const server = await serve(t, PLAN);
  for (const token of ["", "wrong", server.token.slice(0, -1), `${server.token}s`]) {
    for (const Kind of EDITORS) await assertTurnedAway(new Kind(server, document, { token }));
    for (const path of ["/api/tools/read_document", "/api/tokens", "/mcp"]) {
      assert.equal((await server.post(path, { document }, { token })).status, 401, path);
    }
  }
  await assert.rejects(agentOnHttp(server, document, "wrong"), { code: 401 });
});

test("a foreign Origin is refused even with the token, and the server's own is not", async (t) => {
  const server = await serve(t, PLAN);
  const { origin: own, hostname } = server.address;
  for (const origin of ["http://other.example", `http://${hostname}.other.example`, "null"]) {
    for (const wire of WIRES) await assert.rejects(dial(server, wire, document, { origin }), /403/);
    for (const path of ["/api/tools/read_document", "/mcp"]) {
      const response = await server.post(path, { document }, { headers: { Origin: origin } });
      assert.equal(response.status, 403, `${origin} on ${path}`);
    }
  }
  for (const wire of WIRES) {
    const client = await dial(server, wire, document, { origin: own });
    await until("the document", () => client.hasReceived("We ship."));
  }
});

test("no name reaches a file outside the served set, or creates one", async (t) => {
  const project = Project.during(t, {
    "docs/plan.md": TEXT,
    "private.md": "Private.\n",
    "../outside.md": "Private.\n",
  });
  const server = await new Server(project, ["docs"]).start();
  for (const name of [
    "docs/missing.md",
    "private.md",
    "docs/../private.md",
    "../outside.md",
    project.path("../outside.md"),
  ]) {
    for (const Kind of EDITORS) {
      // A URL would resolve the dots before the server saw them.
      const spelling = Kind === HocuspocusEditor ? name : encodeURIComponent(name);
      await assertTurnedAway(new Kind(server, spelling));
    }
    const response = await server.post("/api/tools/read_document", { document: name });
    assert.equal(response.status, 404, name);
  }
  assert.equal(await server.markdown("docs/plan.md"), TEXT);
  assert.throws(() => project.read("docs/missing.md"), { code: "ENOENT" });
});

test("a link that leads out of the git work tree is not served", async (t) => {
  const project = Project.during(t, { "docs/plan.md": TEXT, "../outside.md": "Private.\n" });
  execFileSync("git", ["init", "--quiet"], { cwd: project.folder });
  symlinkSync(project.path("../outside.md"), project.path("docs/link.md"));
  const server = await new Server(project, ["docs"]).start();
  for (const Kind of EDITORS) await assertTurnedAway(new Kind(server, "docs/link.md"));
  const response = await server.post("/api/tools/read_document", { document: "docs/link.md" });
  assert.equal(response.ok, false);
  assert.doesNotMatch(await response.text(), /Private/);
  assert.equal(await server.markdown("docs/plan.md"), TEXT);
});

test("withdrawing a token ends its connections, and no others", async (t) => {
  const server = await serve(t, PLAN);
  const token = await server.issueToken("ada", "writer");
  const owner = await HocuspocusEditor.open(server, document);
  const writers = await oneEditorOfEachKind(server, document, { token });
  await server.withdrawToken("ada");
  await until("the writers to be dropped", () => writers.every(({ rejections }) => rejections));
  assert.equal(
    (await server.post("/api/tools/read_document", { document }, { token })).status,
    401,
  );
  owner.typeAfter("ship", " today");
  await becomes(() => server.project.read(document), "We ship today.\n");
  for (const writer of writers) assert.deepEqual(writer.lines, ["We ship."]);
  assert.equal(owner.rejections, 0);
});

test("an invitation opens no socket of a server that has other documents", async (t) => {
  const first = await serve(t, { "docs/plan.md": TEXT, "private/pay.md": TEXT }, ["docs"]);
  const token = await first.issueToken("ada", "writer");
  await first.stop();
  const server = await new Server(first.project, ["docs", "private"]).start();
  for (const Kind of EDITORS) await assertTurnedAway(new Kind(server, "private/pay.md", { token }));
});

test("a reviewer follows and comments, but cannot edit by any route", async (t) => {
  const server = await serve(t, PLAN);
  const token = await server.issueToken("nuri", "reviewer");
  const owner = await HocuspocusEditor.open(server, document);
  const reviewers = await oneEditorOfEachKind(server, document, { token });
  assert.equal(reviewers[0].provider.authorizedScope, "readonly");
  owner.typeAfter("We", " all");
  for (const reviewer of reviewers) await becomes(() => reviewer.lines, ["We all ship."]);

  for (const reviewer of reviewers) reviewer.erase("We ");
  await sendUpdatesByEveryWire(server, document, token, owner);
  await assertToolsCannotEdit(server, document, token);
  const promotion = await server.post("/api/tokens", { name: "nuri", role: "writer" }, { token });
  assert.equal(promotion.status, 403);
  const comment = { document, find: "ship", message: "When?" };
  assert.equal((await server.tool("comment", comment, { token })).result, "reported");

  assert.equal(await server.markdown(document), "We all ship.\n");
  assert.deepEqual(owner.lines, ["We all ship."]);
  await server.stop();
  assert.equal(server.project.read(document), "We all ship.\n");
});

test("a manifest's copy is read-only, and its document in place is not", async (t) => {
  const manifest = `version = 1
documents = [
  { id = "copy", path = "copy.md" },
  { id = "live", path = "live.md", in_place = true },
]
`;
  const files = { "docmuster.toml": manifest, "copy.md": TEXT, "live.md": TEXT };
  const server = await serve(t, files, ["docmuster.toml"]);
  const [witness] = await oneEditorOfEachKind(server, "copy");
  assert.equal(witness.provider.authorizedScope, "readonly");
  assert.equal((await server.tool("get_schema", { document: "copy" })).read_only, true);
  await sendUpdatesByEveryWire(server, "copy", server.token, witness);
  await assertToolsCannotEdit(server, "copy", server.token);
  assert.equal(await server.markdown("copy"), TEXT);

  (await HocuspocusEditor.open(server, "live")).typeAfter("ship", " today");
  await becomes(() => server.project.read("live.md"), "We ship today.\n");
  assert.equal(server.project.read("copy.md"), TEXT);
});
