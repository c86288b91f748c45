// Takes pictures of the example workspace, in light, dark and a narrow window.

import {
  button,
  EXAMPLE,
  example,
  expect,
  giveTask,
  select,
  taskOf,
  test,
  typeAfter,
} from "../tests/support";

const folder = process.env.PICTURES ?? "test-results";

test("pictures", async ({ serve }) => {
  const site = await serve(example("0.1s"), [EXAMPLE]);
  const page = await site.visit({
    viewport: { width: 1440, height: 940 },
    deviceScaleFactor: 1.25,
    reducedMotion: "reduce",
  });
  await page.screenshot({ path: `${folder}/empty.png` });
  await button(page, "notes.md").click();
  await button(page, "launch.md").first().click();
  for (const name of ["Nuri", "Bori", "Mori"]) {
    await giveTask(page, name);
    await expect(taskOf(page, name)).toContainText("Done");
  }
  await site.server.stop();
  site.project.write(EXAMPLE, example("4s")[EXAMPLE]);
  await site.server.start();
  const guest = await site.visit({ token: await site.server.issueToken("Guest", "writer") });
  await typeAfter(guest, "Tell the support team", " and sales");
  await page.getByRole("switch").check();
  await giveTask(page, "Nuri");
  await expect(page.locator(".bot-selection")).toBeVisible();
  await select(page, "Search launch", { after: true });
  await page.screenshot({ path: `${folder}/light.png` });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.locator(".roster .badge").first().hover();
  await page.screenshot({ path: `${folder}/dark.png` });
  await page.emulateMedia({ colorScheme: "light" });
  await page.mouse.move(0, 0);
  await page.setViewportSize({ width: 390, height: 800 });
  await page.screenshot({ path: `${folder}/narrow.png` });
  await button(page, "Checklist and review").click();
  await page.screenshot({ path: `${folder}/narrow-review.png` });
});
