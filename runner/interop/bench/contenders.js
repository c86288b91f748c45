// Starts each server on the same documents.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { startListener } from "../support/listener.js";
import { Server } from "../support/server.js";
import { eventually } from "../support/waiting.js";
import { HOCUSPOCUS } from "./packages.js";

const DATABASE = "documents.sqlite";

const countLetters = (text) => text.match(/[a-z]/gi).length;

export const CONTENDERS = {
  docmuster: {
    start(project, documents) {
      for (const { name, markdown } of documents) project.write(name, markdown);
      const names = documents.map(({ name }) => name);
      return new Server(project, names).start();
    },

    /** Only letters are counted, because Markdown may spell spaces in its own way. */
    checkSaved: (project, { name, markdown }, typed) =>
      eventually(() =>
        assert.equal(countLetters(project.read(name)), countLetters(markdown + typed)),
      ),
  },

  hocuspocus: {
    async start(project, documents) {
      for (const { name, update } of documents) project.write(name, update);
      const seeding = [join(HOCUSPOCUS, "seed.js"), DATABASE, ...documents.map(({ name }) => name)];
      execFileSync(process.execPath, seeding, { cwd: project.folder });

      const token = "the-token-of-the-benchmark";
      const args = [join(HOCUSPOCUS, "server.js"), DATABASE];
      const env = { TOKEN: token, NODE_ENV: "production" };
      return { ...(await startListener(project, process.execPath, args, env)), project, token };
    },
  },
};
