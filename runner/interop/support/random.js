// Seeded choices, so that a failure can be repeated.

import { createHash } from "node:crypto";

export function seeded(seed) {
  let draws = 0;
  const below = (bound) =>
    createHash("sha256").update(`${seed}/${draws++}`).digest().readUInt32BE() % bound;
  const chance = (percent) => below(100) < percent;
  return {
    below,
    chance,
    pick: (items) => items[below(items.length)],
    some: (items, percent) => items.filter(() => chance(percent)),
  };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
