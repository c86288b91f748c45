// Waits for conditions, so that no test depends on the machine's speed.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 10_000;

/** Repeats `check` until it stops throwing, and gives its result or its last error. */
export async function eventually(check, patienceMs = PATIENCE_MS) {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await sleep(10);
    }
  }
}

/** Gives the first truthy value of `look`. */
export function until(what, look, patienceMs) {
  return eventually(async () => (await look()) || assert.fail(`waited for ${what}`), patienceMs);
}

export function becomes(look, expected, patienceMs) {
  return eventually(async () => assert.deepEqual(await look(), expected), patienceMs);
}
