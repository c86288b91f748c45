// A real server in a temporary project, and browsers on it.

import { readFileSync } from "node:fs";
import {
  type Browser,
  type BrowserContextOptions,
  test as base,
  expect,
  type Page,
} from "@playwright/test";
import { Project } from "../../interop/support/project.js";
import { Server } from "../../interop/support/server.js";

export { expect };

type Files = Record<string, string>;

const fromRepository = (name: string) =>
  readFileSync(new URL(`../../../${name}`, import.meta.url), "utf8");

export const EXAMPLE = "manifests/workspace.toml";
export const LAUNCH = "manifests/documents/workspace/launch.md";

export function example(pause = "2s"): Files {
  const profiles = ["mori", "nuri", "bori", "tobi"].map((id) => `profiles/${id}.toml`);
  const names = [EXAMPLE, LAUNCH, "manifests/documents/workspace/notes.md", ...profiles];
  return Object.fromEntries(
    names.map((name) => [name, fromRepository(name).replaceAll('"2s"', `"${pause}"`)]),
  );
}

/** At step N it waits for the file `PROFILE-N.json`, and answers with that. */
export const PUPPET = {
  "bot.sh": `request=$(cat); id=$(printf %s "$request" | sed 's/.*"profile":{"id":"\\([a-z]*\\)".*/\\1/')
step=$(printf %s "$request" | sed 's/^{"step":\\([0-9]*\\).*/\\1/'); printf %s "$request" >"$id.request"
until [ -e "$id-$step.json" ]; do [ -e bot.sh ] || exit 1; sleep 0.05; done; cat "$id-$step.json"`,
};
export const WITH_PUPPET = ["--command", "sh bot.sh"];

export class Site {
  /** Errors in any page, and requests that left the server. */
  readonly faults: string[] = [];
  readonly project: Project;
  readonly server: Server;

  constructor(
    private readonly browser: Browser,
    files: Files,
    args: string[],
  ) {
    this.project = new Project(files);
    this.server = new Server(this.project, args);
  }

  /** Each call is another browser, with its own storage. */
  async visit({
    token = this.server.token,
    ...options
  }: { token?: string } & BrowserContextOptions = {}) {
    const context = await this.browser.newContext(options);
    this.project.onClose(() => context.close());
    const { origin } = this.server.address;
    context.on(
      "request",
      (it) => it.url().startsWith(origin) || this.faults.push(`request to ${it.url()}`),
    );
    context.on("weberror", (it) => this.faults.push(it.error().stack ?? ""));
    context.on("dialog", (it) => {
      this.faults.push(`dialog ${it.message()}`);
      return it.dismiss();
    });
    context.on(
      "console",
      (it) => /Content Security Policy/.test(it.text()) && this.faults.push(it.text()),
    );
    const page = await context.newPage();
    await this.enter(page, token);
    return page;
  }

  async enter(page: Page, token = this.server.token) {
    await page.goto(`${this.server.address.origin}/?token=${token}`);
    await expect(text(page)).toBeVisible();
  }

  file(name: string) {
    return expect.poll(() => this.project.read(name));
  }

  answer(profile: string, step: number, decision: object) {
    this.project.replace(`${profile}-${step}.json`, JSON.stringify(decision));
  }

  /** Calls `edit_document` or `propose` as Mori. */
  async asBot(tool: string, document: string, ...edits: object[]) {
    const { revision } = await this.server.tool("read_document", { document });
    const answer = await this.server.tool(tool, {
      document,
      profile: { id: "mori" },
      revision,
      edits,
    });
    expect(answer.result, answer.message).toBe("confirmed");
  }
}

export const test = base.extend<{ serve: (files: Files, args?: string[]) => Promise<Site> }>({
  serve: async ({ browser }, use) => {
    const sites: Site[] = [];
    await use(async (files, args = Object.keys(files)) => {
      const site = new Site(browser, files, args);
      sites.push(site);
      await site.server.start();
      return site;
    });
    for (const site of sites) await site.project.close();
    expect(sites.flatMap((site) => site.faults)).toEqual([]);
  },
});

export const text = (page: Page) => page.locator(".tiptap");
export const saveState = (page: Page) => page.locator(".save-state");
export const button = (page: Page, name: string | RegExp) =>
  page.getByRole("button", { name, exact: true });
export const panel = (page: Page, name: string) => page.getByRole("region", { name });
export const taskOf = (page: Page, name: string) => page.getByRole("listitem", { name });

/** Selects some words, or with `after` puts the caret behind them. */
export async function select(page: Page, words: string, { after = false, nth = 0 } = {}) {
  await expect(text(page)).toContainText(words);
  await text(page).evaluate(
    (element, { words, after, nth }) => {
      const { editor } = element as HTMLElement & { editor: import("@tiptap/core").Editor };
      const found: number[] = [];
      editor.state.doc.descendants((node, at) => {
        if (!node.isTextblock) return;
        const own = node.textBetween(0, node.content.size, "", "*");
        for (let index = own.indexOf(words); index >= 0; index = own.indexOf(words, index + 1))
          found.push(at + 1 + index);
      });
      const [from, to] = [found[nth], found[nth] + words.length];
      editor
        .chain()
        .setTextSelection({ from: after ? to : from, to })
        .scrollIntoView()
        .run();
      editor.view.focus();
    },
    { words, after, nth },
  );
}

export async function typeAfter(page: Page, words: string, typed: string) {
  await select(page, words, { after: true });
  await page.keyboard.type(typed);
}

export async function giveTask(page: Page, name: string, { objective = "", mode = "" } = {}) {
  await page.getByRole("radio", { name }).check();
  if (objective) await page.getByLabel("Objective").fill(objective);
  if (mode) await page.getByRole("radio", { name: mode }).check();
  await button(page, "Start").click();
}

export const append = (markdown: string) => ({ op: "append", markdown });
export const swap = (find: string, to: string) => ({ op: "replace_text", find, with: to });
