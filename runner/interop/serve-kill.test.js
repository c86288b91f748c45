// Whatever the server acknowledged or passed on is still there after it is killed under load.

import assert from "node:assert/strict";
import { test } from "node:test";
import { HocuspocusEditor, YWebsocketEditor } from "./support/editors.js";
import { serve } from "./support/server.js";
import { textHolding } from "./support/typing.js";
import { until } from "./support/waiting.js";

const DOCUMENTS = ["a.md", "b.md"];
const TYPISTS = ["Ada", "Ben", "Cy"];
const SOURCE = `${TYPISTS.map((name) => `${name}:\n\n`).join("")}# Bot\n\nLog:\n`;
const UNACKNOWLEDGED_PER_TYPIST = 4;

// The long round lasts until files have been saved, so that its kill falls between saves.
const ROUNDS = [
  { acknowledgements: 1 },
  { acknowledgements: 60 },
  { acknowledgements: 200, afterSave: true },
  { acknowledgements: 15 },
];

const wordsIn = (text) => text.match(/\b[A-Za-z]+\d+x\d+\b/g) ?? [];

/** Types a new word for each acknowledgement, so that some are always on their way. */
function keepTyping(editor, name, round, acknowledged) {
  const text = textHolding(editor.ydoc, `${name}:`);
  const waiting = [];
  let count = 0;
  const type = () => {
    waiting.push(`${name}${round}x${count++}`);
    text.insert(text.length, ` ${waiting.at(-1)}`);
  };
  editor.provider.on("unsyncedChanges", ({ number }) => {
    if (number >= waiting.length) return;
    acknowledged.push(waiting.shift());
    queueMicrotask(type);
  });
  while (waiting.length < UNACKNOWLEDGED_PER_TYPIST) type();
}

async function keepEditing(server, document, round, confirmed) {
  const target = { document, scope: "Bot" };
  try {
    for (let count = 0; ; count++) {
      const word = `Bot${round}x${count}`;
      const { revision } = await server.tool("read_document", target);
      const edits = [{ op: "append", markdown: word }];
      const { result } = await server.tool("edit_document", { ...target, revision, edits });
      assert.equal(result, "confirmed");
      confirmed.push(word);
    }
  } catch (error) {
    // This is how fetch says that the server has gone.
    if (!(error instanceof TypeError)) throw error;
  }
}

async function openEditors(server, document) {
  const typists = await Promise.all(TYPISTS.map(() => HocuspocusEditor.open(server, document)));
  await Promise.all(typists.map((typist) => typist.acknowledged()));
  const watcher = await YWebsocketEditor.open(server, document);
  return { document, typists, watcher, acknowledged: [], saved: server.project.read(document) };
}

/** Gives, for each document, the words that the server has vouched for. */
async function killUnderLoad(server, round, { acknowledgements, afterSave }) {
  const loads = await Promise.all(DOCUMENTS.map((document) => openEditors(server, document)));
  const bots = loads.map(({ document, typists, acknowledged }) => {
    typists.forEach((typist, index) => keepTyping(typist, TYPISTS[index], round, acknowledged));
    return keepEditing(server, document, round, acknowledged);
  });
  const isLoaded = ({ document, acknowledged, saved }) =>
    acknowledged.length >= acknowledgements &&
    (!afterSave || server.project.read(document) !== saved);
  await until("the load", () => loads.every(isLoaded));
  await server.stop("SIGKILL");
  await Promise.all(bots);

  // They are gone before the restart, because they would send again what the server had lost.
  for (const editor of loads.flatMap(({ typists, watcher }) => [...typists, watcher])) {
    await editor.goOffline();
    editor.close();
  }
  return loads.map(({ acknowledged, watcher }) => [
    ...acknowledged,
    ...wordsIn(watcher.lines.join(" ")),
  ]);
}

test("no acknowledged update is lost or doubled by SIGKILL", async (t) => {
  const server = await serve(t, Object.fromEntries(DOCUMENTS.map((name) => [name, SOURCE])));
  for (const [round, load] of ROUNDS.entries()) {
    const vouchedFor = await killUnderLoad(server, round, load);
    await server.start();
    for (const [index, document] of DOCUMENTS.entries()) {
      const inFile = wordsIn(server.project.read(document));
      const kept = new Set(inFile);
      const lost = vouchedFor[index].filter((word) => !kept.has(word));
      assert.deepEqual(lost, [], `lost from ${document} in round ${round}`);
      assert.equal(inFile.length, kept.size, `doubled in ${document} in round ${round}`);
      const reader = await HocuspocusEditor.open(server, document);
      assert.deepEqual(wordsIn(reader.lines.join(" ")), inFile);
      await reader.goOffline();
    }
  }
});
