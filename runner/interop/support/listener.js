// A child process that prints the address on which it listens.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

export async function startListener(project, command, args, env) {
  const child = spawn(command, args, {
    cwd: project.folder,
    env: { ...project.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let diagnostics = "";
  child.stderr.on("data", (chunk) => (diagnostics += chunk));
  const ended = once(child, "close");
  const stop = async (signal) => {
    child.kill(signal);
    await ended;
  };
  project.onClose(() => stop("SIGKILL"));

  const [line] = await Promise.race([
    once(createInterface(child.stdout), "line"),
    ended.then(([status]) => Promise.reject(new Error(`exit ${status}: ${diagnostics}`))),
  ]);
  return { address: new URL(line), pid: child.pid, stop };
}
