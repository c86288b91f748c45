// Who is in a document. Any editor can put anything into awareness, so none of it is trusted.

import { signal, type Signal } from "@preact/signals";
import type { Awareness } from "y-protocols/awareness";
import * as Y from "yjs";
import type { BotPresence } from "../protocol";

export interface Person {
  name: string;
  color: string;
}

export interface Company {
  people: Signal<(Person & { client: number })[]>;
  bots: Signal<BotPresence[]>;
}

const COLORS = ["#2563c9", "#0b7a8c", "#8a6a12", "#4d7c1a", "#a03ba8", "#56657d"] as const;

export function colorFor(name: string): string {
  const seed = Array.from(name).reduce((sum, it) => (sum * 31 + it.charCodeAt(0)) % 65521, 0);
  return COLORS[seed % COLORS.length] ?? COLORS[0];
}

function fields(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

function isColor(value: unknown): value is string {
  return typeof value === "string" && /^#[0-9a-f]{6}$/i.test(value);
}

export function personOf(user: unknown): Person {
  const { name, color } = fields(user);
  const shown = typeof name === "string" && name.trim() ? name.slice(0, 60) : "Someone";
  return { name: shown, color: isColor(color) ? color : colorFor(shown) };
}

function isBot(value: unknown): value is BotPresence {
  const { profile, state, activity, mode, position } = fields(value);
  const { id, name, color } = fields(profile);
  const { path, start, end } = fields(position);
  const isPlace =
    Array.isArray(path) && [start, end, ...(path as unknown[])].every(Number.isInteger);
  const areTexts = [id, name, state, mode, activity ?? ""].every((it) => typeof it === "string");
  return areTexts && isColor(color) && (position === null || isPlace);
}

/** Its anchor and its head, or nothing. They may still point nowhere. */
export function cursorOf(state: unknown): Y.RelativePosition[] {
  const { anchor, head } = fields(fields(state).cursor);
  return anchor && head ? [anchor, head].map(Y.createRelativePositionFromJSON) : [];
}

function setIfOther<T>(target: Signal<T>, value: T): void {
  if (JSON.stringify(target.peek()) !== JSON.stringify(value)) target.value = value;
}

export function watchCompany(awareness: Awareness): Company {
  const company: Company = { people: signal([]), bots: signal([]) };
  const read = (): void => {
    const others = [...awareness.getStates()].filter(([client]) => client !== awareness.clientID);
    const people = others.filter(([, state]) => fields(state).user && !fields(state).bot);
    const bots = others.map(([, state]) => fields(state).bot).filter(isBot);
    setIfOther(
      company.people,
      people.map(([client, state]) => ({ client, ...personOf(state.user) })),
    );
    setIfOther(company.bots, bots);
  };
  awareness.on("change", read);
  read();
  return company;
}
