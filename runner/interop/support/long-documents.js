// Documents that no agent takes in one answer, and how to read one to its end.

import assert from "node:assert/strict";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join("");

const sentences = (name) => times(8, (n) => `Sentence ${n} of ${name} says "one more thing". `).trim();

export const LONG_DOCUMENTS = {
  "many sections": `---\ntitle: Plan\n---\n\n# Plan\n\n${times(
    200,
    (n) =>
      `## Part ${n}\n\n${sentences(`part ${n}`)}\n\n[link${n}]: /page/${n}\n\n` +
      `### Risks\n\n- ${sentences(`risk ${n}`)}\n- See [link${n}].\n\n`,
  )}The end.\n`,
  "one huge block": `\`\`\`\n${times(3000, (n) => `line ${n}\t"quoted" \\ \u0001\n`)}\`\`\`\n`,
  "one huge word": `${"漢😀".repeat(10_000)}\n`,
  "a huge outline": times(3000, (n) => `## Heading ${n}\n\n`),
  "a huge heading": `# ${"word ".repeat(8000)}end\n\nText.\n`,
  "only front matter": `---\n${times(3000, (n) => `key${n}: value\n`)}---\n`,
};

/** Follows `next` until there is none, and gives each answer. */
export async function followNext(call, first) {
  const answers = [await call(first)];
  while (answers.at(-1).next) {
    assert.match(answers.at(-1).more, /`next`/);
    assert.ok(answers.length < 1000, "the pieces do not end");
    answers.push(await call(answers.at(-1).next));
  }
  assert.equal(answers.at(-1).more, undefined);
  return answers;
}

export const textOf = (pieces) => pieces.map((piece) => piece.markdown ?? piece.part).join("");
