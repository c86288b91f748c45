// How the known types look, and which pasted HTML becomes them. A document's HTML is only ever shown as its source.

import type { Attrs, DOMOutputSpec, TagParseRule } from "@tiptap/pm/model";

export interface Look {
  render: (attrs: Attrs) => [string, Record<string, unknown>, ...(DOMOutputSpec | string | 0)[]];
  paste?: TagParseRule[];
  /** The element within it that holds its content, if another rule would match that. */
  inner?: string;
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");

/** Null for a scheme that could run something, and for a path, which the server does not serve. */
export function safeAddress(address: unknown): string | null {
  const url = URL.parse(text(address));
  return url && ["http:", "https:", "mailto:"].includes(url.protocol) ? url.href : null;
}

function plain(tag: string, ...others: string[]): Look {
  return { render: () => [tag, {}, 0], paste: [tag, ...others].map((tag) => ({ tag })) };
}

/** Word processors mark text by style, and wrap all that they copy in a <b> that is not bold. */
function styled(style: RegExp, tag: string, other: string): Look {
  // The page's policy keeps the browser from reading a pasted style.
  const styleOf = (element: HTMLElement): string => element.getAttribute("style") ?? "";
  return {
    ...plain(tag),
    paste: [
      { tag },
      { tag: other, getAttrs: (it) => !/font-weight: *normal/.test(styleOf(it)) && null },
      { tag: "span[style]", consuming: false, getAttrs: (it) => style.test(styleOf(it)) && null },
    ],
  };
}

function cell(tag: string): Look {
  return { ...plain(tag), render: ({ align }) => [tag, { "data-align": text(align) || null }, 0] };
}

function attributesOf(...names: string[]): (element: HTMLElement) => Attrs {
  return (element) => Object.fromEntries(names.map((name) => [name, element.getAttribute(name)]));
}

const LEVELS = [1, 2, 3, 4, 5, 6];

export const NODE_LOOKS: Record<string, Look> = {
  paragraph: plain("p"),
  heading: {
    render: ({ level }) => [`h${LEVELS.find((it) => it === level) ?? 6}`, {}, 0],
    paste: LEVELS.map((level) => ({ tag: `h${level}`, attrs: { level } })),
  },
  bulletList: plain("ul"),
  orderedList: { ...plain("ol"), render: ({ start }) => ["ol", { start: Number(start ?? 1) }, 0] },
  listItem: {
    ...plain("li"),
    render: ({ checked }) => {
      if (typeof checked !== "boolean") return ["li", {}, 0];
      const box = {
        type: "checkbox",
        checked: checked ? "" : null,
        tabindex: -1,
        contenteditable: false,
        "aria-label": "Done",
      };
      return ["li", { class: "task-item" }, ["input", box], ["div", 0]];
    },
  },
  blockquote: plain("blockquote"),
  codeBlock: {
    render: ({ language }) => [
      "pre",
      { "data-language": text(language) || null, spellcheck: false },
      ["code", 0],
    ],
    paste: [
      {
        tag: "pre",
        preserveWhitespace: "full",
        getAttrs: ({ firstElementChild: code }) => ({
          language: /language-(\S+)/.exec(code?.className ?? "")?.[1] ?? null,
        }),
      },
    ],
  },
  table: {
    ...plain("table"),
    inner: "tbody",
    render: () => ["div", { class: "table" }, ["table", ["tbody", 0]]],
  },
  tableRow: plain("tr"),
  tableHeader: cell("th"),
  tableCell: cell("td"),
  horizontalRule: { ...plain("hr"), render: () => ["hr", {}] },
  hardBreak: { ...plain("br"), render: () => ["br", {}] },
  htmlBlock: { render: ({ source }) => ["div", { class: "html" }, text(source).trimEnd()] },
  htmlInline: { render: ({ source }) => ["span", { class: "html" }, text(source)] },
  footnoteDefinition: {
    render: ({ label }) => ["div", { class: "footnote", "data-label": text(label) }, 0],
  },
  footnoteReference: {
    render: ({ label }) => ["sup", { class: "footnote-reference" }, text(label)],
  },
  image: {
    // Loading a picture from elsewhere would tell its host who reads the document.
    render: ({ src, alt }) =>
      text(src).startsWith("data:image/")
        ? ["img", { src: text(src), alt: text(alt) }]
        : ["span", { class: "image", title: text(src) }, text(alt) || text(src)],
    paste: [{ tag: "img[src]", getAttrs: attributesOf("src", "alt", "title") }],
  },
};

export const MARK_LOOKS: Record<string, Look> = {
  link: {
    render: ({ href }) => [
      "a",
      { href: safeAddress(href), title: text(href), rel: "noopener noreferrer", target: "_blank" },
      0,
    ],
    paste: [{ tag: "a[href]", getAttrs: attributesOf("href", "title") }],
  },
  bold: styled(/font-weight: *(bold|[6-9]00)/, "strong", "b"),
  italic: styled(/font-style: *italic/, "em", "i"),
  strike: styled(/line-through/, "s", "del"),
  code: { ...plain("code"), render: () => ["code", { spellcheck: false }, 0] },
};
