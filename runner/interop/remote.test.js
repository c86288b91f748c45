// One conformance suite for every place that a document can live in.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { BACK_ENDS, LINES, embedded } from "./support/back-ends.js";
import { Missions, append, edit, resultsOf } from "./support/missions.js";

const FINISH = { action: "finish" };
const GIVE_UP = { action: "needs_attention" };
const polish = edit({ op: "replace_text", find: "rough", with: "fine" });

for (const backEnd of BACK_ENDS) {
  describe(backEnd.name, () => {
    const on = async (t, ...missions) => (await Missions.on(t, backEnd)).declare(missions);

    test("missions build on each other, and report as they do on a copy", async (t) => {
      const declared = [
        { steps: [polish, append("Done.")], brief: "done" },
        { scope: "Goal", steps: [append("Soon.")] },
        { bot: "reviewer", steps: [{ action: "comment", find: "fine", message: "Is it?" }] },
        { bot: undefined, objective: undefined, brief: "done" },
      ];
      const missions = await on(t, ...declared);
      const rehearsed = await missions.run(0, { flags: ["--dry-run"] });
      assert.deepEqual(await missions.place.lines(), LINES);
      const entries = await missions.run(0);
      assert.deepEqual(entries, rehearsed);
      assert.match(entries[0].diff, /-A rough plan\.\n\+A fine plan\.\n/);
      assert.equal(entries[2].comments[0].quote, "fine");
      const lines = ["Goal", "A fine plan.", "Soon.", "Risks", "None.", "Done."];
      assert.deepEqual(await missions.place.lines(), lines);
    });

    test("a batch with one invalid edit, and a reviewer's edit, change nothing", async (t) => {
      const half = edit(...append("Done.").edits, { op: "replace_text", find: "absent", with: "" });
      const missions = await on(t, { steps: [half] }, { bot: "reviewer", steps: [polish] });
      const [invalid, refused] = await missions.run(1);
      assert.deepEqual([invalid.reason, refused.reason], ["invalid_edit", "edit_not_allowed"]);
      assert.match(invalid.message, /edit 2: .*absent/);
      assert.deepEqual(await missions.place.lines(), LINES);
    });

    test("a deletion while the bot plans makes its edit stale", async (t) => {
      const plan = [{ ...append("Done."), waits: true }, append("Done."), FINISH];
      const missions = await on(t, { plan, brief: "done" });
      const [entry] = await missions.runAround(0, () => missions.place.erase("rough "));
      assert.deepEqual(resultsOf(entry), ["stale", "confirmed", "verified"]);
      assert.deepEqual(await missions.place.lines(), ["Goal", "A plan.", "Risks", "None.", "Done."]);
    });

    test("typing outside its scope does not", async (t) => {
      const missions = await on(t, { scope: "Goal", plan: [{ ...polish, waits: true }, FINISH] });
      const [entry] = await missions.runAround(0, () => missions.place.append("Mine."));
      assert.deepEqual(resultsOf(entry), ["confirmed", "reported"]);
      assert.deepEqual(await missions.place.lines(), [...LINES.with(1, "A fine plan."), "Mine."]);
    });

    test("a failed mission is undone, sparing what a person did meanwhile", async (t) => {
      const first = edit({ op: "insert", path: [1], markdown: "First." });
      const missions = await on(t, { plan: [polish, first, { ...GIVE_UP, waits: true }] });
      const [entry] = await missions.runAround(1, () => missions.place.append("Mine."));
      assert.equal(entry.reason, "planner_gave_up");
      assert.match(entry.diff, /\+First\./);
      assert.doesNotMatch(entry.diff, /\+Mine/);
      assert.deepEqual(await missions.place.lines(), [...LINES, "Mine."]);
    });

    test("unless it is to be kept", async (t) => {
      const missions = await on(t, { steps: [append("One."), GIVE_UP], on_failure: "keep" });
      await missions.run(1);
      assert.deepEqual(await missions.place.lines(), [...LINES, "One."]);
    });

    test("the same edit twice is stopped", async (t) => {
      const missions = await on(t, { steps: [append("One."), append("One.")] });
      assert.equal((await missions.run(1))[0].reason, "repeated_edit");
      assert.deepEqual(await missions.place.lines(), LINES);
    });

    const isRemote = backEnd !== embedded;
    for (const point of isRemote ? ["sending:2", "answered:2"] : ["applied:2"]) {
      const plan = [append("One."), append("Done."), FINISH];

      test(`killed at ${point}, it is resumed with each edit made once`, async (t) => {
        const missions = await on(t, { plan, brief: "done" });
        await missions.killAt(point);
        assert.match((await missions.docmuster(["run"], 3)).stderr, /resume.*cancel/);
        await missions.docmuster(["resume"], 0);
        assert.deepEqual(await missions.place.lines(), [...LINES, "One.", "Done."]);
        if (isRemote) assert.equal(missions.project.read("calls"), "123");
      });

      test(`killed at ${point}, it is cancelled with nothing left`, async (t) => {
        const missions = await on(t, { plan });
        await missions.killAt(point);
        await missions.docmuster(["cancel"], 0);
        assert.deepEqual(await missions.place.lines(), LINES);
      });
    }

    test("killed while it is undone, it ends as it had", { skip: !isRemote }, async (t) => {
      const cut = edit({ op: "delete", path: [1] });
      const missions = await on(t, { steps: [cut, append("One.")], brief: "done" });
      await missions.killAt("answered:3");
      const { stdout } = await missions.docmuster(["resume", "--format", "json"], 1);
      assert.match(JSON.parse(stdout).missions[0].diff, /\+One\./);
      assert.deepEqual(await missions.place.lines(), LINES);
    });
  });
}
