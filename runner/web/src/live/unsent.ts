// Typing that the server has not confirmed, kept so that it outlives the page.

import * as Y from "yjs";
import type { Caller } from "../protocol";
import { token } from "./api";

const PREFIX = "docmuster.unsent ";

/** Whose typing it is. Two invitations of one name are two typists. */
interface Typist {
  id: string;
  name: string;
}

interface Entry {
  key: string;
  document: string;
  /** Of the document's history. */
  identity: string;
  /** Pages of earlier versions did not note it. */
  typist?: Typist;
}

/** Typing that cannot be sent from this page, as text. */
export interface LeftTyping extends Entry {
  words: string;
}

/** Tells tokens apart, and is too short to give one away. */
const TOKEN_ID = String(
  Array.from(token).reduce((sum, it) => (Math.imul(sum, 31) + it.charCodeAt(0)) >>> 0, 0),
);

function typistOf({ name, role }: Caller): Typist {
  return { id: role === "owner" ? "owner" : TOKEN_ID, name };
}

/** Each key is the prefix and then, as JSON, a document, its identity, a Yjs client and a typist. */
function entries(): Entry[] {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => {
    const parts = JSON.parse(key.slice(PREFIX.length)) as [string, string, number, Typist?];
    const [document, identity, , typist] = parts;
    return { key, document, identity, typist };
  });
}

export function documentsWithUnsent(caller: Caller): string[] {
  const own = entries().filter((entry) => entry.typist?.id === typistOf(caller).id);
  return own.map((entry) => entry.document);
}

function updateAt(key: string): Uint8Array {
  return Uint8Array.from(atob(localStorage.getItem(key) ?? ""), (it) => it.charCodeAt(0));
}

/** What was typed and not deleted again, with a line for each new block. */
function withWords(entry: Entry): LeftTyping {
  const { structs, ds: deleted } = Y.decodeUpdate(updateAt(entry.key));
  let words = "";
  for (const item of structs.filter((it) => it instanceof Y.Item)) {
    const { content, id } = item;
    const isKept = (_: unknown, offset: number): boolean =>
      !Y.isDeleted(deleted, Y.createID(id.client, id.clock + offset));
    if (content instanceof Y.ContentString) words += content.str.split("").filter(isKept).join("");
    else if (content instanceof Y.ContentType && !words.endsWith("\n")) words += "\n";
  }
  return { ...entry, words: words.trim() };
}

/** For a guest who is no longer let in. */
export function leftWithThisToken(): LeftTyping[] {
  const own = entries().filter((entry) => entry.typist?.id === TOKEN_ID);
  return own.map(withWords).filter((typing) => typing.words);
}

export function discard({ key }: Entry): void {
  localStorage.removeItem(key);
}

export class Unsent {
  private updates: Uint8Array[] = [];
  /** What earlier pages left, which is forgotten once it is confirmed. */
  private inherited: string[] = [];
  private readonly typist: Typist;
  private readonly key: string;

  constructor(
    private readonly name: string,
    private readonly identity: string,
    private readonly doc: Y.Doc,
    caller: Caller,
  ) {
    this.typist = typistOf(caller);
    this.key = PREFIX + JSON.stringify([name, identity, doc.clientID, this.typist]);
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

  private entries(): Entry[] {
    return entries().filter((entry) => entry.document === this.name);
  }

  /** Whether it is this person's typing, rather than that of someone else who used the browser. */
  isOwn(entry: Entry): boolean {
    return entry.typist?.id === this.typist.id;
  }

  private canSend(entry: Entry): boolean {
    return this.isOwn(entry) && entry.identity === this.identity;
  }

  inherit(): void {
    const sendable = this.entries().filter((entry) => this.canSend(entry));
    this.inherited = sendable.map((entry) => entry.key);
    for (const key of this.inherited) Y.applyUpdate(this.doc, updateAt(key));
  }

  /** Someone else's typing, and that of another history, which builds on what this one lacks. */
  stranded(): LeftTyping[] {
    const stranded = this.entries()
      .filter((entry) => !this.canSend(entry))
      .map(withWords);
    // Someone else's deletion may yet be sent by them.
    for (const typing of stranded) if (!typing.words && this.isOwn(typing)) discard(typing);
    return stranded.filter((typing) => typing.words);
  }

  confirm(): void {
    for (const key of [this.key, ...this.inherited]) localStorage.removeItem(key);
    this.updates = [];
    this.inherited = [];
  }
}
