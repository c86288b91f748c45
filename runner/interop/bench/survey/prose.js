// Seeded documents that have a little of everything.

const WORDS =
  `the a of to and in that is for with index search page plan team risk launch note review
  change server save draft owner night report field value limit after before each every café`.split(
    /\s+/,
  );

export class Prose {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  #below(count) {
    this.#state = (this.#state * 48271) % 2147483647;
    return this.#state % count;
  }

  words(count) {
    return Array.from(
      { length: count },
      () => WORDS[this.#below(WORDS.length)],
    ).join(" ");
  }

  /** About a kilobyte. */
  section(number) {
    const words = (count) => this.words(count);
    return `## Part ${number}

Mark${number}x ${words(40)}
${words(20)} **${words(2)}** [${words(2)}](#part-${number}) ${words(25)} TODO.

- [x] ${words(8)}
- [ ] ${words(8)} \`${words(1)}\`

| Name | Value |
|------|-------|
| ${words(2)} | ${words(3)} |

> ${words(25)} [gone](#no-${number})

\`\`\`sh
${words(8)}
\`\`\`
`;
  }

  document(sections, id = 1) {
    const body = Array.from({ length: sections }, (_, number) =>
      this.section(number),
    );
    return `---\nid: ${id}\ntitle: ${this.words(3)}\nafter: ${Math.max(id - 1, 0)}\n---\n\n# Title\n\n${body.join("\n")}`;
  }
}
