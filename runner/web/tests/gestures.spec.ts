// One key press or one double click does one thing, and a result goes with what it was made from.

import type { Locator, Page } from "@playwright/test";
import {
  button,
  expect,
  panel,
  PUPPET,
  saveState,
  select,
  type Site,
  swap,
  test,
  text,
  typeAfter,
  WITH_PUPPET,
} from "./support";

const TWO_FILES = { "a.md": "Keep these words.\n", "b.md": "B.\n" };

const fileButton = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Files" }).getByRole("button", { name });

/** Presses a key, and lets it repeat after what it does has happened. */
async function hold(page: Page, key: string, effect: () => Promise<void>) {
  await page.keyboard.down(key);
  await effect();
  for (let repeat = 0; repeat < 3; repeat++) await page.keyboard.down(key);
  await page.keyboard.up(key);
}

/** The second click comes once the first has had its effect, as it does on a fast machine. */
async function doubleClick(
  target: Locator,
  effect: () => Promise<void>,
  button: "left" | "middle" = "left",
) {
  const { mouse } = target.page();
  await target.hover();
  for (const clickCount of [1, 2]) {
    await mouse.down({ clickCount, button });
    await mouse.up({ clickCount, button });
    if (clickCount === 1) await effect();
  }
}

/** Typing arrives in order, so a stray edit would be in the file before this one. */
async function expectUntouched(site: Site, page: Page) {
  await typeAfter(page, "words.", " End.");
  await site.file("a.md").toBe("Keep these words. End.\n");
}

async function selectAndLeave(site: Site) {
  const page = await site.visit();
  await select(page, "these");
  await fileButton(page, "b.md").click();
  await expect(text(page)).toHaveText("B.");
  return page;
}

test("Enter in the file finder switches the tab, and nothing else", async ({ serve }) => {
  const site = await serve(TWO_FILES);
  const page = await selectAndLeave(site);
  await page.getByLabel("Find a file").fill("a.md");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("textbox", { name: "a.md" })).toBeFocused();
  await expectUntouched(site, page);
});

test("a key that is held does not follow the focus into the document", async ({ serve }) => {
  const site = await serve(TWO_FILES);
  const page = await selectAndLeave(site);
  const focusArrives = () => expect(page.getByRole("textbox", { name: "a.md" })).toBeFocused();
  await fileButton(page, "a.md").focus();
  await hold(page, "Enter", focusArrives);
  await select(page, "these");
  await page.keyboard.press("Control+k");
  await hold(page, "Enter", focusArrives);
  await page.keyboard.press("Control+Alt+m");
  await page.getByLabel("Your comment").fill("Why?");
  await hold(page, "Enter", focusArrives);
  await expectUntouched(site, page);
  await hold(page, "x", async () => {});
  await site.file("a.md").toBe("Keep these words. End.xxxx\n");
});

test("a document that opens late leaves the focus in the field being typed in", async ({
  serve,
}) => {
  const site = await serve(TWO_FILES);
  const page = await site.visit();
  const held = page.waitForRequest("**/get_schema");
  let release = () => {};
  await page.route("**/get_schema", (route) => void (release = () => route.continue()));
  await fileButton(page, "b.md").click();
  await held;
  await page.getByLabel("Find a file").pressSequentially("a.");
  release();
  await expect(text(page)).toHaveText("B.");
  await page.keyboard.type("md");
  await expect(page.getByLabel("Find a file")).toHaveValue("a.md");
});

test("an invitation's link goes when its name or role changes, or it is withdrawn", async ({
  serve,
}) => {
  const site = await serve(TWO_FILES);
  const page = await site.visit();
  await button(page, "Invite someone").click();
  const name = page.getByLabel("Name", { exact: true });
  const link = page.getByRole("dialog").locator("input[readonly]");
  await name.fill("ana");
  for (const change of [
    () => name.fill("ben"),
    () => page.getByRole("combobox", { name: "Role" }).selectOption("reviewer"),
    () => button(page, "Withdraw ben’s link").click(),
  ]) {
    await button(page, "Make a link").click();
    await expect(link).toHaveValue(/token=/);
    await change();
    await expect(link).toHaveCount(0);
  }

  await page.route("**/api/tokens", async (route) => {
    if (route.request().method() === "POST") await name.fill("cleo");
    await route.continue();
  });
  await button(page, "Make a link").click();
  await expect(button(page, "Withdraw ben’s link")).toBeVisible();
  await expect(link).toHaveCount(0);
});

test("the checklist shows no verdict of another brief, or of earlier text", async ({ serve }) => {
  const brief = (id: string) =>
    `[[briefs]]\nid = "${id}"\nrequirements = [{ id = "${id}", kind = "text_occurrences", text = "words", count = 1 }]\n`;
  const manifest = `version = 1\n[[documents]]\nid = "a"\npath = "a.md"\nin_place = true\n`;
  const files = { ...TWO_FILES, "m.toml": manifest + brief("first") + brief("second") };
  const site = await serve(files, ["m.toml"]);
  const page = await site.visit();
  const verdicts = panel(page, "Checklist").getByRole("listitem");
  await expect(verdicts).toHaveText(["First"]);
  await page.route("**/verify", (route) => route.abort());
  await page.getByLabel("Brief to check").selectOption("second");
  await expect(verdicts).toHaveCount(0);
  await page.unroute("**/verify");
  await typeAfter(page, "Keep", " all");
  await expect(verdicts).toHaveText(["Second"]);
  await expect(saveState(page)).toHaveText("Saved");
  await site.server.stop();
  await select(page, "words");
  await page.keyboard.type("x");
  await expect(verdicts).toHaveCount(0);
  await site.server.start();
  await expect(verdicts.getByRole("img")).toHaveAccessibleName("Not met");
});

