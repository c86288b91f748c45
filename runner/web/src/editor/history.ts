// One person's undo: their typing and their review actions, in the order in which they did them.

import { signal } from "@preact/signals";
import { ySyncPluginKey } from "@tiptap/y-tiptap";
import * as Y from "yjs";
import { Unreachable } from "../live/api";
import { Authorship } from "./authorship";

/** Something done on the server. Running it does the opposite, and gives the opposite of that. */
export type Reversal = () => Promise<Reversal>;

interface Entry {
  reverse: Reversal;
  /** How many steps of typing lie below it. */
  depth: number;
}

/** The origin of typing in the front matter. */
export const FRONT_MATTER_TYPING = Symbol("front matter");

export class History {
  readonly typing: Y.UndoManager;
  readonly canUndo = signal(false);
  readonly canRedo = signal(false);
  private done: Entry[] = [];
  private undone: Entry[] = [];
  private turn: Promise<unknown> = Promise.resolve();

  private readonly authorship: Authorship;

  constructor(doc: Y.Doc, fragment: Y.XmlFragment, frontMatter: Y.Text) {
    this.authorship = new Authorship(doc);
    this.typing = new Y.UndoManager([fragment, frontMatter], {
      trackedOrigins: new Set<unknown>([ySyncPluginKey, FRONT_MATTER_TYPING]),
      captureTransaction: (transaction) => transaction.meta.get("addToHistory") !== false,
      deleteFilter: this.authorship.mayDelete,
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
    while (this.typing[own].length > (entry?.depth ?? 0))
      if (this.stepThroughTyping(direction, own)) return;
    if (!entry) return;
    from.pop();
    try {
      to.push({ reverse: await entry.reverse(), depth: this.typing[opposite].length });
    } catch (error) {
      if (error instanceof Unreachable) from.push(entry);
      throw error;
    }
    this.typing.stopCapturing();
  }

  /** Takes exactly one step, where Yjs would go on until one has an effect. Gives whether it had. */
  private stepThroughTyping(direction: "undo" | "redo", stack: "undoStack" | "redoStack"): boolean {
    const below = this.typing[stack];
    const step = below.pop();
    if (!step) return false;
    this.typing.stopCapturing();
    if (!this.authorship.prepare(step))
      throw new Error(
        "That step was passed over, because someone else has changed its text since.",
      );
    this.typing[stack] = [step];
    try {
      return this.typing[direction]() !== null;
    } finally {
      this.typing[stack] = below;
      this.authorship.noteRestored(step);
    }
  }

  private refresh(): void {
    this.canUndo.value = this.typing.canUndo() || this.done.length > 0;
    this.canRedo.value = this.typing.canRedo() || this.undone.length > 0;
  }
}
