import {
  append,
  button,
  expect,
  panel,
  saveState,
  select,
  swap,
  test,
  text,
  typeAfter,
} from "./support";

test("proposals show in the text, follow typing, and are decided for everyone", async ({
  serve,
}) => {
  const site = await serve({
    "a.md": "One is old.\n\n- a\n- b\n\nKept.\n\nGoes.\n\nKept too.\n\nLast words.\n",
  });
  const [page, reviewer] = [
    await site.visit(),
    await site.visit({ token: await site.server.issueToken("ana", "reviewer") }),
  ];
  await site.asBot("propose", "a.md", swap("old", "new"));
  await site.asBot("propose", "a.md", { ...append("- c"), path: [1] });
  await site.asBot("propose", "a.md", { op: "delete", path: [3] });
  await site.asBot("propose", "a.md", swap("words", "lines"));
  await expect(text(page).locator(".removed")).toHaveText(["old", "Goes.", "words"]);
  await typeAfter(page, "One", " thing");
  await select(page, "words");
  await page.keyboard.type("rites");
  for (const each of [page, reviewer]) {
    await expect(text(each).locator(".removed")).toHaveText(["old", "Goes."]);
    await expect(text(each).locator(".added")).toHaveText(["new", "c"]);
    await expect(panel(each, "Proposals").getByText("Outdated")).toHaveCount(1);
  }
  await expect(button(reviewer, "Accept")).toHaveCount(0);
  for (const [left, name] of ["Accept", "Accept", "Reject"].entries()) {
    await text(page).getByRole("button", { name }).first().click();
    await expect(page.locator(".proposal-bar")).toHaveCount(2 - left);
  }
  await site
    .file("a.md")
    .toBe("One thing is new.\n\n- a\n- b\n- c\n\nKept.\n\nGoes.\n\nKept too.\n\nLast rites.\n");
  await expect(text(reviewer).locator(".added, .removed")).toHaveCount(0);
});

test("a thread stays on its own words, and takes replies until it is resolved", async ({
  serve,
}) => {
  const site = await serve({ "a.md": "Same words. Same words.\n" });
  const [page, reviewer] = [
    await site.visit(),
    await site.visit({ token: await site.server.issueToken("ana", "reviewer") }),
  ];
  await select(reviewer, "Same", { nth: 1 });
  await text(reviewer).press("Control+Alt+m");
  await reviewer.keyboard.type("Why twice?");
  await typeAfter(page, "words.", " Same again.");
  await expect(text(reviewer)).toContainText("Same again.");
  await reviewer.keyboard.press("Enter");
  await page.getByLabel("Reply").fill("For effect.");
  await page.keyboard.press("Enter");
  await expect(reviewer.locator(".message")).toHaveText(["anaWhy twice?", "ownerFor effect."]);
  const { threads } = await site.server.tool("list_comments", { document: "a.md" });
  expect(threads).toMatchObject([
    { range: { start: 24, end: 28 }, messages: [{ origin: "user" }, { origin: "user" }] },
  ]);
  await expect(page.locator(".commented")).toHaveText("Same");
  await button(page, "Resolve").click();
  await expect(panel(reviewer, "Comments")).toContainText("1 resolved");
  await expect(reviewer.locator(".commented")).toHaveCount(0);
});

test("undo goes back through typing and review, and never takes a bot's edit", async ({
  serve,
}) => {
  const site = await serve({ "a.md": "One.\n\nTwo is old.\n" });
  const page = await site.visit();
  const [proposals, comments] = [
    panel(page, "Proposals").getByRole("listitem"),
    page.locator(".message:visible"),
  ];
  await site.asBot("propose", "a.md", swap("old", "new"));
  await site.asBot("propose", "a.md", append("Unwanted."));
  await typeAfter(page, "One.", " First.");
  await expect(proposals).toHaveCount(2);
  await proposals.getByText("Accept").first().click();
  await expect(proposals).toHaveCount(1);
  await proposals.getByText("Reject").click();
  await expect(proposals).toHaveCount(0);
  await select(page, "Two");
  await button(page, "Comment").click();
  await page.keyboard.type("Hm.\n");
  await button(page, "Resolve").click();
  await expect(comments).toHaveCount(0);
  await typeAfter(page, "First.", " Second.");
  await expect(saveState(page)).toHaveText("Saved");
  await site.asBot("edit_document", "a.md", swap("One", "Bot"));

  const states: [string, number, number][] = [
    ["Bot. First. Second.\n\nTwo is new.\n", 0, 0],
    ["Bot. First.\n\nTwo is new.\n", 0, 0],
    ["Bot. First.\n\nTwo is new.\n", 0, 1],
    ["Bot. First.\n\nTwo is new.\n", 0, 0],
    ["Bot. First.\n\nTwo is new.\n", 1, 0],
    ["Bot. First.\n\nTwo is old.\n", 2, 0],
    ["Bot.\n\nTwo is old.\n", 2, 0],
  ];
  for (const [keys, way] of [
    ["Control+z", states],
    ["Control+Shift+z", states.toReversed()],
  ] as const) {
    for (const [file, waiting, open] of way) {
      await site.file("a.md").toBe(file);
      await expect(proposals).toHaveCount(waiting);
      await expect(comments).toHaveCount(open);
      await page.keyboard.press(keys);
    }
    await expect(button(page, keys === "Control+z" ? "Undo" : "Redo")).toBeDisabled();
  }
  await site.file("a.md").toBe(states[0][0]);
});

test("undoing a block of one's own leaves what a bot wrote into it", async ({ serve }) => {
  const site = await serve({ "a.md": "One.\n" });
  const page = await site.visit();
  await typeAfter(page, "One.", "\n## Mine here\n- mine too");
  await site.file("a.md").toContain("mine too");
  await site.asBot("edit_document", "a.md", swap("here", "Bot"), {
    ...append("- by the bot"),
    path: [2],
  });
  await expect(text(page)).toContainText("by the bot");
  while (await button(page, "Undo").isEnabled()) await page.keyboard.press("Control+z");
  await site.file("a.md").toBe("One.\n\n## Bot\n\n- by the bot\n");
});
