import { HocuspocusProvider } from "@hocuspocus/provider";
import {
  append,
  button,
  EXAMPLE,
  example,
  expect,
  giveTask,
  LAUNCH,
  panel,
  PUPPET,
  swap,
  taskOf,
  test,
  text,
  typeAfter,
  WITH_PUPPET,
} from "./support";

test("two people and two bots work on one document", async ({ serve }) => {
  const site = await serve({ "a.md": "One is old.\n\nTwo.\n", ...PUPPET }, [
    "a.md",
    ...WITH_PUPPET,
  ]);
  const [owner, guest] = [
    await site.visit(),
    await site.visit({ token: await site.server.issueToken("ana", "writer") }),
  ];
  await giveTask(owner, "Mori", { objective: "Renew it.", mode: "Edit directly" });
  await giveTask(owner, "Bori", { objective: "Add to it.", mode: "Edit directly" });
  await expect(guest.locator(".roster .face[data-state=thinking]")).toHaveCount(2);
  await Promise.all([
    typeAfter(owner, "old.", " By the owner."),
    typeAfter(guest, "Two.", " By Ana."),
  ]);
  await expect(text(owner).locator(".caret")).toHaveAttribute("data-name", "ana");
  site.answer("mori", 1, { action: "edit", edits: [swap("is", "was")], done: true });
  site.answer("bori", 1, { action: "edit", edits: [append("Three.")], done: true });
  await guest.keyboard.type(" Still typing.", { delay: 20 });
  await site
    .file("a.md")
    .toBe("One was old. By the owner.\n\nTwo. By Ana. Still typing.\n\nThree.\n");
  for (const page of [owner, guest]) {
    await expect(text(page).locator("p")).toHaveText([
      "One was old. By the owner.",
      "Two. By Ana. Still typing.",
      "Three.",
    ]);
    await expect(page.locator(".roster .face[data-state=happy]")).toHaveCount(2);
  }
  await expect(guest.locator(".by-bot")).toHaveCount(0);
  await guest.getByRole("switch").check();
  await expect(guest.getByTitle("Written by Mori")).toHaveText("was");
  await typeAfter(guest, "Th", "xx");
  await expect(guest.getByTitle("Written by Bori")).toHaveText(["Th", "ree."]);
});

test("a cancelled task takes back its edits and spares the typing", async ({ serve }) => {
  const site = await serve({ "a.md": "One.\n", ...PUPPET }, ["a.md", ...WITH_PUPPET]);
  const page = await site.visit();
  site.answer("tobi", 1, {
    action: "edit",
    edits: [append("By Tobi.")],
    message: "Adding a line.",
  });
  await giveTask(page, "Tobi", { objective: "Arrange.", mode: "Edit directly" });
  await expect(taskOf(page, "Tobi")).toContainText("Edited By Tobi.Adding a line.");
  await typeAfter(page, "One.", " Mine.");
  await site.file("a.md").toBe("One. Mine.\n\nBy Tobi.\n");
  await button(page, "Cancel Tobi’s task").click();
  await expect(taskOf(page, "Tobi")).toContainText("Cancelled");
  await site.file("a.md").toBe("One. Mine.\n");
});

