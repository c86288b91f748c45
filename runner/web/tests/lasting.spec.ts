// Restarts, time offline, and other programs' changes.

import {
  append,
  button,
  expect,
  giveTask,
  PUPPET,
  saveState,
  taskOf,
  test,
  text,
  typeAfter,
  WITH_PUPPET,
} from "./support";

test("typing done offline arrives after a kill, once, and tabs come back in their order", async ({
  serve,
}) => {
  const site = await serve({ "a.md": "A.\n", "b.md": "B.\n", "c.md": "C.\n", "d.md": "D.\n" });
  const page = await site.visit();
  const [files, tabs] = ["Files", "Open documents"].map((name) =>
    page.getByRole("navigation", { name }),
  );
  for (const name of ["d.md", "c.md", "b.md"]) await files.getByRole("button", { name }).click();
  await button(page, "Close d.md").click();
  await tabs.getByText("b.md").press("Shift+ArrowLeft");
  await typeAfter(page, "B.", " Before.");
  await expect(saveState(page)).toHaveText("Saved");
  await site.server.stop("SIGKILL");
  await expect(saveState(page)).toContainText("Offline");
  await page.keyboard.type(" Offline.");
  await site.server.start();
  await expect(saveState(page)).toHaveText("Saved");
  await site.file("b.md").toBe("B. Before. Offline.\n");
  const other = await site.visit();
  await expect(other.locator(".tabs .name")).toHaveText(["a.md", "b.md", "c.md"]);
  await expect(text(other)).toHaveText(/^B. Before. Offline.$/);
});

test("typing done offline outlives its page", async ({ serve }) => {
  const site = await serve({ "a.md": "A.\n" });
  const page = await site.visit();
  await site.server.stop();
  await typeAfter(page, "A.", " Offline.");
  await page.goto("about:blank");
  await site.server.start();
  await site.enter(page);
  await site.file("a.md").toBe("A. Offline.\n");
  await expect.poll(() => page.evaluate(() => Object.keys(localStorage))).toEqual([]);
});

test("a server that has lost its state doubles no text, and leaves unsent typing to be copied", async ({
  serve,
}) => {
  const site = await serve({ "a.md": "A.\n" });
  const [typist, reader] = [await site.visit(), await site.visit()];
  await site.server.stop();
  site.project.remove(".state");
  await typeAfter(typist, "A.", " Offline.");
  await site.server.start();
  await expect(typist.getByRole("alert")).toContainText("Copy what you need");
  await expect(text(typist)).toContainText("A. Offline.");
  await expect(saveState(reader)).toHaveText("Saved");
  await typeAfter(reader, "A.", " New.");
  await button(typist, "Open anew").click();
  await expect(text(typist)).toHaveText("A. New.");
  await expect(typist.getByRole("alert")).toContainText("cannot be merged: Offline.");
  await button(typist, "Discard").click();
  expect(await typist.evaluate(() => localStorage.length)).toBe(0);
  await site.file("a.md").toBe("A. New.\n");
});

test("another program's change merges in beside typing, and a file that is gone is said to be", async ({
  serve,
}) => {
  const site = await serve({ "a.md": "One.\n\nTwo.\n" });
  const page = await site.visit();
  await typeAfter(page, "One.", " Mine");
  await site.file("a.md").toContain("Mine");
  site.project.replace("a.md", "# Theirs\n\nOne. Mine\n\nTwo, changed.\n");
  await expect(text(page).locator("h1")).toHaveText("Theirs");
  await page.keyboard.type(" too.");
  await site.file("a.md").toBe("# Theirs\n\nOne. Mine too.\n\nTwo, changed.\n");
  const saved = site.project.read("a.md");
  site.project.remove("a.md");
  await expect(page.getByRole("alert")).toContainText("cannot be saved");
  await expect(saveState(page)).toHaveText("Not in the file");
  site.project.write("a.md", saved);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("tasks and rules survive a restart, and an interrupted task goes on", async ({ serve }) => {
  const site = await serve({ "a.md": "A.\n", ...PUPPET }, ["a.md", ...WITH_PUPPET]);
  const page = await site.visit();
  await button(page, /Standing rules/).click();
  await page.getByRole("dialog").getByRole("textbox").fill("Be brief.\nBe kind.");
  await button(page, "Save").click();
  site.answer("nuri", 1, { action: "finish", message: "Looks fine." });
  for (const objective of ["Look.", "Look again."]) {
    await giveTask(page, "Nuri", { objective });
    await expect(taskOf(page, "Nuri")).toContainText(`Done${objective}Looks fine.`);
  }
  site.answer("mori", 1, { action: "edit", edits: [append("First.")] });
  await giveTask(page, "Mori", { objective: "Write.", mode: "Propose" });
  await expect(taskOf(page, "Mori")).toContainText("Drafted First.");
  await site.server.stop("SIGKILL");
  await site.server.start();
  const later = await site.visit();
  await expect(taskOf(later, "Nuri")).toContainText("1 earlier");
  await expect(taskOf(later, "Mori")).toContainText(/Working.*Drafted First\./);
  site.answer("mori", 2, { action: "edit", edits: [append("Second.")], done: true });
  await expect(taskOf(page, "Mori")).toContainText("1 proposal is waiting");
  await expect(text(page).locator(".added")).toHaveText(["First.", "Second."]);
  expect(JSON.parse(site.project.read("mori.request")).rules).toEqual(["Be brief.", "Be kind."]);
});

test("much offline typing is called saved only once all of it is", async ({ serve }) => {
  const site = await serve({ "a.md": "A\n" });
  const page = await site.visit();
  await site.server.stop();
  await expect(saveState(page)).toContainText("Offline");
  await text(page).evaluate(({ editor }) => {
    for (let at = 0; at < 3000; at++) editor.view.dispatch(editor.state.tr.insertText("x", 2 + at));
  });
  await site.server.start();
  await page.locator("[data-state=saved]").waitFor();
  await site.server.stop("SIGKILL");
  await page.close();
  await site.server.start();
  expect(site.project.read("a.md")).toHaveLength(3002);
});

test("a space that the file never got is no conflict", async ({ serve }) => {
  const site = await serve({ "a.md": "One.\n\nTwo.\n" });
  const page = await site.visit();
  await typeAfter(page, "Two.", " More ");
  await site.file("a.md").toBe("One.\n\nTwo. More\n");
  site.project.replace("a.md", "One.\n");
  await expect(text(page)).toHaveText("One.");
  await expect(page.getByRole("alert")).toHaveCount(0);
});
