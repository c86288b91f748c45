// Times every interface on small, usual and large input, and shows how the time grows.
//
//     DOCMUSTER=$PWD/target/dist/docmuster node runner/interop/bench/survey.js [PATTERN] [--seed N]
//
// It needs Linux and GNU time. `--sizes 0,1` picks among each group's sizes.

import { parseArgs } from "node:util";
import { Project } from "../support/project.js";
import * as documents from "./survey/documents.js";
import * as runs from "./survey/runs.js";
import * as served from "./survey/served.js";
import { Prose } from "./survey/prose.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: "string", default: "1" },
    sizes: { type: "string" },
  },
});
const wanted = new RegExp(positionals[0] ?? "");
const isPicked = (_, index) =>
  values.sizes?.split(",").includes(String(index)) ?? true;

for (const [title, { sizes, unit, cases }] of Object.entries({
  ...documents,
  ...runs,
  ...served,
})) {
  const [rows, picked] = [new Map(), sizes.filter(isPicked)];
  for (const size of picked) {
    const project = new Project({});
    const isWanted = (name) => wanted.test(`${title} ${name}`);
    const record = (name, cost) =>
      rows.set(name, [...(rows.get(name) ?? []), cost]);
    try {
      await cases({
        project,
        size,
        prose: new Prose(Number(values.seed)),
        isWanted,
        record,
      });
    } finally {
      await project.close();
    }
  }
  if (rows.size > 0)
    console.log(
      `\n${title}, at ${picked.join(", ")} ${unit}: ms (CPU ms, MiB)`,
    );
  for (const [name, costs] of rows) {
    const shown = costs.map(({ ms, cpu, mib, fault }) => {
      const more =
        cpu === undefined ? "" : ` (${cpu.toFixed(0)}, ${mib.toFixed(0)})`;
      return (fault ?? `${ms.toFixed(ms < 10 ? 1 : 0)}${more}`).padStart(22);
    });
    const [before, last] = costs.slice(-2).map(({ ms, cpu }) => cpu || ms);
    const growth =
      last && before ? `${(last / before).toFixed(1).padStart(7)}x` : "";
    console.log(name.padEnd(30) + shown.join("") + growth);
    if (costs.some(({ fault }) => fault)) process.exitCode = 1;
  }
}
