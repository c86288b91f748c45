// Running the binary, and writing what it reads.

import { spawnSync } from "node:child_process";
import { binary } from "../../support/folder.js";

const LIMIT_SECONDS = process.env.LIMIT_SECONDS ?? "120";

/** An exit code other than the expected one is a fault. */
export function run(project, args, exit = 0) {
  const timed = [
    "-f",
    "%U %S %M",
    "-o",
    project.path("../cost"),
    "timeout",
    "-s",
    "KILL",
    LIMIT_SECONDS,
  ];
  const began = performance.now();
  const { status, stderr } = spawnSync(
    "time",
    [...timed, binary, ...args.split(" ")],
    {
      cwd: project.folder,
      env: project.env,
      stdio: ["ignore", "ignore", "pipe"],
      maxBuffer: 2 ** 30,
    },
  );
  const ms = performance.now() - began;
  if (status === 137) return { fault: `over ${LIMIT_SECONDS} s` };
  if (status !== exit) {
    console.error(`${args}: ${stderr.toString().slice(0, 600)}`);
    return { fault: `exit ${status}` };
  }
  const [user, system, kib] = project
    .read("../cost")
    .trim()
    .split("\n")
    .at(-1)
    .split(" ")
    .map(Number);
  return { ms, cpu: (user + system) * 1000, mib: kib / 1024 };
}

/** Gives a function that times a command under a name, after `prepare`, if the name is wanted. */
export function timer({ project, isWanted, record }) {
  return (name, args, exit = 0, prepare = () => {}) => {
    if (!isWanted(name)) return;
    prepare();
    record(
      name,
      run(project, typeof args === "function" ? args() : args, exit),
    );
  };
}

export function output(project, args) {
  const options = {
    cwd: project.folder,
    env: project.env,
    encoding: "utf8",
    maxBuffer: 2 ** 29,
  };
  return spawnSync(binary, args.split(" "), options).stdout;
}

function toml(value) {
  if (Array.isArray(value)) return `[${value.map(toml).join(",\n")}]`;
  return typeof value === "object"
    ? `{ ${pairs(value).join(", ")} }`
    : JSON.stringify(value);
}

const pairs = (table) =>
  Object.entries(table).map(([key, value]) => `${key} = ${toml(value)}`);

export function writeManifest(project, keys) {
  const bots = [{ id: "bot", planner: "script" }];
  project.write(
    "docmuster.toml",
    pairs({ version: 1, bots, ...keys }).join("\n"),
  );
}

export function writeBrief(project, ...requirements) {
  const named = requirements.map((it, index) => ({ id: `r${index}`, ...it }));
  project.write(
    "brief.json",
    JSON.stringify({ version: 1, requirements: named }),
  );
}

export const editing = (id, document, ...edits) => ({
  id,
  document,
  bot: "bot",
  steps: [{ action: "edit", edits }],
});
export const swap = (find, to) => ({ op: "replace_text", find, with: to });
