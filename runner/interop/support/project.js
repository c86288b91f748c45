// A temporary folder that lasts for one test, with everything that was started in it.

import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export class Project {
  #top = mkdtempSync(join(tmpdir(), "docmuster-interop-"));
  #cleanUps = [];

  // One level down, so that a test has somewhere to put a file that is outside it.
  folder = join(this.#top, "project");

  // A runtime folder of its own keeps its locks apart from the user's.
  env = { ...process.env, XDG_RUNTIME_DIR: this.#top };

  constructor(files) {
    mkdirSync(this.folder);
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  static during(test, files) {
    const project = new Project(files);
    test.after(() => project.close());
    return project;
  }

  path(name) {
    return join(this.folder, name);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
  }

  /** Saves as most editors do, by renaming a new file over the old one. */
  replace(name, content) {
    this.write(`${name}~`, content);
    renameSync(this.path(`${name}~`), this.path(name));
  }

  remove(name) {
    rmSync(this.path(name), { recursive: true });
  }

  /** The latest runs first, so that clients go before their server. */
  onClose(cleanUp) {
    this.#cleanUps.unshift(cleanUp);
  }

  async close() {
    for (const cleanUp of this.#cleanUps) await cleanUp();
    rmSync(this.#top, { recursive: true });
  }
}
