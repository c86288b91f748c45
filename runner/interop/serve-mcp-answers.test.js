// What MCP clients are given: the schemas, the hints, and answers of a size that agents take.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { agentOnHttp, agentOnStdio } from "./support/agents.js";
import { binary } from "./support/folder.js";
import { LONG_DOCUMENTS, followNext, textOf } from "./support/long-documents.js";
import { Project } from "./support/project.js";
import { STATE_DIR, serve } from "./support/server.js";

const document = "plan.md";
const SECTIONS = LONG_DOCUMENTS["many sections"];
const MOST_BYTES = 11_800;

const sizeOf = (value) => Buffer.byteLength(JSON.stringify(value));

/** The agent's `call` also holds each answer to the size that agents take. */
function measured(agent) {
  async function call(tool, args) {
    const answer = await agent.call(tool, args);
    assert.ok(sizeOf(answer) <= (args?.max_bytes ?? MOST_BYTES), `${tool}: ${sizeOf(answer)} bytes`);
    return answer;
  }
  return { ...agent, call, read: (args) => call("read_document", args) };
}

async function onServer(t, text) {
  const server = await serve(t, { [document]: text });
  return { server, agent: measured(await agentOnHttp(server, document)) };
}

async function onFile(t, files, args) {
  const project = Project.during(t, files);
  return measured(await agentOnStdio(project, [...args, "--state-dir", STATE_DIR]));
}

function assertFlatAndDescribed(schema, where) {
  const keywords = "type description properties required additionalProperties items enum minimum";
  for (const keyword of Object.keys(schema)) {
    assert.ok(keywords.split(" ").includes(keyword), `${where} has ${keyword}`);
  }
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    assert.ok(property.type && property.description, `${where}.${key} is not described`);
    assertFlatAndDescribed(property, `${where}.${key}`);
  }
  if (schema.items) assertFlatAndDescribed(schema.items, `${where}[]`);
}

test("each tool has a small, flat and described schema", async (t) => {
  const { agent } = await onServer(t, "Text.\n");
  assert.equal(agent.tools.length, 20);
  for (const { name, inputSchema } of agent.tools) {
    assert.ok(sizeOf(inputSchema) < 5000, `${name}: ${sizeOf(inputSchema)} bytes`);
    assertFlatAndDescribed(inputSchema, name);
  }
});

test("the flat schema has every key of every op that a decision has", async (t) => {
  const { agent } = await onServer(t, "Text.\n");
  const { inputSchema } = agent.tools.find(({ name }) => name === "edit_document");
  const { properties } = inputSchema.properties.edits.items;
  const decision = JSON.parse(spawnSync(binary, ["schema", "decision"]).stdout);
  const ops = decision.allOf.find(({ then }) => then.properties.edits).then.properties.edits.items;
  const keys = new Set(ops.allOf.flatMap(({ then }) => Object.keys(then.properties)));
  assert.deepEqual(new Set(Object.keys(properties)), keys);
  assert.deepEqual(properties.op.enum, ops.properties.op.enum);

  const validate = new AjvJsonSchemaValidator().getValidator(inputSchema);
  const edits = [
    { op: "append", section: ["Plan", { pattern: "^R" }], markdown: "Text." },
    { op: "delete", section: { pattern: "^R" } },
    { op: "set_metadata", name: "tags", value: [1, "a"] },
    { op: "set_metadata", name: "draft", value: null },
  ];
  assert.equal(validate({ document, revision: 0, edits }).errorMessage, undefined);
});

test("the hints say which tools change things, and which may lose something", async (t) => {
  const { agent } = await onServer(t, "Text.\n");
  const those = (hint, value) =>
    agent.tools.flatMap(({ name, annotations }) => (annotations[hint] === value ? name : [])).sort();
  const destructive = ["decide", "edit_document", "reconsider", "retract", "undo"];
  const additive = ["comment", "propose", "reply", "resolve", "set_presence"];
  assert.deepEqual(those("destructiveHint", true), destructive);
  assert.deepEqual(those("destructiveHint", undefined), []);
  assert.deepEqual(those("readOnlyHint", false), [...destructive, ...additive].sort());
  assert.deepEqual(those("idempotentHint", false), ["comment", "propose", "reply", "retract", "undo"]);
  assert.equal(those("openWorldHint", false).length, agent.tools.length);
});

