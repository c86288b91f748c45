// The server's schema as Tiptap extensions. Nothing here adds or narrows a type: an editor deletes what its schema lacks.

import { type Attribute, type Extensions, Mark, Node } from "@tiptap/core";
import type {
  AttributeSpec,
  Attrs,
  DOMOutputSpec,
  MarkSpec,
  NodeSpec,
  TagParseRule,
} from "@tiptap/pm/model";
import { type Look, MARK_LOOKS, NODE_LOOKS } from "./looks";

export interface Spec {
  topNode?: string;
  nodes: Record<string, NodeSpec>;
  marks?: Record<string, MarkSpec>;
}

type AttributeSpecs = Record<string, AttributeSpec>;

/** The server keeps an inline object's marks here, since y-prosemirror has no place for them. */
const OBJECT_MARKS: AttributeSpecs = { __marks: { default: null } };

function attributes(specs: AttributeSpecs): Record<string, Attribute> {
  const attribute = (spec: AttributeSpec): Attribute => ({
    ...spec,
    default: spec.default as unknown,
    isRequired: !("default" in spec),
    rendered: false,
    parseHTML: () => null,
  });
  return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, attribute(spec)]));
}

/** With the type and attributes on its element, anything can be copied and pasted whole. */
function rendered(name: string, look: Look, attrs: Attrs): DOMOutputSpec {
  const [tag, own, ...content] = look.render(attrs);
  const hasAttrs = Object.values(attrs).some((value) => value !== null);
  return [
    tag,
    { ...own, "data-type": name, "data-attrs": hasAttrs ? JSON.stringify(attrs) : null },
    ...content,
  ];
}

function pasteRules(
  name: string,
  look: Look,
  specs: AttributeSpecs,
  isCode?: boolean,
): TagParseRule[] {
  const getAttrs = (element: HTMLElement): Attrs | false => {
    try {
      const attrs = JSON.parse(element.dataset.attrs ?? "{}") as Attrs;
      const fits = ([key, spec]: [string, AttributeSpec]): boolean => {
        const value: unknown = attrs[key];
        if (value === undefined) return "default" in spec;
        return (
          typeof spec.validate !== "string" ||
          spec.validate.split("|").includes(value === null ? "null" : typeof value)
        );
      };
      return Object.entries(specs).every(fits) && attrs;
    } catch {
      return false;
    }
  };
  const own: TagParseRule = {
    tag: `[data-type="${CSS.escape(name)}"]`,
    priority: 60,
    getAttrs,
    contentElement: (element) =>
      (look.inner ? element.querySelector<HTMLElement>(look.inner) : null) ?? element,
  };
  return [isCode ? { ...own, preserveWhitespace: "full" } : own, ...(look.paste ?? [])];
}

function node(name: string, spec: NodeSpec, isTop: boolean): Node {
  const { content, marks, inline, atom, code } = spec;
  if (isTop || name === "text")
    return Node.create({ name, topNode: isTop, content, marks, group: spec.group });
  const specs = { ...spec.attrs, ...(inline ? OBJECT_MARKS : {}) };
  const other: Look = {
    render: () => [inline ? "span" : "div", { class: "custom" }, content ? 0 : name],
  };
  const known = Object.hasOwn(NODE_LOOKS, name) ? NODE_LOOKS[name] : undefined;
  // A custom schema may give a known name content, or take it away.
  const look = known && [known.render({})].flat(5).includes(0) === Boolean(content) ? known : other;
  // Tiptap's commands know a list by this group.
  const group = /^(bullet|ordered)List$/.test(name)
    ? `${spec.group ?? ""} list`.trim()
    : spec.group;
  return Node.create({
    ...{ name, content, marks, group, inline, atom, code },
    whitespace: spec.whitespace,
    defining: spec.defining ?? /^(heading|listItem|blockquote|codeBlock)$/.test(name),
    isolating: spec.isolating ?? /^table(Cell|Header)?$/.test(name),
    addAttributes: () => attributes(specs),
    parseHTML: () => pasteRules(name, look, specs, code),
    renderHTML: ({ node }) => rendered(name, look, node.attrs),
  });
}

function mark(name: string, spec: MarkSpec): Mark {
  const known = Object.hasOwn(MARK_LOOKS, name) ? MARK_LOOKS[name] : undefined;
  const look: Look = known ?? { render: () => ["span", { class: "custom" }, 0] };
  return Mark.create({
    name,
    excludes: spec.excludes,
    group: spec.group,
    code: name === "code",
    exitable: name === "code",
    inclusive: spec.inclusive ?? name !== "link",
    addAttributes: () => attributes(spec.attrs ?? {}),
    parseHTML: () => pasteRules(name, look, spec.attrs ?? {}),
    renderHTML: ({ mark }) => rendered(name, look, mark.attrs),
  });
}

export function extensionsFor({ topNode = "doc", nodes, marks = {} }: Spec): Extensions {
  return [
    ...Object.entries(nodes).map(([name, spec]) => node(name, spec, name === topNode)),
    ...Object.entries(marks).map(([name, spec]) => mark(name, spec)),
  ];
}
