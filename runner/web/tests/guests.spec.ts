// Guests who are turned away, and people who share a browser.

import type { Page } from "@playwright/test";
import { button, expect, saveState, select, type Site, test, text, typeAfter } from "./support";

const FILES = { "a.md": "A.\n" };

const keptWords = (page: Page) => page.locator(".kept-words");

async function expectNothingLanded(site: Site, page: Page) {
  await expect(text(page)).toHaveText("A.");
  await typeAfter(page, "A.", " Mine.");
  await site.file("a.md").toBe("A. Mine.\n");
}

/** Withdraws Ana while her typing is on its way. */
async function refusedTyping(site: Site) {
  const page = await site.visit({ token: await site.server.issueToken("ana", "writer") });
  let isCutOff = false;
  await page.routeWebSocket("**/sync", (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => isCutOff || server.send(message));
  });
  await page.reload();
  await expect(saveState(page)).toHaveText("Saved");
  isCutOff = true;
  await typeAfter(page, "A.", " refused wordz");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("s");
  await site.server.withdrawToken("ana");
  isCutOff = false;
  return page;
}

test("a withdrawn guest is told so, live and on reload, and can copy their words", async ({
  serve,
}) => {
  const site = await serve(FILES);
  const page = await refusedTyping(site);
  await expect(page.getByRole("alert")).toContainText("invitation was withdrawn");
  await expect(text(page)).toContainText("A. refused");
  await expect(text(page)).toHaveAttribute("contenteditable", "false");
  await expect(saveState(page)).toHaveText("Not saved");
  await site.server.stop();
  await site.server.start();
  await page.reload();
  await expect(page.getByRole("main")).toContainText("invitation was withdrawn");
  await expect(keptWords(page)).toHaveText("refused words");
});

for (const next of ["the owner", "a new invitation of the same name"]) {
  test(`refused typing does not land under ${next}`, async ({ serve }) => {
    const site = await serve(FILES);
    const page = await refusedTyping(site);
    await expect(page.getByRole("alert")).toBeVisible();
    const token = next === "the owner" ? undefined : await site.server.issueToken("ana", "writer");
    await site.enter(page, token);
    await expectNothingLanded(site, page);
    await expect(page.getByRole("alert")).toContainText("typed as ana");
    await expect(keptWords(page)).toContainText("refused");
    await button(page, "Discard").click();
    expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toContain("unsent");
  });
}

test("the owner's offline typing waits for the owner while a guest uses the browser", async ({
  serve,
}) => {
  const site = await serve(FILES);
  const token = await site.server.issueToken("ana", "writer");
  const page = await site.visit();
  await site.server.stop();
  await typeAfter(page, "A.", " Offline.");
  await page.goto("about:blank");
  await site.server.start();
  await site.enter(page, token);
  await expectNothingLanded(site, page);
  await site.enter(page);
  await site.file("a.md").toContain("Offline.");
});

test("typing that was kept without its typist's name is offered to copy", async ({ serve }) => {
  const site = await serve(FILES);
  const page = await site.visit();
  await site.server.stop();
  await typeAfter(page, "A.", " Nameless.");
  // A page of the server's origin that runs no script.
  await page.route("**/blank", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto(`${site.server.address.origin}/blank`);
  await page.evaluate(() => {
    for (const [key, update] of Object.entries(localStorage)) {
      const parts = JSON.parse(key.slice(key.indexOf("[")));
      localStorage.removeItem(key);
      localStorage.setItem(`docmuster.unsent ${JSON.stringify(parts.slice(0, 3))}`, update);
    }
  });
  await site.server.start();
  await site.enter(page);
  await expect(keptWords(page)).toHaveText("Nameless.");
  await expectNothingLanded(site, page);
});

test("a withdrawn reviewer keeps the comment that they were writing", async ({ serve }) => {
  const site = await serve(FILES);
  const page = await site.visit({ token: await site.server.issueToken("ana", "reviewer") });
  await select(page, "A");
  await text(page).press("Control+Alt+m");
  await page.keyboard.type("Half a thought");
  await site.server.withdrawToken("ana");
  await expect(page.getByRole("alert")).toContainText("invitation was withdrawn");
  await expect(page.getByLabel("Your comment")).toHaveValue("Half a thought");
});
