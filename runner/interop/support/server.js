// `docmuster serve` in a project, and its HTTP interface.

import assert from "node:assert/strict";
import { binary } from "./folder.js";
import { startListener } from "./listener.js";
import { Project } from "./project.js";

export const STATE_DIR = ".state";

/** Serves `paths`, by default all the files, until the test ends. */
export function serve(test, files, paths = Object.keys(files)) {
  return new Server(Project.during(test, files), paths).start();
}

export class Server {
  token = "the-token-of-the-owner";
  #paths;
  #process;

  constructor(project, paths) {
    this.project = project;
    this.#paths = paths;
  }

  get address() {
    return this.#process.address;
  }

  get pid() {
    return this.#process.pid;
  }

  /** A restart keeps the port, so that open clients find the server again. */
  async start() {
    const port = this.#process?.address.port ?? "0";
    const args = ["serve", ...this.#paths, "--port", port, "--state-dir", STATE_DIR];
    const env = { DOCMUSTER_TOKEN: this.token };
    this.#process = await startListener(this.project, binary, args, env);
    return this;
  }

  stop(signal = "SIGTERM") {
    return this.#process.stop(signal);
  }

  post(path, body, { token = this.token, headers } = {}) {
    return fetch(new URL(path, this.address), {
      method: "POST",
      headers: {
        Authorization: `Bearer ${token}`,
        "Content-Type": "application/json",
        Accept: "application/json, text/event-stream",
        ...headers,
      },
      body: JSON.stringify(body),
    });
  }

  /** Calls a tool, which must answer. */
  async tool(name, args, options) {
    return answerOf(await this.post(`/api/tools/${name}`, args, options));
  }

  async markdown(document) {
    return (await this.tool("read_document", { document, source: true })).source;
  }

  async issueToken(name, role) {
    return (await answerOf(await this.post("/api/tokens", { name, role }))).token;
  }

  async withdrawToken(name) {
    const response = await fetch(new URL(`/api/tokens/${name}`, this.address), {
      method: "DELETE",
      headers: { Authorization: `Bearer ${this.token}` },
    });
    assert.ok(response.ok, await response.text());
  }
}

async function answerOf(response) {
  const body = await response.text();
  assert.ok(response.ok, `${response.status}: ${body}`);
  return JSON.parse(body);
}
