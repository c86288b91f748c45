// Public documents, from the folder that DOCMUSTER_CORPUS names.

import { globSync, readFileSync } from "node:fs";
import { expect, saveState, test, text } from "./support";

const folder = process.env.DOCMUSTER_CORPUS;
const EACH = Number(process.env.DOCMUSTER_CORPUS_EACH ?? 6);
const TRAITS = {
  html: /<(?:table|details|img|br)\b/g,
  tables: /^\|.*\|$/gm,
  footnotes: /\[\^/g,
  "front matter": /(?<=^---\n(?:.+\n)*)\w+: /g,
  length: /\n/g,
};

for (const [trait, pattern] of Object.entries(TRAITS)) {
  test(`opening real documents with much ${trait} changes nothing`, async ({ serve }) => {
    test.skip(!folder, "needs DOCMUSTER_CORPUS");
    test.setTimeout(30_000 * EACH);
    const all = globSync(`${folder}/**/*.md`)
      .sort()
      .map((path) => readFileSync(path, "utf8"));
    const ranked = all
      .map((source) => ({ source, count: source.match(pattern)?.length ?? 0 }))
      .sort((a, b) => b.count - a.count);
    const files = Object.fromEntries(
      ranked.slice(0, EACH).map(({ source }, index) => [`doc-${index}.md`, source]),
    );
    const site = await serve(files);
    const page = await site.visit();
    for (const name of Object.keys(files)) {
      await page.getByLabel("Find a file").fill(name);
      await page.keyboard.press("Enter");
      await expect(text(page)).toHaveAttribute("aria-label", name);
      await expect(text(page)).toHaveAttribute("contenteditable", "true");
      for (const key of ["Control+End", "ArrowUp", "Control+a"]) await page.keyboard.press(key);
      await expect(saveState(page)).toHaveText("Saved");
      const { spans } = await site.server.tool("list_authors", { document: name });
      expect(spans.filter(({ origin }) => origin !== "system")).toEqual([]);
      expect((await site.server.tool("read_document", { document: name })).revision).toBe(0);
    }
    await site.server.stop();
    for (const [name, source] of Object.entries(files))
      expect(site.project.read(name) === source, name).toBe(true);
  });
}
