// What the page has to say after an action.

import { signal } from "@preact/signals";
import { messageOf } from "../live/api";

export const notice = signal<{ text: string; isError: boolean } | null>(null);

export function say(text: string): void {
  const said = (notice.value = { text, isError: false });
  setTimeout(() => {
    if (notice.value === said) notice.value = null;
  }, 4000);
}

/** Tells the person if the work fails, and gives whether it went well. */
export async function attempt(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch (error) {
    notice.value = { text: messageOf(error), isError: true };
    return false;
  }
}
