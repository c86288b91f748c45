// Fills the database beforehand, so that the measured server pays nothing for it.

import { readFileSync } from "node:fs";
import { SQLite } from "@hocuspocus/extension-sqlite";

const [database, ...names] = process.argv.slice(2);

const sqlite = new SQLite({ database });
await sqlite.onConfigure();
for (const documentName of names) {
  await sqlite.configuration.store({ documentName, state: readFileSync(documentName) });
}
