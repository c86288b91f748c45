// A served file follows its editors, and they follow it.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { test } from "node:test";
import { HocuspocusEditor, oneEditorOfEachKind } from "./support/editors.js";
import { fixture } from "./support/folder.js";
import { STATE_DIR, serve } from "./support/server.js";
import { paragraph, rootOf } from "./support/typing.js";
import { becomes, until } from "./support/waiting.js";

const PROMISED_DELAY_MS = 1000;

// Spelt as no Markdown writer would, so that any rewriting shows.
const QUIRKY = [
  "---",
  "title:   'Plan'  # draft",
  "---",
  "Plan",
  "====",
  "",
  "",
  "We __ship__ on Monday, “come what\u00a0may”  ",
  "and [tell][all] &amp; sundry.",
  "",
  "+   first",
  "+   second",
  "",
  "|a|b|",
  "|-|:-:|",
  "|`x\\|y`|cell|",
  "",
  "[all]:  <all.md>",
].join("\r\n");

test("the file follows within a second, and keeps every untouched byte", async (t) => {
  const server = await serve(t, { "plan.md": QUIRKY });
  const [ada, ben] = await oneEditorOfEachKind(server, "plan.md");
  ada.introduce("Ada");
  let expected = QUIRKY;
  for (const [editor, quote, typed] of [
    [ada, "Monday", " night"],
    [ben, "second", " 😀"],
    [ada, "cell", "s"],
  ]) {
    editor.typeAfter(quote, typed);
    expected = expected.replace(quote, quote + typed);
    await becomes(() => server.project.read("plan.md"), expected, PROMISED_DELAY_MS);
  }
  await server.stop();
  assert.equal(server.project.read("plan.md"), expected);
  assert.deepEqual(readdirSync(server.project.folder).sort(), [STATE_DIR, "plan.md"]);
});

test("the file follows typing that never pauses", async (t) => {
  const server = await serve(t, { "plan.md": "Go.\n" });
  const ada = await HocuspocusEditor.open(server, "plan.md");
  const hasFollowed = () => {
    ada.typeAfter("G", "o");
    return server.project.read("plan.md").startsWith("Goo");
  };
  await until("the file to follow", hasFollowed, PROMISED_DELAY_MS);
});

test("a half-typed paragraph is saved as far as Markdown can, and stays as typed", async (t) => {
  const server = await serve(t, { "plan.md": "One.\n" });
  const [ada, ben] = await oneEditorOfEachKind(server, "plan.md");
  rootOf(ada.ydoc).push([paragraph(""), paragraph("Two ")]);
  await becomes(() => server.project.read("plan.md"), "One.\n\nTwo\n");
  ada.typeAfter("Two ", "more.");
  await becomes(() => server.project.read("plan.md"), "One.\n\nTwo more.\n");
  await becomes(() => ben.lines, ["One.", "", "Two more."]);
});

test("opening documents writes nothing", async (t) => {
  const files = {
    "quirky.md": QUIRKY,
    "everything.md": fixture("everything.md"),
    "empty.md": "",
    "lines.txt": "\ufeffone \n\n\ttwo",
  };
  const server = await serve(t, files);
  const stamps = () =>
    Object.keys(files).map((name) => {
      const { ino, mtimeMs } = statSync(server.project.path(name));
      return [name, ino, mtimeMs];
    });
  const before = stamps();
  for (const name of Object.keys(files)) {
    const [ada] = await oneEditorOfEachKind(server, name);
    await ada.acknowledged();
  }
  // Stopping saves whatever the server still meant to.
  await server.stop();
  assert.deepEqual(stamps(), before);
  for (const [name, content] of Object.entries(files)) {
    assert.equal(server.project.read(name), content);
  }
});

for (const save of ["write", "replace"]) {
  test(`another program's ${save} reaches editors, and keeps their typing`, async (t) => {
    const server = await serve(t, { "plan.md": "We ship on Monday.\n\nBen tests.\n" });
    const [ada, ben] = await oneEditorOfEachKind(server, "plan.md");
    await ben.goOffline();
    ben.typeAfter("We", " all");
    ada.typeAfter("tests", " twice");
    await becomes(() => server.project.read("plan.md"), "We ship on Monday.\n\nBen tests twice.\n");

    server.project[save]("plan.md", "Plan\n====\n\nWe ship on Friday.\n\nBen tests twice.\n");
    await becomes(() => ada.lines, ["Plan", "We ship on Friday.", "Ben tests twice."]);
    ben.goOnline();
    const merged = ["Plan", "We all ship on Friday.", "Ben tests twice."];
    await becomes(() => [ada.lines, ben.lines], [merged, merged]);
    await becomes(
      () => server.project.read("plan.md"),
      "Plan\n====\n\nWe all ship on Friday.\n\nBen tests twice.\n",
    );
  });
}

test("an outside change keeps typing that the file did not have yet", async (t) => {
  const server = await serve(t, { "plan.md": "We ship on Monday.\n\nBen tests.\n" });
  const ada = await HocuspocusEditor.open(server, "plan.md");
  // In one turn of the event loop, so the file is written before the server can have saved.
  server.project.replace("plan.md", "We ship on Friday.\n\nBen tests.\n");
  ada.typeAfter("tests", " twice");
  await becomes(() => ada.lines, ["We ship on Friday.", "Ben tests twice."]);
  await becomes(() => server.project.read("plan.md"), "We ship on Friday.\n\nBen tests twice.\n");
});
