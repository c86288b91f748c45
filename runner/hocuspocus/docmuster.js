// A Hocuspocus extension that gives docmuster a schema, a revision check and receipts.
//
//   new Server({ extensions: [new Docmuster({ yjs: Y, schema })] })

import { createHash } from "node:crypto";

const VERSION = 1;
/** The ids of the requests that were applied. They are stored, or lost, with their edits. */
const RECEIPTS = "docmuster.receipts";

export class Docmuster {
  extensionName = "docmuster";
  #schemaOf;
  #yjs;

  /**
   * `yjs` is the module that the server itself uses, since two copies of it do not mix.
   * `schema` is a ProseMirror schema spec as JSON, or "builtin" for docmuster's own, or a function
   * that gives one of the two for a document's name.
   */
  constructor({ yjs, schema }) {
    if (!yjs || !schema) throw new TypeError("the docmuster extension needs `yjs` and `schema`");
    this.#yjs = yjs;
    this.#schemaOf = typeof schema === "function" ? schema : () => schema;
  }

  // Nothing may be awaited here: another update could come between the check and the edit.
  onStateless({ connection, document, payload }) {
    const request = parse(payload);
    if (request?.docmuster !== VERSION) return;
    const answer = this.#answer(request, document, connection);
    connection.sendStateless(JSON.stringify({ docmuster: VERSION, ...answer }));
  }

  #answer(request, document, connection) {
    try {
      switch (request.op) {
        case "describe":
          return { schema: this.#schemaOf(document.name) };
        case "read":
          return {
            schema: this.#schemaOf(document.name),
            guard: this.#guardOf(document),
            state: Buffer.from(this.#yjs.encodeStateAsUpdate(document)).toString("base64"),
          };
        case "edit":
          return { result: this.#edit(request, document, connection) };
        default:
          return { error: "the extension does not know this request" };
      }
    } catch {
      // An exception from a hook would end the whole server.
      return { error: "the extension could not carry out the request" };
    }
  }

  #edit({ id, guard, update }, document, connection) {
    if (typeof id !== "string" || typeof update !== "string") throw new TypeError();
    const receipts = document.getMap(RECEIPTS);
    if (receipts.has(id)) return "confirmed";
    if (connection.readOnly) return "refused";
    if (guard !== this.#guardOf(document)) return "stale";
    const bytes = Buffer.from(update, "base64");
    // Yjs cannot roll back, so a damaged update has to fail before any of it is applied.
    this.#yjs.decodeUpdate(bytes);
    const origin = { source: "connection", connection };
    // Both happen in one turn of the event loop, so no store comes between them. They are two
    // transactions, as Yjs takes a local write inside a foreign update for a clash of client ids.
    this.#yjs.applyUpdate(document, bytes, origin);
    document.transact(() => receipts.set(id, true), origin);
    return "confirmed";
  }

  /** A snapshot covers deletions, which leave the state vector as it was. */
  #guardOf(document) {
    const snapshot = this.#yjs.encodeSnapshot(this.#yjs.snapshot(document));
    return createHash("sha256").update(snapshot).digest("hex");
  }
}

function parse(payload) {
  try {
    return JSON.parse(payload);
  } catch {
    return undefined;
  }
}
