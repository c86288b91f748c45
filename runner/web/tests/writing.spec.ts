import { button, expect, saveState, select, test, text, typeAfter } from "./support";

const AWKWARD = `---
title:   "Kept"   # as it is
---
Title
=====

<!-- a comment
on two lines -->

A [![badge](https://example.com/b.svg "B")](https://example.com) and **bold<br>with a note[^1]**, \\
*[\`code\`][ref]* &amp; <kbd>keys</kbd>. Last.

* one
*
* [x] done

  more
  1) deep

>

| a | b |
|:-:|--:|
| \`x\\|y\` |

~~~ js title="x"
let a
~~~

[^1]: The note.

[ref]: <https://example.com/a b>
`;

for (const [name, source] of Object.entries({
  LF: AWKWARD,
  CRLF: `\ufeff${AWKWARD.replaceAll("\n", "\r\n")}`,
})) {
  test(`opening changes no byte, and typing only its own (${name})`, async ({ serve }) => {
    const site = await serve({ "a.md": source });
    const read = () => site.server.tool("read_document", { document: "a.md" });
    const before = await read();
    const page = await site.visit();
    await text(page).getByText("Title").click();
    for (let step = 0; step < 30; step++) await page.keyboard.press("ArrowRight");
    await expect(saveState(page)).toHaveText("Saved");
    expect(await read()).toEqual(before);
    await typeAfter(page, "Last", " word");
    await site.file("a.md").toBe(source.replace("Last", "Last word"));
    await page.getByText("Front matter").click();
    await page.getByRole("textbox", { name: "Front matter" }).press("Control+End");
    await page.keyboard.type("\nx: 1");
    const line = name === "LF" ? "\n" : "\r\n";
    await site
      .file("a.md")
      .toBe(source.replace("Last", "Last word").replace("it is", `it is${line}x: 1`));
  });
}

test("a document is written from nothing with Markdown's shorthands", async ({ serve }) => {
  const site = await serve({ "a.md": "" });
  const page = await site.visit();
  await page.keyboard.type(
    "# Plan\nSome **bold**, `code` and [a link](https://example.com).\n- one\n",
  );
  await page.keyboard.press("Tab");
  await page.keyboard.type("[ ] two\n\n\n> Said.\n\n```sh\nls");
  await page.keyboard.press("Control+Enter");
  await page.keyboard.type("End.");
  await button(page, "Table").click();
  await page.keyboard.type("A");
  await page.keyboard.press("Tab");
  await page.keyboard.type("B\n2");
  for (const command of ["Add column", "Delete column"])
    await page.getByLabel("Table").selectOption(command);
  await expect
    .poll(() => site.project.read("a.md").replaceAll(/ +\|/g, " |").replaceAll(/-{2,}/g, "-"))
    .toBe(
      "# Plan\n\nSome **bold**, `code` and [a link](https://example.com).\n\n- one\n  - [ ] two\n\n> Said.\n\n```sh\nls\n```\n\nEnd.\n\n| A | B |\n| - | - |\n| | 2 |\n",
    );
  await text(page).getByRole("checkbox").click();
  await site.file("a.md").toContain("- [x] two");
});

test("links and HTML are edited in a dialog", async ({ serve }) => {
  const site = await serve({ "a.md": "See the docs.\n\n<!-- old -->\n" });
  const page = await site.visit();
  await select(page, "the docs");
  await page.keyboard.press("Control+k");
  await page.getByRole("dialog").getByRole("textbox").fill("docs/a.md");
  await page.keyboard.press("Enter");
  await text(page).getByText("<!-- old -->").dblclick();
  await page.getByLabel("Source").fill("<!-- new -->");
  await button(page, "Apply").click();
  await site.file("a.md").toBe("See [the docs](docs/a.md).\n\n<!-- new -->\n");
});

test("what is cut and pasted keeps its meaning", async ({ serve }) => {
  const source =
    "Start [![b](b.png)](x.md) <br> [go](rel.md)\n\n- [x] done\n\n3. three\n\n```js\na\n\nb\n```\n\n<!-- c -->\n\n| A | B |\n| --- | --- |\n| 1 | 2 |\n\nEnd.\n";
  const site = await serve({ "a.md": source, "b.md": "" });
  const page = await site.visit();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await button(page, "b.md").click();
  await expect(page.getByRole("textbox", { name: "b.md" })).toBeFocused();
  await page.keyboard.press("Control+v");
  await site.file("b.md").toBe(source);
});

test("the schema is the server's, also a custom one", async ({ serve }) => {
  const schema = {
    topNode: "memo",
    nodes: {
      memo: { content: "(line | aside)+" },
      line: { content: "(text | stamp)*" },
      aside: { content: "line+", attrs: { tone: {} } },
      stamp: { inline: true, attrs: { by: { default: "nobody" } } },
      text: {},
    },
    marks: { loud: { attrs: { level: { default: 1 } } } },
  };
  const memo = (words: string) => ({
    type: "memo",
    content: [
      {
        type: "aside",
        attrs: { tone: "dry" },
        content: [
          {
            type: "line",
            content: [
              { type: "text", marks: [{ type: "loud", attrs: { level: 3 } }], text: words },
              { type: "stamp", attrs: { by: "Ada" } },
            ],
          },
        ],
      },
    ],
  });
  const site = await serve(
    { "a.json": JSON.stringify(memo("Hear")), "s.json": JSON.stringify(schema) },
    ["a.json", "--schema", "s.json"],
  );
  const page = await site.visit();
  await expect(button(page, "Bold")).toHaveCount(0);
  await typeAfter(page, "Hear", " this");
  await expect.poll(() => JSON.parse(site.project.read("a.json"))).toEqual(memo("Hear this"));
});