test("what was not done is an error, with its result and revision", async (t) => {
  const { server, agent } = await onServer(t, "Text.\n");
  const reviewer = await agentOnHttp(server, document, await server.issueToken("ana", "reviewer"));
  const edits = [{ op: "append", markdown: "More." }];
  for (const [who, tool, args, result] of [
    [agent, "edit_document", { revision: 9, edits }, "stale"],
    [agent, "propose", { revision: 9, edits }, "stale"],
    [agent, "edit_document", { revision: 0, edits: [{ op: "delete", path: [7] }] }, "invalid"],
    [reviewer, "edit_document", { revision: 0, edits }, "refused"],
  ]) {
    const { isError, content, structuredContent } = await who.attempt(tool, args);
    assert.deepEqual([isError, structuredContent.result, structuredContent.revision], [true, result, 0]);
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  }
  assert.equal((await agent.attempt("inspect", { find: "Absent" })).isError, true);
  assert.equal((await agent.attempt("edit_document", { revision: 0, edits })).isError, false);

  const relay = await agentOnStdio(server.project, [document, "--url", server.address.origin], {
    DOCMUSTER_TOKEN: server.token,
  });
  const { isError, structuredContent } = await relay.attempt("reply", { thread: "x", message: "Hi." });
  assert.deepEqual([isError, structuredContent.kind], [true, "not_found"]);
});

test("a key of another op is refused, with the edit's number and the op's own keys", async (t) => {
  const { server, agent } = await onServer(t, "Text.\n");
  const edits = [
    { op: "append", markdown: "More." },
    { op: "replace_text", find: "Text", markdown: "Words" },
  ];
  const { result, message } = await agent.call("edit_document", { revision: 0, edits });
  assert.equal(result, "invalid");
  assert.match(message, /^edit 2: .*unknown key `markdown`.*replace_text\(find, with/);
  assert.equal(server.project.read(document), "Text.\n");

  const many = await agent.call("edit_document", { revision: 0, edits: Array(500).fill(edits[1]) });
  assert.deepEqual([many.result, many.revision], ["invalid", 0]);
  assert.ok(many.cut && sizeOf(many) < 10_000);
});

test("a short document comes whole, and once unless the client needs it in content", async (t) => {
  const text = "# Plan\n\nWe ship on Monday, unless it rains.\n";
  const { server, agent } = await onServer(t, text);
  const result = await agent.attempt("read_document");
  assert.deepEqual(result.structuredContent, {
    revision: 0,
    markdown: text,
    blocks: [
      { path: [0], type: "heading", starts: "# Plan" },
      { path: [1], type: "paragraph", starts: "We ship on Monday, unles" },
    ],
  });
  assert.equal(JSON.stringify(result).split("it rains").length, 2);
  assert.match(result.content[0].text, /in_content/);
  const { content } = await agent.attempt("read_document", { in_content: true });
  assert.equal(JSON.parse(content[0].text).markdown, text);

  const params = { name: "read_document", arguments: { document } };
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params };
  const headers = { "MCP-Protocol-Version": "2025-03-26" };
  const older = await (await server.post("/mcp", request, { headers })).json();
  assert.equal(JSON.parse(older.result.content[0].text).markdown, text);
});

for (const [name, text] of Object.entries(LONG_DOCUMENTS)) {
  test(`a document with ${name} is read in pieces that add up to it`, async (t) => {
    const { server, agent } = await onServer(t, text);
    const whole = await server.tool("read_document", { document });
    assert.equal(whole.markdown, text);
    for (const args of [{}, { nodes: true }, { max_bytes: 2000 }]) {
      const pieces = await followNext(agent.read, args);
      assert.equal(textOf(pieces), text);
      assert.ok(pieces.every((piece) => !piece.markdown && !piece.cut));
      const begun = pieces.flatMap(({ blocks }) => blocks).filter((block) => !block.continued);
      assert.deepEqual(
        begun.map(({ path, starts }) => [path, starts]),
        whole.blocks.map(({ path, markdown }) => [path, [...markdown].slice(0, 24).join("")]),
      );
    }
    assert.equal((await agent.read({ max_bytes: 10_000_000 })).markdown, text);
  });
}

test("each kind of file is cut at its own blocks", async (t) => {
  const paragraph = (text) => ({ type: "paragraph", content: [{ type: "text", text }] });
  const files = {
    "a.md": "\ufeff---\r\nb\r\n---\r\na\r\n\r\n[b]: /b\r\n\r\nb\r\n\r\nc\r\n",
    "a.txt": "a\nb\nc\n",
    "a.json": JSON.stringify({ type: "doc", content: ["a", "b", "c"].map(paragraph) }),
  };
  for (const name of Object.keys(files)) {
    const agent = await onFile(t, files, [name]);
    assert.equal((await agent.read({ from: 1, to: 1 })).part.trimEnd(), "b", name);
  }
});

test("the outline spans a long document, and can be read in full", async (t) => {
  const agent = await onFile(t, { [document]: SECTIONS }, [document]);
  const first = await agent.read();
  assert.deepEqual(first.outline.slice(0, 2), [
    { title: "Plan", level: 1, from: 0, to: 801 },
    { title: "Part 0", level: 2, from: 1, to: 4 },
  ]);
  assert.match(first.more, /`outline: true`/);
  assert.deepEqual(Object.keys(first.next), ["from", "offset", "revision"]);
  const pages = await followNext(agent.read, { outline: true });
  const headings = pages.flatMap(({ outline }) => outline);
  assert.equal(headings.length, 401);
  assert.deepEqual(headings.at(-1), { title: "Risks", level: 3, from: 799, to: 801 });
});

