// Meeting notes of about 6 kB, as Markdown and in y-prosemirror's encoding.

import { Schema } from "prosemirror-model";
import { seeded, times } from "../support/random.js";
import { convert } from "../support/run.js";
import { markdownSpec } from "../support/specs.js";
import { encode } from "../support/trees.js";

const WORDS = `the team agreed that we should ship a smaller release before review of each open
question and keep notes on what users asked for during the first week`.split(/\s/);

export function makeDocuments(count) {
  const schema = new Schema(markdownSpec);
  const sources = times(count, (index) => notes(seeded(`notes ${index}`)));
  const trees = convert(sources.map((source) => ({ source, from: "md", to: "json" })));
  return sources.map((markdown, index) => ({
    name: `notes-${index}.md`,
    markdown,
    update: encode(schema, JSON.parse(trees[index])),
  }));
}

function notes(random) {
  const words = (count) => times(count, () => random.pick(WORDS)).join(" ");
  const section = (index) => [
    `## Topic ${index + 1} of ${words(2)}`,
    `So ${words(25)} **${words(2)}** ${words(20)}.`,
    times(4, () => `- Then ${words(9)}`).join("\n"),
    `And ${words(30)} [${words(2)}](other.md) ${words(12)} \`${words(1)}\`.`,
  ];
  return `${["# Notes of the meeting", ...times(8, section).flat()].join("\n\n")}\n`;
}
