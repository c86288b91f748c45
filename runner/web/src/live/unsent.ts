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

function updateAt(key: string): Uint8Array {
  return Uint8Array.from(atob(localStorage.getItem(key) ?? ""), (it) => it.charCodeAt(0));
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

  private keys(isOwnHistory: boolean): string[] {
    const found = entries().filter(
      (it) => it.name === this.name && (it.identity === this.identity) === isOwnHistory,
    );
    return found.map((it) => it.key);
  }

  inherit(): void {
    this.inherited = this.keys(true);
    for (const key of this.inherited) Y.applyUpdate(this.doc, updateAt(key));
  }

  /** The text of another history's typing, which builds on what this one lacks. */
  stranded(): string {
    const items = this.keys(false).flatMap((key) => Y.decodeUpdate(updateAt(key)).structs);
    const contents = items.map((item) => (item instanceof Y.Item ? item.content : undefined));
    return contents
      .map((it) =>
        it instanceof Y.ContentString ? it.str : it instanceof Y.ContentType ? " " : "",
      )
      .join("")
      .trim();
  }

  discardStranded(): void {
    for (const key of this.keys(false)) localStorage.removeItem(key);
  }

  confirm(): void {
    for (const key of [this.key, ...this.inherited]) localStorage.removeItem(key);
    this.updates = [];
    this.inherited = [];
  }
}
