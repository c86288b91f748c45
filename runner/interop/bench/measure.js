// Puts one server under a steady load, checks its answers and gives its figures.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { HocuspocusEditor } from "../support/editors.js";
import { Project } from "../support/project.js";
import { seeded } from "../support/random.js";
import { load } from "../support/trees.js";
import { linesOf } from "../support/typing.js";
import { becomes } from "../support/waiting.js";
import { Typist } from "./typist.js";
import { cpuSeconds, peakMebibytes } from "./usage.js";

/** Not measured, so that V8 has compiled Hocuspocus's hot paths. */
export const WARM_UP_SECONDS = 6;

const JOINING_AT_ONCE = 20;

export async function measure(contender, documents, { clients, rate, seconds }) {
  const project = new Project({});
  try {
    const server = await contender.start(project, documents);
    const typists = await join(server, documents, clients);
    await typeSteadily(typists, rate, WARM_UP_SECONDS);

    const before = sample(server);
    const updates = await typeSteadily(typists, rate, seconds);
    await Promise.all(typists.map(({ editor }) => editor.acknowledged()));
    const after = sample(server);
    const peak = peakMebibytes(server.pid);

    for (const document of documents) {
      const own = typists.filter(({ name }) => name === document.name);
      const typed = own.map((typist) => typist.typed).join("");
      await checkConverged(server, document, own, typed);
      await contender.checkSaved?.(project, document, typed);
    }
    return { ...figures(typists, updates, before, after), peak };
  } finally {
    await project.close();
  }
}

async function join(server, documents, clients) {
  const typists = [];
  while (typists.length < clients) {
    const joining = [];
    for (let n = typists.length; n < clients && joining.length < JOINING_AT_ONCE; n++) {
      joining.push(Typist.join(server, documents[n % documents.length].name, seeded(`caret ${n}`)));
    }
    typists.push(...(await Promise.all(joining)));
  }
  return typists;
}

/** Keeps to the clock, never waiting for the server, so that a slow one shows as latency. */
async function typeSteadily(typists, rate, seconds) {
  const start = performance.now();
  const keystrokes = Math.round(rate * seconds);
  for (let count = 0; count < keystrokes; count++) {
    const wait = start + (1000 * count) / rate - performance.now();
    if (wait > 0) await sleep(wait);
    typists[count % typists.length].type();
  }
  return keystrokes;
}

function sample(server) {
  return { at: performance.now(), server: cpuSeconds(server.pid), generator: cpuSeconds("self") };
}

async function checkConverged(server, { name, update }, typists, typed) {
  const { lines } = await HocuspocusEditor.open(server, name, { awareness: null });
  assert.equal(lines.join("").length, linesOf(load(update)).join("").length + typed.length);
  for (const typist of typists) {
    await becomes(() => typist.editor.lines, lines);
    assert.equal(typist.acknowledgements.length, typist.typed.length);
    assert.equal(typist.editor.rejections, 0, "a client lost its connection");
  }
}

function figures(typists, updates, before, after) {
  const seconds = (after.at - before.at) / 1000;
  const latencies = typists
    .flatMap(({ acknowledgements }) => acknowledgements)
    .filter(({ typedAt }) => typedAt >= before.at)
    .map(({ latency }) => latency)
    .sort((a, b) => a - b);
  const percentile = (share) => latencies[Math.floor(share * (latencies.length - 1))];
  return {
    rate: updates / seconds,
    perCpuSecond: updates / (after.server - before.server),
    serverLoad: (after.server - before.server) / seconds,
    generatorLoad: (after.generator - before.generator) / seconds,
    medianLatency: percentile(0.5),
    tailLatency: percentile(0.99),
  };
}
