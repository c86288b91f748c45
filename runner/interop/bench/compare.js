// Runs the servers in turn on each workload, and prints their figures against the goals.

import { CONTENDERS } from "./contenders.js";
import { makeDocuments } from "./documents.js";
import { WARM_UP_SECONDS, measure } from "./measure.js";

const CLIENTS = 200;

// On one document the generator applies every update 200 times, and that bounds the rate.
// On 100, the first rate is that of people who type, and the second nears the generator's most.
const WORKLOADS = [
  { documentCount: 1, updatesPerSecond: 25 },
  { documentCount: 100, updatesPerSecond: 1000 },
  { documentCount: 100, updatesPerSecond: 5000 },
];

const LEAST_SPEED_RATIO = 2;
const MOST_MEMORY_RATIO = 0.5;
const LEAST_SHARE_OF_RATE = 0.95;

const percent = (share) => `${Math.round(100 * share)}%`;

const COLUMNS = {
  "updates/s": ({ rate }) => rate.toFixed(0),
  "updates/CPU s": ({ perCpuSecond }) => perCpuSecond.toFixed(0),
  "peak RSS": ({ peak }) => `${peak.toFixed(1)} MiB`,
  "ack median": ({ medianLatency }) => `${medianLatency.toFixed(1)} ms`,
  "ack 99%": ({ tailLatency }) => `${tailLatency.toFixed(1)} ms`,
  "server CPU": ({ serverLoad }) => percent(serverLoad),
  "generator CPU": ({ generatorLoad }) => percent(generatorLoad),
};

/** Says whether every goal was met. */
export async function compare({ only, seconds, load }) {
  console.log(`${CLIENTS} Hocuspocus providers in one process, with awareness off, on loopback.`);
  console.log(
    `Each server is measured for ${seconds} s, after ${WARM_UP_SECONDS} s of the same load.`,
  );
  console.log("Latency includes the wait for the generator, which also applies every broadcast.");
  console.log("docmuster acknowledges what is durable, and saves Markdown files. Hocuspocus");
  console.log("acknowledges at once, and stores Yjs state up to 10 s later.");
  const verdicts = [];
  for (const { documentCount, updatesPerSecond } of WORKLOADS) {
    const rate = updatesPerSecond * load;
    const documents = makeDocuments(documentCount);
    const kilobytes = (documents[0].markdown.length / 1000).toFixed(1);
    console.log(`\n${documentCount} × ${kilobytes} kB, ${rate} single characters offered a second`);
    printRow("", Object.keys(COLUMNS));

    const results = {};
    for (const name of only ? [only] : Object.keys(CONTENDERS)) {
      results[name] = await measure(CONTENDERS[name], documents, {
        clients: CLIENTS,
        rate,
        seconds,
      });
      const cells = Object.values(COLUMNS).map((cell) => cell(results[name]));
      printRow(name, cells);
      const sustained = results[name].rate >= LEAST_SHARE_OF_RATE * rate;
      if (!sustained) console.log("The rate was not sustained: try a lower --load.");
      verdicts.push(sustained);
    }
    if (!only) verdicts.push(...judge(results));
  }
  return verdicts.every(Boolean);
}

function printRow(label, cells) {
  console.log(label.padEnd(10) + cells.map((cell) => cell.padStart(15)).join(""));
}

function judge({ docmuster, hocuspocus }) {
  const speed = docmuster.perCpuSecond / hocuspocus.perCpuSecond;
  const memory = docmuster.peak / hocuspocus.peak;
  return [
    ["Updates per CPU second", speed, `at least ${LEAST_SPEED_RATIO}`, speed >= LEAST_SPEED_RATIO],
    ["Peak memory", memory, `at most ${MOST_MEMORY_RATIO}`, memory <= MOST_MEMORY_RATIO],
  ].map(([figure, ratio, goal, met]) => {
    console.log(`${figure}: ${ratio.toFixed(2)}× (goal: ${goal}×, ${met ? "met" : "missed"})`);
    return met;
  });
}
