// What differs between Yjs servers with and without docmuster's extension.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { docs, setPersistence } from "@y/websocket-server/utils";
import * as Y from "yjs";
import {
  LINES,
  READER_TOKEN,
  TOKEN,
  extendedHocuspocus,
  stockHocuspocus,
  yWebsocket,
} from "./support/back-ends.js";
import { Missions, append, edit, resultsOf } from "./support/missions.js";
import { storySpec } from "./support/specs.js";
import { element, rootOf } from "./support/typing.js";

const DONE = { steps: [append("Done.")], brief: "done" };
const isEdit = (payload) => JSON.parse(payload).op === "edit";

for (const backEnd of [stockHocuspocus, yWebsocket]) {
  test(`${backEnd.name} needs a schema, and to write also \`unguarded\``, async (t) => {
    const missions = await Missions.on(t, backEnd);
    const mistake = async (keys) =>
      (await missions.declare([DONE], keys).docmuster(["run"], 2)).stderr;
    assert.match(await mistake({ schema: undefined }), /no schema to discover/);
    assert.match(await mistake({ unguarded: false }), /unguarded = true/);
    const reading = { bot: "reviewer", steps: [{ action: "inspect", find: "rough" }] };
    await missions.declare([reading], { unguarded: false }).run(0);
    assert.deepEqual(missions.place.lines(), LINES);
  });
}

for (const backEnd of [stockHocuspocus, extendedHocuspocus]) {
  test(`${backEnd.name} honours tokens`, async (t) => {
    const missions = (await Missions.on(t, backEnd)).declare([DONE], { protocol: undefined });
    const { stderr } = await missions.docmuster(["run"], 3, { TOKEN: "a-wrong-token" });
    assert.match(stderr, /refuses the token/);
    const [entry] = await missions.run(1, { env: { TOKEN: READER_TOKEN } });
    assert.equal(entry.reason, "edit_not_allowed");
    assert.deepEqual(missions.place.lines(), LINES);
  });
}

test("a y-websocket room that is still being loaded is not taken for an empty one", async (t) => {
  const missions = await Missions.on(t, yWebsocket);
  const stored = missions.place.ydoc;
  docs.delete(missions.place.document.name);
  setPersistence({
    async bindState(_, room) {
      await sleep(200);
      Y.applyUpdate(room, Y.encodeStateAsUpdate(stored));
      room.on("update", (update) => Y.applyUpdate(stored, update));
    },
    async writeState() {},
  });
  t.after(() => setPersistence(null));
  const steps = [edit({ op: "replace_text", find: "None.", with: "Done." })];
  await missions.declare([{ steps, brief: "done" }]).run(0);
  assert.deepEqual(missions.place.lines(), LINES.with(-1, "Done."));
});

test("a y-websocket room that is empty can be written to", async (t) => {
  const missions = await Missions.on(t, yWebsocket);
  const name = `${missions.place.document.name}/new`;
  t.after(() => docs.get(name)?.destroy());
  await missions.declare([DONE], { name }).run(0);
  assert.match(rootOf(docs.get(name)).toString(), /Done\./);
});

test("a wss:// address of a server without TLS cannot be reached", async (t) => {
  const missions = await Missions.on(t, stockHocuspocus);
  const url = missions.place.document.url.replace("ws:", "wss:");
  const { stderr } = await missions.declare([DONE], { url }).docmuster(["run"], 3);
  assert.match(stderr, /cannot be reached/);
});

test("the extension notices a deletion in the instant before an edit", async (t) => {
  const deletions = ["rough "];
  const racer = {
    onStateless({ payload }) {
      if (isEdit(payload) && deletions.length) missions.place.erase(deletions.pop());
    },
  };
  const missions = await Missions.on(t, extendedHocuspocus, { before: [racer] });
  const [entry] = await missions.declare([DONE]).run(0);
  assert.deepEqual(resultsOf(entry), ["stale", "confirmed", "verified"]);
});

test("a Hocuspocus server that asks for the token again is given it", async (t) => {
  const again = Promise.withResolvers();
  const doubter = {
    async onStateless({ payload, connection }) {
      if (!isEdit(payload)) return;
      connection.requestToken();
      await again.promise;
    },
    onTokenSync: ({ token }) => again.resolve(token),
  };
  const missions = await Missions.on(t, extendedHocuspocus, { before: [doubter] });
  await missions.declare([DONE]).run(0);
  assert.equal(await again.promise, TOKEN);
});

test("the extension's receipt settles a lost answer", async (t) => {
  let edits = 0;
  const cutter = {
    onStateless({ payload, connection }) {
      if (!isEdit(payload) || edits++) return;
      connection.sendStateless = () => connection.webSocket.close();
    },
  };
  const missions = await Missions.on(t, extendedHocuspocus, { before: [cutter] });
  const [entry] = await missions.declare([DONE]).run(0);
  assert.deepEqual([edits, ...resultsOf(entry)], [2, "confirmed", "verified"]);
  assert.deepEqual(missions.place.lines(), [...LINES, "Done."]);
  const { stderr } = await missions.docmuster(["undo", "m0"], 3);
  assert.match(stderr, /only a docmuster server/);
});

test("scripts are held against the extension's schema, and so is its later self", async (t) => {
  let schema = storySpec;
  const missions = await Missions.on(t, extendedHocuspocus, { schema: () => schema });
  const root = rootOf(missions.place.ydoc);
  root.delete(0, root.length);
  root.push([element("title", new Y.XmlText("Tale"))]);
  const add = (type) => edit({ op: "append", nodes: [{ type, content: [{ type: "text", text: "Done." }] }] });
  const { stderr } = await missions.declare([{ steps: [add("lien")] }]).docmuster(["run"], 2);
  assert.match(stderr, /lien/);
  await missions.declare([{ steps: [add("line")] }]).run(0);
  assert.equal(root.toString(), "<title>Tale</title><line>Done.</line>");
  missions.declare([{ plan: [{ action: "finish", waits: true }] }]);
  const [entry] = await missions.runAround(3, () => (schema = "builtin"));
  assert.equal(entry.reason, "schema_changed");
});