test("a block that the schema lacks is never deleted", async ({ serve }) => {
  const content = [
    { type: "paragraph", content: [{ type: "text", text: "Hi" }] },
    { type: "chart" },
  ];
  const source = JSON.stringify({ type: "doc", content });
  const site = await serve({ "a.json": source });
  const page = await site.visit();
  await expect(page.getByRole("alert")).toContainText("breaks its schema");
  await expect(text(page)).toHaveAttribute("contenteditable", "false");
  await site.server.stop();
  expect(site.project.read("a.json")).toBe(source);
});

test("a list that two people have emptied between them can be cleared away", async ({ serve }) => {
  const site = await serve({ "a.md": "Top.\n\n- one\n- two\n" });
  const pages = [await site.visit(), await site.visit()];
  await site.server.stop();
  for (const [index, page] of pages.entries()) {
    await text(page).evaluate(
      ({ editor }, from) => editor.commands.deleteRange({ from, to: from + 7 }),
      7 + 7 * index,
    );
  }
  await site.server.start();
  await button(pages[0], "Remove empty blocks").click();
  await expect(text(pages[1])).toHaveAttribute("contenteditable", "true");
  await typeAfter(pages[1], "Top", " only");
  await site.file("a.md").toBe("Top only.\n");
});

test("a document full of scripts stays text", async ({ serve }) => {
  const run = "alert(1)";
  const source = `---
x: <script>${run}</script>
---
# <script>${run}</script> Title

<script>${run}</script>

<iframe src="https://example.com/"></iframe><link rel=stylesheet href="https://example.com/a.css">

A <img src=x onerror=${run}> [one](javascript:alert%281%29) [two](JaVa&#9;ScRiPt:${run}) <javascript:${run}>
[four](data:text/html,x) [five](vbscript:x) ![six](https://example.com/a.png) ![seven](javascript:${run}) [safe](https://example.com/)

\`\`\`"><script>${run}</script>
x
\`\`\`
`;
  const name = `<img src=x onerror=${run}>.md`;
  const site = await serve({ [name]: source });
  const [page, reviewer] = [
    await site.visit(),
    await site.visit({ token: await site.server.issueToken(name, "reviewer") }),
  ];
  const evil = `<img src=x onerror=${run}><script>${run}</script>`;
  await site.server.tool("comment", { document: name, profile: { id: evil }, message: evil });
  await site.asBot("propose", name, { op: "append", markdown: `${evil} [x](javascript:${run})` });
  await site.server.tool("set_presence", {
    document: name,
    profile: { id: evil },
    state: "curious",
    activity: evil,
    find: "Title",
  });
  for (const each of [page, reviewer]) {
    await expect(text(each)).toContainText(`<script>${run}</script>`);
    await expect(each.locator(".message")).toContainText(evil);
    await expect(text(each).locator(".added")).toContainText(evil);
    await expect(each.locator(".bot-caret")).toHaveCount(1);
    await expect(
      each.locator("body :is(script, iframe, link, img:not(.ProseMirror-separator))"),
    ).toHaveCount(0);
    expect(
      await each.locator("a[href]").evaluateAll((all) => all.map((it) => it.getAttribute("href"))),
    ).toEqual(["https://example.com/"]);
    for (const link of await text(each).locator("a:not([href])").all())
      await link.click({ modifiers: ["Control"], force: true });
    expect(each.context().pages()).toHaveLength(1);
  }
  expect(site.project.read(name)).toBe(source);
});

test("the token leaves the address, and a wrong one is explained", async ({ serve }) => {
  const site = await serve({ "a.md": "Hi.\n" });
  const page = await site.visit();
  expect(page.url()).not.toContain("token");
  await page.reload();
  await expect(text(page)).toHaveText("Hi.");
  await page.goto(`${site.server.address.origin}/?token=wrong`);
  await expect(page.getByRole("main")).toContainText("Open the link that docmuster serve printed");
});

test("a word processor's formatting survives pasting, and shorthands take their edge cases", async ({
  serve,
}) => {
  const site = await serve({ "a.md": "Old.\n" });
  const page = await site.visit();
  const html = `<b style="font-weight:normal;"><p><span style="font-weight:400">plain </span><span style="font-weight:700">bold</span>
    <span style="font-style:italic;font-weight:700">both</span></p></b><pre><code class="language-js">a</code></pre><p>End.</p>`;
  await page.keyboard.press("Control+a");
  await text(page).evaluate(({ editor }, html) => editor.view.pasteHTML(html), html);
  await page.keyboard.type("\n[ ] [w](https://example.com/A_(b))");
  await site
    .file("a.md")
    .toMatch(
      /^plain \*\*bold\*\* \*\*\*both\*\*\*\n\n```js\na\n```\n\nEnd.\n\n- \[ \] \[w\]\(.*A_.?\(b.?\)>?\)\n$/,
    );
  await expect(text(page).locator("a")).toHaveAttribute("href", "https://example.com/A_(b)");
  // The browser says that it ignores the pasted styles.
  site.faults.splice(0, Infinity, ...site.faults.filter((it) => !it.includes("inline style")));
});

test("undoing a deletion that has been saved gives the bytes back", async ({ serve }) => {
  const site = await serve({ "a.md": AWKWARD });
  const page = await site.visit();
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Delete");
  await site.file("a.md").not.toContain("Last");
  await page.keyboard.press("Control+z");
  await site.file("a.md").toBe(AWKWARD);
});
