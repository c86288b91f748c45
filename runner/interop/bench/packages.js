// Installs what the benchmark needs, the first time that it runs.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";

const CLIENTS = join(import.meta.dirname, "..");
export const HOCUSPOCUS = join(import.meta.dirname, "hocuspocus");

export function installPackages() {
  if (parseInt(process.versions.node) < 22) throw new Error("Hocuspocus 4 needs Node 22.");
  installUnless(CLIENTS, "@hocuspocus/provider");
  installUnless(HOCUSPOCUS, "better-sqlite3/build/Release/better_sqlite3.node", compileLocally());
}

function installUnless(folder, installed, env) {
  if (existsSync(join(folder, "node_modules", installed))) return;
  console.error(`Installing packages in ${folder}, which may take a minute.`);
  execFileSync("npm", ["ci", "--no-audit", "--no-fund"], {
    cwd: folder,
    env: { ...process.env, ...env },
    stdio: ["ignore", process.stderr, process.stderr],
  });
}

/** With Node's own headers, SQLite's module needs nothing from outside the registry. */
function compileLocally() {
  const prefix = join(process.execPath, "../..");
  if (!existsSync(join(prefix, "include/node/node.h"))) return {};
  return { npm_config_build_from_source: "true", npm_config_nodedir: prefix };
}
