import AxeBuilder from "@axe-core/playwright";
import type { Locator, Page } from "@playwright/test";
import {
  button,
  EXAMPLE,
  example,
  expect,
  giveTask,
  LAUNCH,
  panel,
  taskOf,
  test,
  text,
} from "./support";

async function audit(page: Page) {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.map(
      ({ id, nodes }) => `${id}: ${nodes.map((it) => it.html + it.failureSummary).join("\n")}`,
    ),
  ).toEqual([]);
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`axe finds nothing serious in ${colorScheme}, wide or narrow`, async ({ serve }) => {
    const site = await serve(example("0.01s"), [EXAMPLE]);
    const page = await site.visit({ colorScheme });
    await audit(page);
    for (const name of ["Mori", "Nuri", "Bori"]) {
      await giveTask(page, name);
      await taskOf(page, name).getByText("steps").click();
    }
    await page.getByRole("switch").check();
    await page.getByText("Front matter").click();
    await site.server.tool("inspect", { document: "launch.md", find: "tomorrow" });
    await expect(page.locator(".bot-caret")).toBeVisible();
    await audit(page);
    for (const name of [/Standing rules/, "Invite someone", "Keyboard"]) {
      await button(page, name).click();
      await expect(page.getByRole("dialog")).toBeVisible();
      await audit(page);
      await page.keyboard.press("Escape");
    }
    await page.setViewportSize({ width: 360, height: 740 });
    await audit(page);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await button(page, "Checklist and review").click();
    await audit(page);
  });
}

test("a task is given, reviewed and answered by keyboard alone", async ({ serve }) => {
  const site = await serve(example("0.01s"), [EXAMPLE]);
  const page = await site.visit();
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const reach = async (target: Locator, key = "Tab") => {
    await expect(target).toBeVisible();
    for (
      let tries = 0;
      tries < 60 && !(await target.evaluate((it) => it === document.activeElement));
      tries++
    )
      await press(key);
    await expect(target).toBeFocused();
  };
  await reach(page.getByRole("radio", { name: "Mori" }));
  await press("ArrowRight");
  await reach(button(page, "Start"));
  await press("Enter");
  await reach(page.getByRole("radio", { name: "Nuri" }), "Shift+Tab");
  await press("ArrowRight");
  await reach(button(page, "Start"));
  await press("Enter");
  await reach(panel(page, "Proposals").getByRole("button", { name: "Accept" }));
  await press("Enter");
  await site.file(LAUNCH).toContain("Today, results");
  await reach(page.getByLabel("Reply"));
  await page.keyboard.type("The ninth.\n");
  await expect(page.locator(".message")).toHaveCount(2);
  await reach(button(page, "Resolve"));
  await press("Enter");
  await expect(panel(page, "Comments")).toContainText("1 resolved");

  await reach(page.getByLabel("Find a file"), "F6");
  await page.keyboard.type("notes\n");
  await expect(page.getByRole("textbox", { name: "notes.md" })).toBeFocused();
  await press("Control+Home", "Shift+End");
  await reach(button(page, "Undo"), "Shift+F6");
  await reach(button(page, "Italic"), "ArrowRight");
  await press("Enter");
  await expect(text(page).locator("h1 em")).toHaveText("Notes");
});
