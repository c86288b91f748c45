// Editors that stay open while the server restarts lose nothing and double nothing.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { EDITORS, oneEditorOfEachKind } from "./support/editors.js";
import { STATE_DIR, serve } from "./support/server.js";
import { becomes, until } from "./support/waiting.js";

const PLAN = { "plan.md": "We ship.\n\nBen tests.\n" };

// y-websocket prints each refusal.
mock.method(console, "warn", () => {});

const identityOf = async (server) =>
  (await server.tool("get_schema", { document: "plan.md" })).identity;

async function stopUnder(server, editors) {
  await server.stop();
  await until("the editors to notice", () => editors.every(({ provider }) => !provider.synced));
}

test("offline typing survives a restart, beside a change made to the file meanwhile", async (t) => {
  const server = await serve(t, PLAN);
  const identity = await identityOf(server);
  const [ada, ben] = await oneEditorOfEachKind(server, "plan.md");
  ada.typeAfter("We", " all");
  await ada.acknowledged();
  await stopUnder(server, [ada, ben]);
  assert.equal(server.project.read("plan.md"), "We all ship.\n\nBen tests.\n");

  ada.typeAfter("ship", " today");
  ben.typeAfter("tests", " twice");
  server.project.write("plan.md", "We all ship.\n\nBen tests.\n\nCy writes.\n");
  await server.start();
  const merged = ["We all ship today.", "Ben tests twice.", "Cy writes."];
  await becomes(() => [ada.lines, ben.lines], [merged, merged]);
  await becomes(() => server.project.read("plan.md"), `${merged.join("\n\n")}\n`);
  assert.equal(await identityOf(server), identity);
});

test("offline typing survives a kill of a server that nobody had typed into", async (t) => {
  const server = await serve(t, PLAN);
  const [ada, ben] = await oneEditorOfEachKind(server, "plan.md");
  await server.stop("SIGKILL");
  ada.typeAfter("ship", " today");
  await server.start();
  await becomes(() => ben.lines, ["We ship today.", "Ben tests."]);
});

for (const Kind of EDITORS) {
  for (const typed of ["", " today"]) {
    const who = `a ${Kind.protocol} editor that ${typed ? "typed offline" : "only watched"}`;
    test(`${who} is refused by a server that lost its state`, async (t) => {
      const server = await serve(t, PLAN);
      const identity = await identityOf(server);
      const stale = await Kind.open(server, "plan.md");
      await stopUnder(server, [stale]);
      // Held back, so that only the new server's answer counts as a rejection.
      await stale.goOffline();
      stale.typeAfter("ship", typed);
      server.project.remove(STATE_DIR);
      await server.start();
      assert.notEqual(await identityOf(server), identity);

      stale.rejections = 0;
      stale.goOnline();
      await until("the refusal", () => stale.rejections);
      assert.deepEqual(stale.lines, [`We ship${typed}.`, "Ben tests."]);

      const fresh = await Kind.open(server, "plan.md");
      assert.deepEqual(fresh.lines, ["We ship.", "Ben tests."]);
      fresh.typeAfter("tests", " twice");
      await becomes(() => server.project.read("plan.md"), "We ship.\n\nBen tests twice.\n");
      assert.deepEqual(stale.lines, [`We ship${typed}.`, "Ben tests."]);
    });
  }
}

for (const Kind of EDITORS) {
  test(`${Kind.protocol} typing in a block that changed its type is kept as a comment`, async (t) => {
    const server = await serve(t, PLAN);
    const ada = await Kind.open(server, "plan.md");
    await ada.goOffline();
    ada.typeAfter("ship", " today");
    [..."twice"].forEach((key, at) => ada.typeAfter(`tests${"twice".slice(0, at)}`, key));
    server.project.write("plan.md", "We ship.\n\n## Ben tests.\n");
    await server.markdown("plan.md");
    ada.goOnline();
    await becomes(() => server.markdown("plan.md"), "We ship today.\n\n## Ben tests.\n");
    const comments = async () => {
      const { threads } = await server.tool("list_comments", { document: "plan.md" });
      return threads.map(({ messages }) => messages[0].text);
    };
    await becomes(comments, ["I typed this into a block that had been replaced or removed: twice"]);
  });
}

test("no edit is confirmed once a stopping server has saved its document", async (t) => {
  const others = Array.from({ length: 40 }, (_, number) => [`z${number}.md`, "Other.\n"]);
  const server = await serve(t, { ...PLAN, ...Object.fromEntries(others) });
  const append = async (document, markdown) => {
    const { revision } = await server.tool("read_document", { document });
    const edits = [{ op: "append", markdown }];
    return (await server.tool("edit_document", { document, revision, edits })).result;
  };
  await Promise.all(others.map(([name]) => append(name, "More.")));
  const stopped = server.stop();
  let last = "Ben tests.";
  for (let count = 0; (await append("plan.md", `n${count}`).catch(() => {})) === "confirmed"; ) {
    last = `n${count++}`;
  }
  await stopped;
  assert.ok(server.project.read("plan.md").includes(`${last}\n`), last);
});