test("a bot shows what it has reported, and where", async ({ serve }) => {
  const site = await serve({ "a.md": "A 🙂 first line, and more.\n" });
  const page = await site.visit();
  const profile = { id: "ada", name: "Ada", color: "#123456" };
  const report = (keys: object) =>
    site.server.tool("set_presence", { document: "a.md", profile, activity: "Reading", ...keys });
  const [inRoster, marker] = [page.locator(".roster .face"), page.locator(".bot-caret")];
  const before = () =>
    marker.evaluate((it) => {
      const range = new Range();
      range.setStart(it.closest("p")!, 0);
      range.setEndBefore(it);
      return range.toString();
    });
  const looks = new Set();
  for (const state of [
    "curious",
    "focused",
    "thinking",
    "editing",
    "happy",
    "concerned",
    "surprised",
  ]) {
    await report({ state });
    await expect(inRoster).toHaveAttribute("data-state", state);
    looks.add(await inRoster.innerHTML());
  }
  expect(looks.size).toBe(7);
  await expect(inRoster.locator(".skin")).toHaveCSS("stroke", "rgb(18, 52, 86)");
  await expect(marker).toHaveCount(0);

  await report({ state: "focused", mode: "selection", find: "first line" });
  await expect(page.locator(".bot-selection")).toHaveText("first line");
  expect(await before()).toBe("A 🙂 first line");
  await marker.getByRole("button").hover();
  await expect(marker.locator(".tip")).toBeVisible();
  await expect(marker.locator(".tip span")).toHaveText([
    "Ada is focused",
    "Reading",
    "Selection mode",
  ]);
  await page.mouse.move(0, 0);
  await expect(marker.locator(".eyes")).toHaveCSS("animation-name", "read");
  await page.emulateMedia({ reducedMotion: "reduce" });
  await expect(marker.locator(".eyes")).toHaveCSS("animation-name", "none");

  await report({ state: "curious", mode: "caret", find: "and" });
  await expect(page.locator(".bot-selection")).toHaveCount(0);
  expect(await before()).toBe("A 🙂 first line, and");
  await expect(marker.locator(".tip")).toBeHidden();
  await page.keyboard.press("Tab");
  await expect(marker.locator(".tip")).toBeVisible();
  await expect(marker.locator(".tip")).toContainText("Caret mode");
  await report({ state: "gone" });
  await expect(page.locator(".roster .face, .bot-caret")).toHaveCount(0);
});

test("the example needs no model, and its checklist follows the text", async ({ serve }) => {
  const site = await serve(example("0.2s"), [EXAMPLE]);
  const page = await site.visit();
  const checklist = panel(page, "Checklist");
  await expect(checklist).toContainText("2 of 5");
  await checklist.getByRole("button", { name: /TBD/ }).click();
  expect(await page.evaluate(() => getSelection()?.toString())).toBe("TBD");
  await page.keyboard.type("Sales");
  await expect(checklist).toContainText("3 of 5");
  await page.keyboard.press("Control+z");
  await expect(checklist).toContainText("2 of 5");
  const names = ["Mori", "Nuri", "Bori", "Tobi"];
  for (const name of names) await giveTask(page, name);
  for (const name of names) await expect(taskOf(page, name)).toContainText("Done");
  await expect(checklist).toContainText("4 of 5");
  await expect(panel(page, "Comments")).toContainText("Which day?");
  await panel(page, "Proposals").getByRole("button", { name: "Accept" }).click();
  await site.file(LAUNCH).toContain("Today, results come from a nightly index");
});

test("a finding in the front matter leads there", async ({ serve }) => {
  const requirements = [{ id: "meta", kind: "metadata", schema: { required: ["title"] } }];
  const site = await serve(
    { "a.md": "Text.\n", "b.json": JSON.stringify({ version: 1, requirements }) },
    ["a.md", "--brief", "b.json"],
  );
  const page = await site.visit();
  await button(page, /title/).click();
  await expect(page.getByRole("textbox", { name: "Front matter" })).toBeFocused();
  await page.keyboard.type("title: Here");
  await expect(panel(page, "Checklist")).toContainText("1 of 1");
  await site.file("a.md").toMatch(/^---\ntitle: Here\n---\n+Text.\n$/);
});

test("nonsense in another editor's awareness harms nobody", async ({ serve }) => {
  const site = await serve({ "a.md": "One.\n" });
  const page = await site.visit();
  const url = `${site.server.address.origin.replace("http", "ws")}/sync`;
  const other = new HocuspocusProvider({
    url,
    name: "a.md",
    token: await site.server.issueToken("ana", "reviewer"),
  });
  site.project.onClose(() => other.destroy());
  const ends = [
    { item: { client: 7, clock: -1 } },
    { type: { client: 7, clock: -1 } },
    { tname: "frontMatter" },
    {},
    5,
  ];
  for (const [index, end] of ends.entries()) {
    other.awareness?.setLocalState({
      user: { name: `Ana ${index}`, color: "red; x: y" },
      cursor: { anchor: end, head: end },
    });
    await button(page, `Ana ${index}. In this document`).click();
    await site.asBot("edit_document", "a.md", append(`Bot ${index}.`));
    await typeAfter(page, `Bot ${index}.`, "!");
    await site.file("a.md").toContain(`Bot ${index}.!`);
  }
  expect(site.project.read("a.md").match(/Bot/g)).toHaveLength(ends.length);
});
