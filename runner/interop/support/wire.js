// A bare socket, for sending what no stock client would.

import { once } from "node:events";
import * as encoding from "lib0/encoding";
import WebSocket from "ws";

const SYNC = 0;
const AWARENESS = 1;
const AUTH = 2;
const AUTH_TOKEN = 0;
const SYNC_REQUEST = 0;
export const SYNC_ANSWER = 1;
export const SYNC_UPDATE = 2;

/** Numbers are written as lib0's varUint; strings and bytes with their length before them. */
export function encoded(...fields) {
  return encoding.encode((encoder) => {
    for (const field of fields) {
      if (typeof field === "number") encoding.writeVarUint(encoder, field);
      else if (typeof field === "string") encoding.writeVarString(encoder, field);
      else encoding.writeVarUint8Array(encoder, field);
    }
  });
}

export const WIRES = [
  {
    protocol: "Hocuspocus",
    path: () => "/sync",
    prefix: (name) => [name],
    greetings: (token) => [[AUTH, AUTH_TOKEN, token]],
  },
  {
    protocol: "y-websocket",
    path: (name, token) => `/y/${encodeURIComponent(name)}?token=${token}`,
    prefix: () => [],
    greetings: () => [],
  },
];

/** Opens the socket and asks for the document. Rejects if the server will not upgrade. */
export async function dial(server, wire, name, { token = server.token, origin } = {}) {
  const socket = new WebSocket(`ws://${server.address.host}${wire.path(name, token)}`, { origin });
  server.project.onClose(() => socket.terminate());
  const received = [];
  socket.on("message", (message) => received.push(message));
  // A server that hangs up during a long message resets the connection.
  socket.on("error", () => {});
  await once(socket, "open");

  const send = (...fields) => socket.send(encoded(...wire.prefix(name), ...fields));
  for (const greeting of wire.greetings(token)) send(...greeting);
  send(SYNC, SYNC_REQUEST, encoded(0));
  return {
    socket,
    isClosed: () => socket.readyState === WebSocket.CLOSED,
    hasReceived: (text) => received.some((message) => message.includes(text)),
    sendUpdate: (update, kind = SYNC_UPDATE) => send(SYNC, kind, update),
    sendAwareness: (client, state) => send(AWARENESS, encoded(1, client, 1, JSON.stringify(state))),
  };
}
