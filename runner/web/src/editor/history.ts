// One person's undo: their typing and their review actions, in the order in which they did them.

import { signal } from "@preact/signals";
import { ySyncPluginKey } from "@tiptap/y-tiptap";
import * as Y from "yjs";
import { Unreachable } from "../live/api";

/** Something done on the server. Running it does the opposite, and gives the opposite of that. */
export type Reversal = () => Promise<Reversal>;

interface Entry {
  reverse: Reversal;
  /** How many steps of typing lie below it. */
  depth: number;
}

/** The origin of typing in the front matter. */
export const FRONT_MATTER_TYPING = Symbol("front matter");

/** Whether anyone else has put something into it that is still there. */
function holdsOthersWork(type: Y.AbstractType<unknown>): boolean {
  for (let item = type._start; item; item = item.right) {
    if (item.deleted) continue;
    if (item.id.client !== type.doc?.clientID) return true;
    if (
      item.content instanceof Y.ContentType &&
      holdsOthersWork(item.content.type as Y.AbstractType<unknown>)
    )
      return true;
  }
  return false;
}

/** A block that a person began stays, with its attributes, once a bot or someone else has written in it. */
function mayDelete(item: Y.Item): boolean {
  if (item.content instanceof Y.ContentType)
    return !holdsOthersWork(item.content.type as Y.AbstractType<unknown>);
  const isFirstValue = item.parentSub !== null && item.left === null;
  const { parent } = item;
  const isOwnBlock = parent instanceof Y.XmlElement && parent._item?.id.client === item.id.client;
  return !(
    isFirstValue &&
    isOwnBlock &&
    item.parentSub !== "checked" &&
    holdsOthersWork(parent as Y.AbstractType<unknown>)
  );
}

export class History {
  readonly typing: Y.UndoManager;
  readonly canUndo = signal(false);
  readonly canRedo = signal(false);
  private done: Entry[] = [];
  private undone: Entry[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  constructor(fragment: Y.XmlFragment, frontMatter: Y.Text) {
    this.typing = new Y.UndoManager([fragment, frontMatter], {
      trackedOrigins: new Set<unknown>([ySyncPluginKey, FRONT_MATTER_TYPING]),
      captureTransaction: (transaction) => transaction.meta.get("addToHistory") !== false,
      deleteFilter: mayDelete,
    });
    this.typing.on("stack-item-added", () => {
      if (!this.typing.undoing && !this.typing.redoing) this.undone = [];
      this.refresh();
    });
  }

  add(reverse: Reversal): void {
    this.typing.stopCapturing();
    this.typing.clear(false, true);
    this.done.push({ reverse, depth: this.typing.undoStack.length });
    this.undone = [];
    this.refresh();
  }

  undo(): Promise<void> {
    return this.inTurn(() => this.step("undo"));
  }

  redo(): Promise<void> {
    return this.inTurn(() => this.step("redo"));
  }

  /** So that an undo that follows an action at once finds it done. */
  inTurn(work: () => Promise<void>): Promise<void> {
    const result = this.turn.then(work).finally(() => this.refresh());
    this.turn = result.catch(() => undefined);
    return result;
  }

  private async step(direction: "undo" | "redo"): Promise<void> {
    const isUndo = direction === "undo";
    const [from, to] = isUndo ? [this.done, this.undone] : [this.undone, this.done];
    const [own, opposite] = isUndo
      ? (["undoStack", "redoStack"] as const)
      : (["redoStack", "undoStack"] as const);
    const entry = from.at(-1);
    // Yjs passes over steps of which nothing is left, and must not pass the review action too.
    const below = this.typing[own].splice(0, entry?.depth ?? 0);
    const typed = this.typing[direction]();
    this.typing[own].unshift(...below);
    if (typed || !entry) return;
    from.pop();
    try {
      to.push({ reverse: await entry.reverse(), depth: this.typing[opposite].length });
    } catch (error) {
      if (error instanceof Unreachable) from.push(entry);
      throw error;
    }
    this.typing.stopCapturing();
  }

  private refresh(): void {
    this.canUndo.value = this.typing.canUndo() || this.done.length > 0;
    this.canRedo.value = this.typing.canRedo() || this.undone.length > 0;
  }
}
