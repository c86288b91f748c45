// Times keystrokes in the file that DOCUMENT names, alone and with everything switched on.

import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, test, text } from "../tests/support";

async function caretAt(page: Page, share: number) {
  await text(page).evaluate(({ editor }, share) => {
    const ends: number[] = [];
    editor.state.doc.forEach(
      (node, at) => node.type.name === "paragraph" && ends.push(at + node.nodeSize - 1),
    );
    editor
      .chain()
      .focus(ends[Math.floor(ends.length * share)])
      .run();
  }, share);
  await page.waitForTimeout(500);
}

const WORDS = " The quick brown fox jumps over the lazy dog.".repeat(4);

/** From each key's event to the end of the frame that shows it. */
async function time(label: string, page: Page) {
  await page.evaluate(() => {
    const times: number[] = (window.times = []);
    document.onkeydown = ({ timeStamp }) =>
      requestAnimationFrame(() => setTimeout(() => times.push(performance.now() - timeStamp)));
  });
  await page.keyboard.type(WORDS, { delay: 80 });
  const times = (await page.evaluate(() => window.times)).sort((a, b) => a - b);
  const at = (share: number) => times[Math.floor((times.length - 1) * share)].toFixed(0);
  console.log(`${label}: median ${at(0.5)} ms, 95th percentile ${at(0.95)} ms, worst ${at(1)} ms`);
}

test("typing", async ({ serve }) => {
  const brief = readFileSync(new URL("../../../briefs/readme.yaml", import.meta.url), "utf8");
  const site = await serve(
    { "a.md": readFileSync(process.env.DOCUMENT ?? "", "utf8"), "b.yaml": brief },
    ["a.md", "--brief", "b.yaml"],
  );
  const began = Date.now();
  const page = await site.visit();
  console.log(`opened in ${Date.now() - began} ms`);
  await caretAt(page, 0.5);
  await time("alone", page);

  const { blocks } = await site.server.tool("read_document", { document: "a.md" });
  const paragraphs = blocks.filter(({ type }) => type === "paragraph");
  for (const { path } of paragraphs.slice(0, 10)) {
    await site.asBot("propose", "a.md", { op: "replace", path, markdown: "Other words." });
    await site.server.tool("comment", { document: "a.md", path, message: "Why?" });
  }
  await site.asBot("edit_document", "a.md", { op: "append", markdown: "By a bot." });
  await page.getByRole("switch").check();
  await expect(page.locator(".proposal-bar")).toHaveCount(10);
  const other = await site.visit();
  await Promise.all([caretAt(other, 0.8), caretAt(page, 0.5)]);
  await Promise.all([
    time("with 10 proposals, 10 threads, the tint and a second typist", page),
    other.keyboard.type(WORDS, { delay: 80 }),
  ]);
});
