// Editors see a bot in awareness, and never at a position that no longer holds.

import assert from "node:assert/strict";
import { test } from "node:test";
import { agentOnHttp } from "./support/agents.js";
import { HocuspocusEditor, oneEditorOfEachKind } from "./support/editors.js";
import { serve } from "./support/server.js";
import { becomes, until } from "./support/waiting.js";

const document = "plan.md";

const botSeenBy = (editor) => editor.others.find(({ bot }) => bot)?.bot;

async function setUp(t) {
  const server = await serve(t, { [document]: "# Plan\n\nWe ship on Monday.\n" });
  const editors = await oneEditorOfEachKind(server, document);
  const agent = await agentOnHttp(server, document, await server.issueToken("mori", "writer"));
  const { revision } = await agent.call("read_document");
  return { server, editors, agent, revision };
}

async function everyoneSees(editors, expected) {
  for (const editor of editors) {
    await becomes(() => {
      const { state, mode, position } = botSeenBy(editor) ?? {};
      return { state, mode, hasPosition: Boolean(position) };
    }, expected);
  }
}

const SELECT_MONDAY = { state: "focused", mode: "selection", find: "Monday" };
const SELECTING = { state: "focused", mode: "selection", hasPosition: true };
const NOWHERE = { state: "focused", mode: "document", hasPosition: false };

test("a bot is seen by editors, later ones too, until it leaves", async (t) => {
  const { server, editors, agent } = await setUp(t);
  await agent.call("set_presence", { state: "thinking", activity: "Reading the plan" });
  editors.push(await HocuspocusEditor.open(server, document));
  await everyoneSees(editors, { ...NOWHERE, state: "thinking" });
  for (const editor of editors) {
    assert.deepEqual(editor.namesOfOthers, ["mori"]);
    assert.equal(botSeenBy(editor).activity, "Reading the plan");
  }
  await agent.call("set_presence", { state: "gone" });
  for (const editor of editors) await until("the bot to leave", () => !botSeenBy(editor));
});

test("a bot's position is dropped when a person types", async (t) => {
  const { editors, agent, revision } = await setUp(t);
  await agent.call("set_presence", { ...SELECT_MONDAY, revision });
  await everyoneSees(editors, SELECTING);
  assert.deepEqual(botSeenBy(editors[0]).position, { revision, path: [1], start: 11, end: 17 });
  editors[1].typeAfter("We", " all");
  await everyoneSees(editors, NOWHERE);

  await agent.call("set_presence", { ...SELECT_MONDAY, revision, state: "curious" });
  await everyoneSees(editors, { ...NOWHERE, state: "curious" });
});

test("a bot's own edit drops its position, and implies no other", async (t) => {
  const { editors, agent, revision } = await setUp(t);
  await agent.call("set_presence", { ...SELECT_MONDAY, revision });
  await everyoneSees(editors, SELECTING);
  await agent.call("edit_document", { revision, edits: [{ op: "append", markdown: "Agreed." }] });
  for (const editor of editors) {
    await until("the edit", () => editor.lines.includes("Agreed."));
    await until("the position to go", () => !botSeenBy(editor).position);
    assert.equal(botSeenBy(editor).mode, "document");
  }
});
