// Typing that the server has not confirmed, kept so that it outlives the page.

import * as Y from "yjs";

const PREFIX = "docmuster.unsent ";

/** Each key is the prefix and then, as JSON, a document's name, its identity and a Yjs client. */
function entries(): { key: string; name: string; identity: string }[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => {
    const [name, identity] = JSON.parse(key.slice(PREFIX.length)) as [string, string];
    return { key, name, identity };
  });
}

export function documentsWithUnsent(): string[] {
  return entries().map((entry) => entry.name);
}

export class Unsent {
  private updates: Uint8Array[] = [];
  /** What earlier pages left, which is forgotten once it is confirmed. */
  private inherited: string[] = [];
  private readonly key: string;

  constructor(
    private readonly name: string,
    private readonly identity: string,
    private readonly doc: Y.Doc,
  ) {
    this.key = PREFIX + JSON.stringify([name, identity, doc.clientID]);
  }

  get isEmpty(): boolean {
    return this.updates.length === 0;
  }

  add(update: Uint8Array): void {
    this.updates.push(update);
  }

  /** False if the browser has no room for it. */
  keep(): boolean {
    if (this.isEmpty) return true;
    const merged = Y.mergeUpdates(this.updates);
    this.updates = [merged];
    try {
      localStorage.setItem(
        this.key,
        btoa(Array.from(merged, (it) => String.fromCharCode(it)).join("")),
      );
      return true;
    } catch {
      return false;
    }
  }

  /** Another history's typing is left alone, since it builds on text that this one lacks. */
  inherit(): void {
    const own = entries().filter((it) => it.name === this.name && it.identity === this.identity);
    for (const { key } of own) {
      const bytes = atob(localStorage.getItem(key) ?? "");
      Y.applyUpdate(
        this.doc,
        Uint8Array.from(bytes, (it) => it.charCodeAt(0)),
      );
    }
    this.inherited = own.map((it) => it.key);
  }

  confirm(): void {
    for (const key of [this.key, ...this.inherited]) localStorage.removeItem(key);
    this.updates = [];
    this.inherited = [];
  }
}
