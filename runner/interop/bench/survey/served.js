// Every tool, over HTTP and over MCP, and every route.

import { agentOnHttp } from "../../support/agents.js";
import { Server } from "../../support/server.js";
import { editing, swap, writeManifest } from "./command.js";

const ROUNDS = 5;
const document = "d";

/** The arguments of each tool, from what the earlier ones answered. */
const CALLS = {
  list_documents: () => ({}),
  get_schema: () => ({}),
  read_document: () => ({}),
  edit_document: ({ key, revision }) => ({
    revision,
    request_id: key,
    edits: [{ op: "append", section: "Part 1", markdown: key }],
  }),
  get_receipt: ({ key }) => ({ request_id: key }),
  read_changes: () => ({}),
  undo: () => ({}),
  inspect: () => ({ find: "Mark1x" }),
  set_presence: () => ({ state: "thinking" }),
  verify: () => ({}),
  comment: () => ({ find: "Mark1x", message: "Why?" }),
  reply: ({ id }) => ({ thread: id, message: "Because." }),
  retract: ({ id }) => ({ thread: id, message: "Because." }),
  resolve: ({ id }) => ({ thread: id }),
  list_comments: () => ({}),
  propose: ({ key, revision }) => ({
    revision,
    edits: [{ op: "append", section: "Part 0", markdown: key }],
  }),
  list_proposals: () => ({ nodes: true }),
  decide: ({ proposal }) => ({ proposal, accept: true }),
  reconsider: ({ proposal }) => ({ proposal }),
  list_authors: () => ({}),
};

export const serving = {
  sizes: [2, 200, 2000],
  unit: `kB, the median of ${ROUNDS}`,
  async cases({ project, size, prose, isWanted, record }) {
    if (!["", ...Object.keys(CALLS)].some(isWanted)) return;
    const times = new Map();
    const time = async (name, work) => {
      const began = performance.now();
      const result = await work();
      times.set(name, [...(times.get(name) ?? []), performance.now() - began]);
      return result;
    };
    project.write("doc.md", prose.document(size));
    const there = swap("Mark0x", "Mark0x too");
    writeManifest(project, {
      documents: [{ id: document, path: "doc.md", in_place: true }],
      briefs: [
        { id: "b", requirements: [{ id: "r", kind: "word_count", min: 1 }] },
      ],
      missions: [editing("m", document, there)],
    });
    const server = await time("start", () => new Server(project, []).start());
    await time("open the document", () =>
      server.tool("get_schema", { document }),
    );
    const agent = await agentOnHttp(server, document);
    const doors = {
      "": (name, args) => server.tool(name, { document, ...args }),
      " by MCP": agent.call,
    };
    const ask = async (method, path, body) => {
      const headers = { Authorization: `Bearer ${server.token}` };
      const response = await fetch(new URL(path, server.address), {
        method,
        headers,
        body: JSON.stringify(body),
      });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      return response.text();
    };
    for (let round = 0; round < ROUNDS; round++) {
      for (const [door, call] of Object.entries(doors)) {
        const state = { key: `Round ${round}${door}` };
        for (const [name, argumentsFor] of Object.entries(CALLS)) {
          const answer = await time(name + door, () =>
            call(name, argumentsFor(state)),
          );
          if (["stale", "invalid", "refused"].includes(answer.result))
            throw new Error(`${name}: ${answer.message}`);
          if (name === "propose") state.proposal = answer.proposals[0];
          Object.assign(state, {
            revision: answer.revision ?? state.revision,
            id: answer.id ?? state.id,
          });
        }
        await server.tool("decide", {
          document,
          proposal: state.proposal,
          accept: false,
        });
      }
      const { id } = await time("a task, to its result", async () => {
        const task = JSON.parse(
          await ask("POST", "/api/tasks", { document, mission: "m" }),
        );
        return ask("GET", `/api/tasks/${task.id}/events`).then(() => task);
      });
      for (const [method, path, body] of [
        ...[
          "/",
          "/health",
          "/api/overview",
          "/api/workspace",
          "/api/tasks",
          "/api/tokens",
        ].map((it) => ["GET", it]),
        ["GET", `/api/tasks/${id}`],
        ["POST", `/api/tasks/${id}/cancel`],
        ["PATCH", "/api/workspace", { tabs: [document] }],
        ["POST", "/api/tokens", { name: "ana", role: "writer" }],
        ["DELETE", "/api/tokens/ana"],
      ]) {
        await time(`${method} ${path.replace(id, "ID")}`, () =>
          ask(method, path, body),
        );
      }
    }
    await time("stop", () => server.stop());
    for (const [name, all] of times)
      record(name, { ms: all.sort((a, b) => a - b)[all.length >> 1] });
  },
};
