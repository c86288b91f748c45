// People's editors: the stock Hocuspocus and y-websocket providers, behind one interface.

import { HocuspocusProvider, HocuspocusProviderWebsocket } from "@hocuspocus/provider";
import WebSocket from "ws";
import { WebsocketProvider } from "y-websocket";
import * as Y from "yjs";
import { erase, linesOf, typeAfter } from "./typing.js";
import { until } from "./waiting.js";

const RETRY_MS = 50;

class Editor {
  ydoc = new Y.Doc();

  /** How often the server has turned this editor away, or closed its connection. */
  rejections = 0;

  /** Gives the editor once it has the document. */
  static async open(server, name, options) {
    const editor = new this(server, name, options);
    await until(`${name} to be synced`, () => editor.provider.synced);
    return editor;
  }

  get lines() {
    return linesOf(this.ydoc);
  }

  /** The awareness states of everyone else. */
  get others() {
    return [...this.provider.awareness.getStates()]
      .filter(([client]) => client !== this.ydoc.clientID)
      .map(([, state]) => state);
  }

  get namesOfOthers() {
    return this.others.flatMap(({ user }) => user?.name ?? []).sort();
  }

  introduce(name) {
    this.provider.awareness.setLocalStateField("user", { name });
  }

  typeAfter(quote, typed) {
    typeAfter(this.ydoc, quote, typed);
  }

  erase(quote) {
    erase(this.ydoc, quote);
  }

  async goOffline() {
    this.connection.disconnect();
    await until("the editor to be offline", () => !this.provider.synced);
  }

  goOnline() {
    this.connection.connect();
  }

  close() {
    this.provider.destroy();
    this.ydoc.destroy();
  }
}

export function hocuspocusSocket(server) {
  const socket = new HocuspocusProviderWebsocket({
    url: `ws://${server.address.host}/sync`,
    WebSocketPolyfill: WebSocketOfEditor,
    delay: RETRY_MS,
    minDelay: RETRY_MS,
    maxDelay: RETRY_MS,
  });
  server.project.onClose(() => socket.destroy());
  return socket;
}

/** `ws` throws where a browser is silent: when a socket is closed before it has opened. */
class WebSocketOfEditor extends WebSocket {
  constructor(...args) {
    super(...args);
    this.on("error", () => {});
  }
}

export class HocuspocusEditor extends Editor {
  static protocol = "Hocuspocus";

  /** Other options are the provider's own. */
  constructor(server, name, { socket = hocuspocusSocket(server), ...options } = {}) {
    super();
    this.connection = socket;
    this.provider = new HocuspocusProvider({
      name,
      token: server.token,
      document: this.ydoc,
      websocketProvider: socket,
      onAuthenticationFailed: () => this.rejections++,
      onClose: () => this.rejections++,
      ...options,
    });
    this.provider.attach();
    server.project.onClose(() => this.close());
  }

  acknowledged() {
    return until("every change to be acknowledged", () => this.provider.unsyncedChanges === 0);
  }

  /** Ends the connection with no farewell, as a crashed browser does. */
  vanish() {
    this.connection.webSocket.terminate();
    this.connection.disconnect();
  }
}

export class YWebsocketEditor extends Editor {
  static protocol = "y-websocket";

  constructor(server, name, { token = server.token } = {}) {
    super();
    this.provider = new WebsocketProvider(`ws://${server.address.host}/y`, name, this.ydoc, {
      params: { token },
      WebSocketPolyfill: WebSocketOfEditor,
      maxBackoffTime: RETRY_MS,
      // Editors in one process would otherwise sync with each other, past the server.
      disableBc: true,
    });
    this.connection = this.provider;
    this.provider.on("connection-close", () => this.rejections++);
    server.project.onClose(() => this.close());
  }

  /** Ends the connection with no farewell, as a crashed browser does. */
  vanish() {
    this.provider.ws.terminate();
    this.provider.disconnect();
  }
}

export const EDITORS = [HocuspocusEditor, YWebsocketEditor];

export const oneEditorOfEachKind = (server, name, options) =>
  Promise.all(EDITORS.map((Kind) => Kind.open(server, name, options)));
