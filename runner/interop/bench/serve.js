// Measures `docmuster serve` beside Hocuspocus. Exits 1 if an answer is wrong or a goal is missed.

import { resolve } from "node:path";
import { parseArgs } from "node:util";

const USAGE =
  "usage: node serve.js BINARY [--only docmuster|hocuspocus] [--seconds N] [--load FACTOR]";

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: "string" },
    seconds: { type: "string", default: "14" },
    load: { type: "string", default: "1" },
  },
});
const options = { only: values.only, seconds: Number(values.seconds), load: Number(values.load) };
const namesServer = [undefined, "docmuster", "hocuspocus"].includes(options.only);
if (positionals.length !== 1 || !namesServer || !(options.seconds > 0 && options.load > 0)) {
  console.error(USAGE);
  process.exit(2);
}

// The support modules read this as they load, and they need the packages.
process.env.DOCMUSTER = resolve(positionals[0]);
(await import("./packages.js")).installPackages();
const { compare } = await import("./compare.js");
process.exitCode = (await compare(options)) ? 0 : 1;