test("a path from a section, a range or a scope aims an edit at that block", async (t) => {
  const { server, agent } = await onServer(t, SECTIONS);
  let expected = SECTIONS;
  for (const [number, args] of [
    [150, { section: "Part 150" }],
    [160, { from: 641, to: 644 }],
    [170, { scope: "Part 170" }],
  ]) {
    const { revision, blocks } = await agent.read(args);
    const { path } = blocks.find(({ type }) => type === "paragraph");
    const edits = [{ op: "replace", path, markdown: "Rewritten." }];
    await agent.call("edit_document", { revision, edits, scope: args.scope });
    expected = expected.replace(new RegExp(`Sentence 0 of part ${number} .*`), "Rewritten.");
    assert.equal(server.project.read(document), expected);
  }
  assert.match((await agent.read({ section: "Part 1" })).note, /without `section`/);
  const scoped = await followNext(agent.read, { scope: "Plan" });
  assert.equal(textOf(scoped), expected.slice(expected.indexOf("## Part 0")));
  const section = await followNext(agent.read, { section: "Plan" });
  assert.equal(textOf(section), expected);
});

test("a piece of another revision, or a range that is not there, is an error", async (t) => {
  const { agent } = await onServer(t, SECTIONS);
  const { revision, next } = await agent.read();
  await agent.call("edit_document", { revision, edits: [{ op: "delete", section: "Part 0" }] });
  const { isError, structuredContent } = await agent.attempt("read_document", next);
  assert.deepEqual([isError, structuredContent.result], [true, "stale"]);
  for (const [args, advice] of [
    [{ from: 5000 }, /are 0 to 797/],
    [{ from: 5, to: 4 }, /before the first block/],
    [{ section: "Part 9", from: 1 }, /the section "Part 9" are 33 to 36/],
    [{ from: 1, offset: 5000 }, /take it from `next`/],
    [{ section: "Risks" }, /199 sections.*outline/],
    [{ max_bytes: 10 }, /2000/],
  ]) {
    assert.match((await agent.attempt("read_document", args)).structuredContent.error, advice);
  }
});

test("reading one part does not hide the changes to another", async (t) => {
  const { server, agent } = await onServer(t, SECTIONS);
  await agent.read();
  server.project.replace(document, SECTIONS.replace("The end.", "The very end."));
  await agent.read({ section: "Part 3" });
  assert.match((await agent.call("read_changes")).changes, /\+The very end/);
});

test("long lists come in pages", async (t) => {
  const { server, agent } = await onServer(t, SECTIONS);
  for (let number = 0; number < 12; number++) {
    await agent.call("comment", { path: [number], message: "Why? ".repeat(500) });
    const edits = [{ op: "append", section: `Part ${number}`, markdown: "More. ".repeat(200) }];
    await agent.call("propose", { revision: 0, edits });
  }
  for (const [tool, key] of [
    ["list_comments", "threads"],
    ["list_proposals", "proposals"],
    ["list_authors", "spans"],
  ]) {
    const pages = await followNext((args) => agent.call(tool, args), {});
    assert.ok(pages.length > 1, tool);
    const whole = await server.tool(tool, { document });
    assert.deepEqual(
      pages.flatMap((page) => page[key]),
      whole[key],
    );
  }
});

test("any other long answer is cut, and says so", async (t) => {
  const met = Array.from({ length: 300 }, (_, n) => ({ id: `met-${n}`, kind: "not_empty" }));
  const brief = { version: 1, requirements: [...met, { id: "links", kind: "links" }] };
  const files = { [document]: SECTIONS, "brief.json": JSON.stringify(brief) };
  const agent = await onFile(t, files, [document, "--brief", "brief.json"]);
  const { revision } = await agent.read();
  const deadLinks = Array.from({ length: 2000 }, (_, n) => `[dead](gone-${n}.md)`).join(" ");
  await agent.call("edit_document", { revision, edits: [{ op: "replace", markdown: deadLinks }] });

  const { result, verification, spots, cut } = await agent.call("verify");
  const [{ id, findings }] = verification.requirements;
  assert.deepEqual([result, id, spots[0].length], ["unverified", "links", findings.length]);
  assert.ok(cut && findings.length > 10);
  assert.equal((await agent.attempt("verify")).isError, false);

  assert.ok((await agent.call("comment", { message: "Why? ".repeat(10_000) })).id);
  assert.match((await agent.call("list_comments")).cut, /max_bytes/);
  assert.match((await agent.call("read_changes")).cut, /read_document/);
  const undone = await agent.call("undo");
  assert.equal(undone.result, "undone");
  assert.match(undone.diff, /… \[\d+ more bytes\]$/);
  assert.ok((await agent.call("get_schema", { max_bytes: 2000 })).identity);
});
