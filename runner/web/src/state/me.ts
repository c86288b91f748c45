// The person at this browser, and what the browser remembers for them.

import { computed, effect, signal, type Signal } from "@preact/signals";
import { colorFor, type Person } from "../live/presence";
import type { Caller } from "../protocol";

export function remembered<T>(key: string, first: T): Signal<T> {
  const stored = localStorage.getItem(`docmuster.${key}`);
  const value = signal(stored === null ? first : (JSON.parse(stored) as T));
  let isFirst = true;
  effect(() => {
    const text = JSON.stringify(value.value);
    if (!isFirst) localStorage.setItem(`docmuster.${key}`, text);
    isFirst = false;
  });
  return value;
}

export class Me {
  /** A guest is called what its token says. The owner may choose. */
  readonly chosenName = remembered("name", "");
  readonly person = computed((): Person => {
    const name = (this.isOwner && this.chosenName.value) || this.caller.name;
    return { name, color: colorFor(name) };
  });

  constructor(private readonly caller: Caller) {}

  get isOwner(): boolean {
    return this.caller.role === "owner";
  }

  /** The arguments with which a tool acts in this person's name. */
  claim(): object {
    return this.isOwner ? { profile: { id: this.person.value.name } } : {};
  }
}
