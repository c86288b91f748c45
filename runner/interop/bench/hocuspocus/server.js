// Hocuspocus as its manual sets it up: default settings, a token check and the SQLite extension.

import { SQLite } from "@hocuspocus/extension-sqlite";
import { Server } from "@hocuspocus/server";

const [database] = process.argv.slice(2);
const address = "127.0.0.1";

const server = new Server({
  address,
  port: 0,
  quiet: true,
  extensions: [new SQLite({ database })],
  async onAuthenticate({ token }) {
    if (token !== process.env.TOKEN) throw new Error("wrong token");
  },
});
await server.listen();
console.log(`http://${address}:${server.address.port}/`);
