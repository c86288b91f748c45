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

for (const [way, keys] of Object.entries({
  deleted: ["Shift+Home", "Backspace", "Backspace"],
  restyled: ["Control+Alt+2"],
})) {
  test(`a bot's words stay its own after a person has ${way} and restored them`, async ({
    serve,
  }) => {
    const site = await serve({ "a.md": "One.\n" });
    const page = await site.visit();
    await typeAfter(page, "One.", "\nMine end");
    await site.file("a.md").toContain("end");
    await site.asBot("edit_document", "a.md", swap("end", "end Robot"));
    await select(page, "Robot", { after: true });
    for (const key of keys) await page.keyboard.press(key);
    await site.file("a.md").not.toContain("\nMine");
    const last = site.project.read("a.md");
    for (let round = 0; round < 2; round++) {
      while (await button(page, "Undo").isEnabled()) await page.keyboard.press("Control+z");
      await site.file("a.md").toBe("One.\n\nRobot\n");
      while (await button(page, "Redo").isEnabled()) await page.keyboard.press("Control+y");
      await site.file("a.md").toBe(last);
    }
  });
}

for (const keys of ["Enter", "Control+Alt+1"]) {
  test(`${keys} is not undone once a bot has changed the text that it moved`, async ({ serve }) => {
    const site = await serve({ "a.md": "Alpha beta. Gamma delta.\n" });
    const page = await site.visit();
    await select(page, "beta.", { after: true });
    await page.keyboard.press(keys);
    await site.file("a.md").not.toBe("Alpha beta. Gamma delta.\n");
    await site.asBot("edit_document", "a.md", swap("delta", "EPSILON"));
    await expect(text(page)).toContainText("EPSILON");
    const before = await text(page).innerText();
    await page.keyboard.press("Control+z");
    await expect(page.locator(".notice")).toContainText("passed over");
    expect(await text(page).innerText()).toBe(before);
  });
}

for (const keys of ["Enter", "Control+Alt+2", "Control+Shift+7"]) {
  test(`a comment, the tint and a colleague's caret stay with their words through ${keys} and its undoing`, async ({
    serve,
  }) => {
    const site = await serve({ "a.md": "First one. Second two. Third old.\n\nNext.\n" });
    const [page, other] = [await site.visit(), await site.visit()];
    await site.asBot("edit_document", "a.md", swap("old", "robotic"));
    await site.server.tool("comment", { document: "a.md", find: "Second", message: "Why?" });
    await other.getByRole("switch").check();
    await select(other, "two", { after: true });
    await select(page, "one.", { after: true });
    for (const [key, isChanged] of [
      [keys, true],
      ["Control+z", false],
    ] as const) {
      await page.keyboard.press(key);
      await expect
        .poll(() => site.project.read("a.md").startsWith("First one. Second"))
        .toBe(!isChanged);
      await expect(text(other).locator("h2, ol, p:nth-of-type(3)")).toHaveCount(Number(isChanged));
      await expect(other.locator(".commented")).toHaveText("Second");
      await expect(other.getByTitle("Written by Mori")).toHaveText("robotic");
      expect(
        (await site.server.tool("list_comments", { document: "a.md" })).threads[0].outdated,
      ).toBe(false);
    }
    await other.keyboard.type("!");
    await site.file("a.md").toBe("First one. Second two!. Third robotic.\n\nNext.\n");
  });
}
