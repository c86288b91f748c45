// A client that misbehaves loses its connection, and costs nobody else anything.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as Y from "yjs";
import { BAD_UPDATES, POISON } from "./support/bad-updates.js";
import { HocuspocusEditor, oneEditorOfEachKind } from "./support/editors.js";
import { serve } from "./support/server.js";
import { textHolding, typeAfter, updateFrom } from "./support/typing.js";
import { becomes, until } from "./support/waiting.js";
import { WIRES, dial } from "./support/wire.js";

const document = "plan.md";
const PLAN = { [document]: "We ship.\n" };

async function admitted(server, wire) {
  const client = await dial(server, wire, document);
  await until("the document", () => client.hasReceived("ship"));
  return client;
}

test("a sound update from a bare socket is taken", async (t) => {
  const server = await serve(t, PLAN);
  const ada = await HocuspocusEditor.open(server, document);
  for (const wire of WIRES) {
    const sender = await admitted(server, wire);
    sender.sendUpdate(updateFrom(ada.ydoc, (ydoc) => typeAfter(ydoc, "ship", wire.protocol)));
    await until("the update", () => ada.lines[0].includes(wire.protocol));
    assert.ok(!sender.isClosed());
  }
});

for (const [fault, make] of Object.entries(BAD_UPDATES)) {
  test(`an update with ${fault} costs only its sender`, async (t) => {
    const server = await serve(t, PLAN);
    const [ada, ben] = await oneEditorOfEachKind(server, document);
    const update = make(ada.ydoc);
    for (const wire of WIRES) {
      const sender = await admitted(server, wire);
      // Not yet saved, so that a server that starts again from its file would lose it.
      ada.typeAfter("ship", "p");
      sender.sendUpdate(update);
      await until(`the ${wire.protocol} sender to be dropped`, sender.isClosed);
    }
    await ada.acknowledged();
    ben.typeAfter("We", " all");
    await becomes(() => [ada.lines, ben.lines], [["We all shippp."], ["We all shippp."]]);
    assert.deepEqual([ada.rejections, ben.rejections], [0, 0]);

    await server.stop("SIGKILL");
    await server.start();
    assert.equal(server.project.read(document), "We all shippp.\n");
    assert.ok(!(await admitted(server, WIRES[0])).hasReceived(POISON));
  });
}

for (const wire of WIRES) {
  test(`a ${wire.protocol} client that stops reading is dropped`, async (t) => {
    const server = await serve(t, PLAN);
    const ada = await HocuspocusEditor.open(server, document);
    const sleeper = await admitted(server, wire);
    // It cannot see its own connection close, but others see its awareness go.
    sleeper.sendAwareness(1, { user: { name: "Sleeper" } });
    await becomes(() => ada.namesOfOthers, ["Sleeper"]);
    sleeper.socket.pause();

    const text = textHolding(ada.ydoc, "ship");
    const paste = "x".repeat(2 ** 20);
    for (let mebibytes = 0; ada.namesOfOthers.length > 0; mebibytes++) {
      assert.ok(mebibytes < 64, "the server is still queueing for the client");
      text.insert(0, paste);
      await ada.acknowledged();
      text.delete(0, paste.length);
    }
    sleeper.socket.resume();
    await until("the connection to end", sleeper.isClosed);

    ada.typeAfter("ship", " today");
    await becomes(() => server.project.read(document), "We ship today.\n");
    assert.equal(ada.rejections, 0);
  });
}

test("a document that is larger than a reader's allowance still syncs", async (t) => {
  const server = await serve(t, { "long.md": `${"word ".repeat(1_000_000)}end\n` });
  for (const editor of await oneEditorOfEachKind(server, "long.md")) {
    assert.equal(editor.lines[0].length, 5_000_003);
  }
});

test("typing into a text of the root's own costs only its sender", async (t) => {
  const server = await serve(t, { "plan.md": "We ship.\n" });
  const [ada] = await oneEditorOfEachKind(server, "plan.md");
  const loose = new Y.XmlText();
  ada.ydoc.getXmlFragment("default").insert(0, [loose]);
  await ada.acknowledged();
  loose.insert(0, "loose");
  await until("the refusal", () => ada.rejections);
  assert.equal(await server.markdown("plan.md"), "We ship.\n");
});
