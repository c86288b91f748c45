// Runs missions on a back end, while this process goes on serving it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { TOKEN } from "./back-ends.js";
import { binary } from "./folder.js";
import { Project } from "./project.js";
import { manifestText } from "./run.js";
import { until } from "./waiting.js";

export const edit = (...edits) => ({ action: "edit", edits });
export const append = (markdown) => edit({ op: "append", markdown });

/** Gives the decisions in plan.json in turn, and waits for `go` before the one that is marked. */
const BOT = `
  const fs = require("node:fs");
  const { step } = JSON.parse(fs.readFileSync(0));
  const { waits, ...decision } = JSON.parse(fs.readFileSync("plan.json"))[step - 1];
  fs.appendFileSync("calls", String(step));
  if (waits) fs.writeFileSync("waiting", "");
  const answer = () =>
    waits && !fs.existsSync("go") && fs.existsSync("plan.json")
      ? setTimeout(answer, 10)
      : console.log(JSON.stringify(decision));
  answer();
`;

const ONCE = { id: "once", kind: "text_occurrences", text: "Done.", count: 1 };

export class Missions {
  static async on(test, backEnd, options) {
    const missions = new Missions();
    missions.project = Project.during(test, {});
    missions.place = await backEnd(missions.project, options);
    return missions;
  }

  /** A mission with a `plan` is the command bot's, and any other the script's. */
  declare(missions, document) {
    const declared = missions.map(({ plan, ...mission }, index) => {
      if (plan) this.project.write("plan.json", JSON.stringify(plan));
      const bot = plan ? "command" : "script";
      return { id: `m${index}`, document: "doc", bot, objective: "Do it.", ...mission };
    });
    const manifest = manifestText({
      profiles: [{ id: "reviewer", role: "reviewer" }],
      bots: [
        { id: "script", planner: "script" },
        { id: "reviewer", planner: "script" },
        { id: "command", planner: "command", command: [process.execPath, "-e", BOT] },
      ],
      documents: [{ id: "doc", ...this.place.document, ...document }],
      briefs: [{ id: "done", requirements: [ONCE] }],
      missions: declared,
    });
    this.project.write("docmuster.toml", manifest);
    return this;
  }

  /** `exit` is a status, or the signal that ends it. */
  async docmuster(args, exit, env) {
    const options = { cwd: this.project.folder, env: { ...this.project.env, TOKEN, ...env } };
    const { error, stdout, stderr } = await new Promise((resolve) =>
      execFile(binary, args, options, (error, stdout, stderr) => resolve({ error, stdout, stderr })),
    );
    assert.equal(error?.signal ?? error?.code ?? 0, exit, stdout + stderr);
    return { stdout, stderr };
  }

  /** Gives the report's entries. */
  async run(exit, { flags = [], env } = {}) {
    const { stdout } = await this.docmuster(["run", "--format", "json", ...flags], exit, env);
    return JSON.parse(stdout).missions;
  }

  /** Calls `meanwhile` while the command bot waits. */
  async runAround(exit, meanwhile) {
    const person = async () => {
      await until("the bot to wait", () => existsSync(this.project.path("waiting")));
      await meanwhile();
      this.project.write("go", "");
    };
    return (await Promise.all([this.run(exit), person()]))[0];
  }

  killAt(point) {
    return this.docmuster(["run"], "SIGKILL", { DOCMUSTER_FAIL_POINT: point });
  }
}

export const resultsOf = ({ steps }) => steps.map(({ result }) => result);
