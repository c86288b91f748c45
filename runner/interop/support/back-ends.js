// Each place that a document can live in, behind one interface: the manifest's `document`, the
// text of its blocks, and a person who `erase`s words or `append`s a paragraph.

import assert from "node:assert/strict";
import { once } from "node:events";
import { Server as Hocuspocus } from "@hocuspocus/server";
import { getYDoc, setupWSConnection } from "@y/websocket-server/utils";
import { WebSocketServer } from "ws";
import * as Y from "yjs";
import { Docmuster } from "../../hocuspocus/docmuster.js";
import { Server } from "./server.js";
import { element, erase, linesOf, paragraph, rootOf } from "./typing.js";

export const TOKEN = "the-token-of-the-owner";
export const READER_TOKEN = "the-token-of-a-reader";

const NAME = "notes.md";
const MARKDOWN = "# Goal\n\nA rough plan.\n\n# Risks\n\nNone.\n";
export const LINES = ["Goal", "A rough plan.", "Risks", "None."];

const linesIn = (markdown) => markdown.trim().replaceAll("# ", "").split("\n\n");

function heading(text) {
  const node = element("heading", new Y.XmlText(text));
  node.setAttribute("level", 1);
  return node;
}

function onYDoc(ydoc, document) {
  const blocks = LINES.map((line, index) => (index % 2 ? paragraph(line) : heading(line)));
  rootOf(ydoc).insert(0, blocks);
  return {
    ydoc,
    document: { name: NAME, token_env: "TOKEN", ...document },
    lines: () => linesOf(ydoc),
    erase: (quote) => erase(ydoc, quote),
    append: (text) => rootOf(ydoc).push([paragraph(text)]),
  };
}

export function embedded(project) {
  project.write(NAME, MARKDOWN);
  return {
    document: { path: NAME, in_place: true },
    lines: () => linesIn(project.read(NAME)),
    erase: (quote) => project.replace(NAME, project.read(NAME).replace(quote, "")),
    append: (text) => project.replace(NAME, `${project.read(NAME)}\n${text}\n`),
  };
}

export async function ownServer(project) {
  project.write(NAME, MARKDOWN);
  const server = await new Server(project, [NAME]).start();
  async function edit(...edits) {
    const { revision } = await server.tool("read_document", { document: NAME });
    const answer = await server.tool("edit_document", { document: NAME, revision, edits });
    assert.equal(answer.result, "confirmed", answer.message);
  }
  return {
    document: { url: server.address.origin, name: NAME, token_env: "TOKEN" },
    lines: async () => linesIn(await server.markdown(NAME)),
    erase: (find) => edit({ op: "replace_text", find, with: "" }),
    append: (markdown) => edit({ op: "append", markdown }),
  };
}

async function hocuspocus(project, extensions, document) {
  const server = new Hocuspocus({
    address: "127.0.0.1",
    port: 0,
    quiet: true,
    stopOnSignals: false,
    extensions,
    async onAuthenticate({ token, connectionConfig }) {
      if (token === READER_TOKEN) connectionConfig.readOnly = true;
      else if (token !== TOKEN) throw new Error();
    },
  });
  await server.listen();
  // With no database behind the server, this is what keeps the document.
  const keeper = await server.hocuspocus.openDirectConnection(NAME);
  project.onClose(async () => {
    await keeper.disconnect();
    await server.destroy();
  });
  const url = `ws://127.0.0.1:${server.address.port}`;
  return onYDoc(keeper.document, { url, protocol: "hocuspocus", ...document });
}

const STOCK = { schema: "builtin", unguarded: true };

/** The extensions in `before` see each message first. */
export const extendedHocuspocus = (project, { schema = "builtin", before = [] } = {}) =>
  hocuspocus(project, [...before, new Docmuster({ yjs: Y, schema })]);

export const stockHocuspocus = (project) => hocuspocus(project, [], STOCK);

export async function yWebsocket(project) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  server.on("connection", setupWSConnection);
  await once(server, "listening");
  // Its documents belong to the process, not to a server.
  const name = `rooms/${crypto.randomUUID()}`;
  const ydoc = getYDoc(name);
  project.onClose(() => {
    server.clients.forEach((client) => client.terminate());
    server.close();
    ydoc.destroy();
  });
  return onYDoc(ydoc, { url: `ws://127.0.0.1:${server.address().port}`, name, ...STOCK });
}

export const BACK_ENDS = [embedded, ownServer, extendedHocuspocus, stockHocuspocus, yWebsocket];
