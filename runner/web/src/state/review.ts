// A document's proposals and threads, and what a person does with them. The server decides all of it.

import { signal } from "@preact/signals";
import type { Editor } from "@tiptap/core";
import type * as Y from "yjs";
import type { History, Reversal } from "../editor/history";
import { aimAt, pin, type Pins, spanOf } from "../editor/places";
import { api } from "../live/api";
import type { Connection } from "../live/connection";
import { Fetched } from "../live/fetched";
import { attempt, say } from "../parts/notice";
import { SHELVES, type ShownProposal, type Thread } from "../protocol";
import type { Me } from "./me";

export class Review {
  readonly proposals: Fetched<ShownProposal[]>;
  readonly threads: Fetched<Thread[]>;
  readonly storedThreads: Y.Map<unknown>;
  readonly activeThread = signal<string | null>(null);
  /** The place of a comment that is being written. */
  readonly draft = signal<{ pins: Pins; quote: string } | null>(null);

  constructor(
    private readonly connection: Connection,
    private readonly editor: Editor,
    private readonly history: History,
    private readonly me: Me,
  ) {
    const { doc, name } = connection;
    const stored = doc.getMap(SHELVES.proposals);
    this.storedThreads = doc.getMap(SHELVES.threads);
    this.proposals = new Fetched([], async () =>
      stored.size > 0 ? (await api.tool("list_proposals", name, { nodes: true })).proposals : [],
    );
    this.threads = new Fetched([], async () =>
      this.storedThreads.size > 0 ? (await api.tool("list_comments", name)).threads : [],
    );
    stored.observe(() => void this.proposals.now());
    for (const map of [this.storedThreads, doc.getMap(SHELVES.messages)])
      map.observe(() => void this.threads.now());
  }

  /** Acts on the text that the person sees, so their typing has to arrive first. */
  private act(action: (actor: object) => Promise<Reversal>): Promise<boolean> {
    const actor = this.me.claim();
    return attempt(
      this.history.inTurn(async () => {
        await this.connection.settled();
        this.history.add(await action(actor));
      }),
    );
  }

  decide(id: string, accept: boolean): Promise<boolean> {
    const { name } = this.connection;
    const decide = async (actor: object, ids: string[]): Promise<Reversal> => {
      for (const proposal of ids) await api.tool("decide", name, { ...actor, proposal, accept });
      say(accept ? "Accepted." : "Rejected.");
      return async () => {
        await this.connection.settled();
        const again: string[] = [];
        for (const proposal of ids.toReversed()) {
          again.unshift(...(await api.tool("reconsider", name, { ...actor, proposal })).proposals);
        }
        say("The proposal is waiting again.");
        return () => decide(actor, again);
      };
    };
    return this.act((actor) => decide(actor, [id]));
  }

  beginComment(): void {
    const { state } = this.editor;
    const { from, to, $from } = state.selection;
    const { find } = aimAt(state.doc, { from, to });
    const span = find ? { from, to: from + find.length } : { from, to };
    this.draft.value = {
      pins: pin(state, span),
      quote: find ?? ($from.depth > 0 ? $from.parent.textContent : ""),
    };
  }

  comment(pins: Pins, message: string): Promise<boolean> {
    const { name } = this.connection;
    let thread: string | undefined;
    const post = async (actor: object): Promise<Reversal> => {
      const span = spanOf(this.editor.state, pins);
      const place = span ? aimAt(this.editor.state.doc, span) : {};
      // Under one request id, a redo gives the thread back its id, which later replies have.
      const answer = await api.tool("comment", name, {
        ...actor,
        ...place,
        message,
        request_id: request,
      });
      if (!answer.id) throw new Error(answer.message);
      this.activeThread.value = thread = answer.id;
      return async () => {
        await api.tool("retract", name, { ...actor, thread, message });
        say("Your comment was taken back.");
        return () => post(actor);
      };
    };
    const request = crypto.getRandomValues(new Uint32Array(3)).join("-");
    return this.act(post);
  }

  reply(thread: string, message: string): Promise<boolean> {
    const post = async (actor: object): Promise<Reversal> => {
      await api.tool("reply", this.connection.name, { ...actor, thread, message });
      return async () => {
        await api.tool("retract", this.connection.name, { ...actor, thread, message });
        say("Your reply was taken back.");
        return () => post(actor);
      };
    };
    return this.act(post);
  }

  resolve(thread: string, resolved: boolean): Promise<boolean> {
    const set = async (actor: object, resolved: boolean): Promise<Reversal> => {
      await api.tool("resolve", this.connection.name, { ...actor, thread, resolved });
      say(resolved ? "Resolved." : "The thread is open again.");
      return () => set(actor, !resolved);
    };
    return this.act((actor) => set(actor, resolved));
  }
}
