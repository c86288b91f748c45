// Stock Hocuspocus and y-websocket clients share documents and awareness through the server.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Schema } from "prosemirror-model";
import {
  EDITORS,
  HocuspocusEditor,
  YWebsocketEditor,
  hocuspocusSocket,
  oneEditorOfEachKind,
} from "./support/editors.js";
import { fixture } from "./support/folder.js";
import { seeded, times } from "./support/random.js";
import { convert } from "./support/run.js";
import { serve } from "./support/server.js";
import { assertSameTree, decode } from "./support/trees.js";
import { rootOf, textsOf } from "./support/typing.js";
import { becomes, eventually, until } from "./support/waiting.js";

const PLAN = { "plan.md": "# Plan\n\nWe ship.\n" };

test("y-prosemirror reads a served document with the schema that the server gives", async (t) => {
  const source = fixture("everything.md");
  const server = await serve(t, { "docs/every thing.md": source }, ["docs"]);
  const { schema: spec } = await server.tool("get_schema", { document: "docs/every thing.md" });
  const schema = new Schema(spec);
  const { type, content } = JSON.parse(convert([{ source, from: "md", to: "json" }])[0]);
  for (const editor of await oneEditorOfEachKind(server, "docs/every thing.md")) {
    assertSameTree(schema, decode(schema, editor.ydoc), { type, content });
  }
});

test("editors of both kinds converge while all type at once", async (t) => {
  const server = await serve(t, { "plan.md": "One.\n\nTwo.\n" });
  const editors = (
    await Promise.all(times(2, () => oneEditorOfEachKind(server, "plan.md")))
  ).flat();
  const random = seeded("converging");
  const keystrokes = 30;
  for (let round = 0; round < keystrokes; round++) {
    editors.forEach(({ ydoc }, index) => {
      const text = random.pick(textsOf(ydoc));
      text.insert(random.below(text.length), "ABCé"[index]);
    });
    await new Promise(setImmediate);
  }
  const lines = await eventually(() => {
    for (const editor of editors) assert.deepEqual(editor.lines, editors[0].lines);
    return editors[0].lines;
  });
  assert.equal(lines.join("").length, "One.Two.".length + keystrokes * editors.length);
  assert.equal(await server.markdown("plan.md"), `${lines.join("\n\n")}\n`);
  for (const editor of editors) assert.equal(editor.rejections, 0);
});

test("the provider's unsynced changes reach zero", async (t) => {
  const server = await serve(t, PLAN);
  const ada = await HocuspocusEditor.open(server, "plan.md");
  await ada.acknowledged();
  assert.equal(ada.provider.authorizedScope, "read-write");
  ada.typeAfter("ship", " on");
  ada.typeAfter(" on", " 😀");
  ada.erase("We ");
  assert.equal(ada.provider.unsyncedChanges, 3);
  await ada.acknowledged();
  assert.equal(await server.markdown("plan.md"), "# Plan\n\nship on 😀.\n");

  ada.provider.forceSync();
  await ada.acknowledged();
});

test("documents on one socket stay apart, and leave it one at a time", async (t) => {
  const server = await serve(t, { "a.md": "Apple.\n", "b.md": "Birch.\n" });
  const socket = hocuspocusSocket(server);
  const unknown = new HocuspocusEditor(server, "c.md", { socket });
  const a = await HocuspocusEditor.open(server, "a.md", { socket });
  const b = await HocuspocusEditor.open(server, "b.md", { socket });
  const watcherOfA = await YWebsocketEditor.open(server, "a.md");
  const watcherOfB = await YWebsocketEditor.open(server, "b.md");
  await until("the unknown name to be refused", () => unknown.rejections);

  a.introduce("Ada");
  a.typeAfter("Apple", " pie");
  watcherOfB.typeAfter("Birch", " bark");
  await becomes(() => [watcherOfA.lines, b.lines], [["Apple pie."], ["Birch bark."]]);
  await becomes(() => watcherOfA.namesOfOthers, ["Ada"]);
  assert.deepEqual(watcherOfB.namesOfOthers, []);

  a.provider.detach();
  await becomes(() => watcherOfA.namesOfOthers, []);
  b.typeAfter("bark", " boat");
  await becomes(() => watcherOfB.lines, ["Birch bark boat."]);
  await b.acknowledged();
  assert.equal(b.rejections, 0);
});

test("two sessions share a document on one socket", async (t) => {
  const server = await serve(t, PLAN);
  const options = { socket: hocuspocusSocket(server), sessionAwareness: true };
  const ada = await HocuspocusEditor.open(server, "plan.md", options);
  const ben = await HocuspocusEditor.open(server, "plan.md", options);
  ada.typeAfter("ship", " today");
  await becomes(() => ben.lines, ["Plan", "We ship today."]);
  await ada.acknowledged();
});

for (const Kind of EDITORS) {
  test(`awareness of a ${Kind.protocol} editor comes, changes and goes`, async (t) => {
    const server = await serve(t, PLAN);
    const early = await oneEditorOfEachKind(server, "plan.md");
    const ada = await Kind.open(server, "plan.md");
    const seenBy = (editors, names) =>
      becomes(
        () => editors.map((editor) => editor.namesOfOthers),
        editors.map(() => names),
      );
    ada.introduce("Ada");
    await seenBy(early, ["Ada"]);
    const everyone = [...early, ...(await oneEditorOfEachKind(server, "plan.md"))];
    await seenBy(everyone, ["Ada"]);
    ada.introduce("Ada L.");
    await seenBy(everyone, ["Ada L."]);
    ada.vanish();
    await seenBy(everyone, []);
  });

  // Both providers take 30 seconds of silence for a dead connection, and count on this echo.
  test(`a lone ${Kind.protocol} editor hears its own awareness`, async (t) => {
    const server = await serve(t, PLAN);
    const ada = await Kind.open(server, "plan.md");
    const heard = [];
    const socket = ada.connection.webSocket ?? ada.connection.ws;
    socket.on("message", (message) => heard.push(Buffer.from(message)));
    ada.introduce("Ada");
    await until("the echo", () => heard.some((message) => message.includes("Ada")));
  });
}

test("two deletions that empty a list are reported, and cost no other text", async (t) => {
  const server = await serve(t, { "list.md": "Before.\n\n- one\n- two\n\nAfter.\n" });
  const verify = () => server.tool("verify", { document: "list.md" });
  const [ada, ben] = await oneEditorOfEachKind(server, "list.md");
  assert.equal((await verify()).result, "reported");

  const listOf = ({ ydoc }) => rootOf(ydoc).get(1);
  listOf(ada).delete(0);
  listOf(ben).delete(1);
  await becomes(
    () => [ada.lines, ben.lines],
    times(2, () => ["Before.", "After."]),
  );
  const { result, verification } = await verify();
  assert.equal(result, "unverified");
  const [{ message, path }] = verification.requirements.flatMap(({ findings }) => findings);
  assert.match(message, /bulletList/);
  assert.deepEqual(path, [1]);

  ben.typeAfter("After", " all");
  await becomes(() => server.project.read("list.md"), "Before.\n\nAfter all.\n");
  assert.deepEqual([ada.rejections, ben.rejections], [0, 0]);
});
