// The two schema specs that documents are tested with.

import { fixture, inFolder } from "./folder.js";
import { run } from "./run.js";

const SAVE_REQUEST = `
  const fs = require("node:fs");
  fs.writeFileSync("request.json", fs.readFileSync(0));
  console.log(JSON.stringify({ action: "finish" }));
`;

/** As the binary tells it to a command bot, because a copy could drift. */
export const markdownSpec = inFolder((folder) => {
  run(folder, {
    bots: [{ id: "bot", planner: "command", command: [process.execPath, "-e", SAVE_REQUEST] }],
    documents: [{ id: "note", text: "Hello." }],
    missions: [{ id: "ask", document: "note", bot: "bot", objective: "Save the request." }],
  });
  return JSON.parse(folder.read("request.json")).schema;
});

export const storySpec = JSON.parse(fixture("story.schema.json"));