test("a double click decides one proposal, and single clicks decide one each", async ({
  serve,
}) => {
  const words = ["one", "two", "six", "ten"];
  const site = await serve({ "a.md": words.map((it) => `Is ${it}.\n`).join("\n") });
  const page = await site.visit();
  for (const word of words) await site.asBot("propose", "a.md", swap(word, word.toUpperCase()));
  const cards = panel(page, "Proposals").getByRole("listitem");
  await expect(cards).toHaveCount(4);
  await doubleClick(cards.getByText("Accept").first(), () => expect(cards).toHaveCount(3));
  await doubleClick(cards.getByText("Reject").first(), () => expect(cards).toHaveCount(2));
  for (const left of [1, 0]) {
    await cards.getByText("Accept").first().click({ timeout: 5000 });
    await expect(cards).toHaveCount(left);
  }
  await site.file("a.md").toBe("Is ONE.\n\nIs two.\n\nIs SIX.\n\nIs TEN.\n");
});

test("someone who keeps clicking in one place goes on down the list", async ({ serve }) => {
  const site = await serve({ "a.md": "Is one.\n\nIs two.\n" });
  const page = await site.visit();
  for (const word of ["one", "two"]) await site.asBot("propose", "a.md", swap(word, "new"));
  const cards = panel(page, "Proposals").getByRole("listitem");
  await expect(cards).toHaveCount(2);
  await doubleClick(cards.getByText("Accept").first(), () => expect(cards).toHaveCount(1));
  await page.waitForTimeout(300);
  await page.mouse.down({ clickCount: 3 });
  await page.mouse.up({ clickCount: 3 });
  await site.file("a.md").toBe("Is new.\n\nIs new.\n");
});

test("a double click withdraws one guest, and the keyboard keeps its place", async ({ serve }) => {
  const site = await serve(TWO_FILES);
  for (const name of ["ana", "ben", "cleo", "dev"]) await site.server.issueToken(name, "writer");
  const page = await site.visit();
  await button(page, "Invite someone").click();
  const withdraw = button(page, /^Withdraw/);
  await expect(withdraw).toHaveCount(4);
  await doubleClick(withdraw.nth(1), () => expect(withdraw).toHaveCount(3));
  await withdraw.first().focus();
  await hold(page, "Enter", () => expect(withdraw).toHaveCount(2));
  await page.keyboard.press("Tab");
  await expect(button(page, "Withdraw cleo’s link")).toBeFocused();
  await expect(withdraw).toHaveCount(2);
});

test("a double click resolves one thread", async ({ serve }) => {
  const site = await serve(TWO_FILES);
  for (const find of ["Keep", "these", "words"])
    await site.server.tool("comment", { document: "a.md", find, message: "Hm." });
  const page = await site.visit();
  const resolve = button(page, "Resolve");
  await expect(resolve).toHaveCount(3);
  await doubleClick(resolve.first(), () => expect(resolve).toHaveCount(2));
  await button(page, "Undo").click();
  await expect(resolve).toHaveCount(3);
});

test("a double click or a held key closes one tab", async ({ serve }) => {
  const names = ["a.md", "b.md", "c.md", "d.md", "e.md"];
  const site = await serve(Object.fromEntries(names.map((name) => [name, "Text.\n"])));
  const page = await site.visit();
  for (const name of names) await fileButton(page, name).click();
  const tabs = page.locator(".tabs .name");
  await doubleClick(button(page, "Close a.md"), () => expect(tabs).toHaveCount(4));
  await expect(tabs).toHaveText(names.slice(1));
  await doubleClick(tabs.first(), () => expect(tabs).toHaveCount(3), "middle");
  await expect(tabs).toHaveText(names.slice(2));
  await tabs.last().focus();
  await hold(page, "Delete", () => expect(tabs).toHaveCount(2));
  await expect(tabs).toHaveText(["c.md", "d.md"]);
});

test("a double click starts one task, and undoes two steps", async ({ serve }) => {
  const site = await serve({ ...TWO_FILES, ...PUPPET }, ["a.md", ...WITH_PUPPET]);
  const page = await site.visit();
  const starts: string[] = [];
  page.on("request", (it) => it.url().endsWith("/api/tasks") && starts.push(it.url()));
  await page.getByLabel("Objective").fill("Write.");
  await button(page, "Start").dblclick();
  await expect(button(page, "Cancel Mori’s task")).toBeVisible();
  expect(starts).toHaveLength(1);

  await typeAfter(page, "Keep", " all");
  await select(page, "words");
  await page.keyboard.press("Control+Alt+m");
  await page.keyboard.type("Hm.\n");
  await expect(button(page, "Resolve")).toBeVisible();
  await site.file("a.md").toBe("Keep all these words.\n");
  await button(page, "Undo").dblclick();
  await site.file("a.md").toBe("Keep these words.\n");
});
