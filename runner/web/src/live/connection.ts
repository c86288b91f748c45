// One document's Y.Doc, and how it stands with the server.

import {
  HocuspocusProvider,
  HocuspocusProviderWebsocket,
  WebSocketStatus,
} from "@hocuspocus/provider";
import { computed, signal } from "@preact/signals";
import { Awareness } from "y-protocols/awareness";
import * as Y from "yjs";
import type { Caller, News, SchemaView } from "../protocol";
import { api, token } from "./api";
import { discard, type LeftTyping, Unsent } from "./unsent";

export type SaveState = "saved" | "saving" | "offline";

/**
 * Queues nothing while it is closed, since syncing sends all that anyway. The answers to a queue would
 * be counted as the answer to that, and the typing taken for saved too soon.
 */
class Socket extends HocuspocusProviderWebsocket {
  override send(message: unknown): void {
    if (this.webSocket?.readyState === WebSocket.OPEN) super.send(message);
  }
}

let shared: HocuspocusProviderWebsocket | undefined;

function socket(): HocuspocusProviderWebsocket {
  const url = new URL("sync", location.href).href.replace(/^http/, "ws");
  return (shared ??= new Socket({
    url,
    delay: 300,
    minDelay: 300,
    maxDelay: 2000,
  }));
}

export class Connection {
  readonly doc = new Y.Doc();
  readonly awareness = new Awareness(this.doc);
  readonly fragment: Y.XmlFragment;
  readonly isOnline = signal(false);
  /** Why the file is behind the document. */
  readonly trouble = signal<string | null>(null);
  readonly conflict = signal<string | null>(null);
  /** Why the server has turned this page away for good. */
  readonly refusal = signal<string | null>(null);
  /** Moves whenever one of the document's tasks does. */
  readonly taskNews = signal(0);
  readonly hasUnsent = signal(false);
  /** False if the browser has no room for that. */
  readonly isKept = signal(true);
  /** What this browser has kept for the document, and this page cannot send. */
  readonly stranded = signal<LeftTyping[]>([]);
  /** The page has typing that is not on its way to the server. */
  readonly isAhead = computed(() => this.hasUnsent.value && !this.isOnline.value);
  readonly state = computed((): SaveState => {
    if (!this.isOnline.value) return "offline";
    return this.hasUnsent.value ? "saving" : "saved";
  });
  readonly unsent: Unsent;
  private readonly provider: HocuspocusProvider;
  private readonly listeners = new AbortController();
  private keeping: number | undefined;

  private constructor(
    readonly name: string,
    readonly view: SchemaView,
    caller: Caller,
  ) {
    this.fragment = this.doc.getXmlFragment(view.fragment);
    this.unsent = new Unsent(name, view.identity, this.doc, caller);
    this.provider = new HocuspocusProvider({
      name,
      token,
      document: this.doc,
      awareness: this.awareness,
      websocketProvider: socket(),
      onSynced: ({ state }) => {
        this.isOnline.value = state;
      },
      onStatus: ({ status }) => {
        if (status === WebSocketStatus.Connected) this.trouble.value = null;
        else this.isOnline.value = false;
      },
      onUnsyncedChanges: ({ number }) => {
        if (number > 0 || !this.provider.isSynced) return;
        this.unsent.confirm();
        this.isKept.value = true;
        this.hasUnsent.value = false;
      },
      onAuthenticationFailed: ({ reason }) => {
        this.refusal.value = reason;
        this.isOnline.value = false;
      },
      onStateless: ({ payload }) => this.hear(JSON.parse(payload) as News),
    });
    this.doc.on("update", (update: Uint8Array, origin: unknown) => {
      if (origin !== this.provider) this.noteTyping(update);
    });
    const keepOrWarn = (event: Event): void => {
      if (!this.unsent.keep()) event.preventDefault();
    };
    addEventListener("beforeunload", keepOrWarn, { signal: this.listeners.signal });
    addEventListener("pagehide", keepOrWarn, { signal: this.listeners.signal });
    this.provider.attach();
  }

  /** Waits until it has the document. */
  static async open(name: string, caller: Caller): Promise<Connection> {
    const connection = new Connection(name, await api.tool("get_schema", name), caller);
    await until(() => connection.isOnline.value || connection.refusal.value !== null);
    if (connection.refusal.value !== null) {
      connection.close();
      throw new Error(connection.refusal.value);
    }
    if (!connection.view.read_only) connection.unsent.inherit();
    connection.stranded.value = connection.unsent.stranded();
    return connection;
  }

  discardStranded(typing: LeftTyping): void {
    discard(typing);
    this.stranded.value = this.stranded.value.filter((it) => it !== typing);
  }

  private noteTyping(update: Uint8Array): void {
    this.unsent.add(update);
    this.hasUnsent.value = true;
    this.keeping ??= window.setTimeout(() => {
      this.keeping = undefined;
      this.isKept.value = this.unsent.keep();
    }, 500);
  }

  private hear(news: News): void {
    if (news.type === "task") this.taskNews.value++;
    else if (news.type === "file") this.trouble.value = news.trouble;
    else this.conflict.value = news.message;
  }

  /** Waits until the server has all that was typed, or cannot be reached. */
  settled(): Promise<void> {
    return until(() => this.state.value !== "saving");
  }

  close(): void {
    this.unsent.keep();
    this.listeners.abort();
    this.provider.destroy();
    this.doc.destroy();
  }
}

export function until(holds: () => boolean): Promise<void> {
  return new Promise((resolve) => {
    const stop = computed(holds).subscribe((value) => {
      if (!value) return;
      resolve();
      queueMicrotask(() => stop());
    });
  });
}
