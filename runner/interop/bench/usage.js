// What a process has used, with all its threads, as Linux counts it.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const TICKS_PER_SECOND = Number(execFileSync("getconf", ["CLK_TCK"], { encoding: "utf8" }));

export function cpuSeconds(pid) {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fieldsAfterName = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const [user, system] = fieldsAfterName.slice(11, 13).map(Number);
  return (user + system) / TICKS_PER_SECOND;
}

export function peakMebibytes(pid) {
  return readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+) kB/)[1] / 1024;
}
