// A temporary folder in which the binary runs.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const home = fileURLToPath(new URL("..", import.meta.url));
export const binary = resolve(home, process.env.DOCMUSTER ?? "../../target/debug/docmuster");

export const fixture = (name) => readFileSync(join(home, "fixtures", name), "utf8");

/** Gives `work` an empty folder, and removes it afterwards. */
export function inFolder(work) {
  const cwd = mkdtempSync(join(tmpdir(), "docmuster-interop-"));
  try {
    return work({
      read: (name) => readFileSync(join(cwd, name)),
      write: (name, content) => writeFileSync(join(cwd, name), bytes(content)),
      docmuster(...args) {
        const result = spawnSync(binary, args, { cwd, encoding: "utf8", maxBuffer: 2 ** 26 });
        if (result.error) throw result.error;
        return result;
      },
    });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function bytes(content) {
  return typeof content === "string" || content instanceof Uint8Array
    ? content
    : JSON.stringify(content);
}
