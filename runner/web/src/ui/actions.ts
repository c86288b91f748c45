// What the toolbar and the keys can do to a document.

import type { Editor } from "@tiptap/core";
import { NodeSelection } from "@tiptap/pm/state";
import { pin, spanOf } from "../editor/places";
import { insertTable } from "../editor/tables";
import { isInTask, run, toggleTask } from "../editor/typing";
import { askFor, type Field } from "../parts/Dialog";
import type { IconName } from "../parts/Icon";
import type { OpenDocument } from "../state/document";
import { showsReview } from "./panels";

export interface Action {
  label: string;
  icon?: IconName;
  keys?: string;
  /** The types that the schema must have. */
  needs: string[];
  run: (editor: Editor) => unknown;
  isActive?: (editor: Editor) => boolean;
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");

function mark(name: IconName, label: string, keys: string): Action {
  const isActive = (editor: Editor): boolean => editor.isActive(name);
  return {
    label,
    icon: name,
    keys,
    needs: [name],
    isActive,
    run: (editor) => editor.commands.toggleMark(name),
  };
}

function list(name: string, icon: IconName, label: string, keys: string): Action {
  const isActive = (editor: Editor): boolean => editor.isActive(name) && !isInTask(editor.state);
  return {
    label,
    icon,
    keys,
    needs: [name, "listItem"],
    isActive,
    run: (editor) => editor.commands.toggleList(name, "listItem"),
  };
}

function style(name: string, label: string, keys: string, attrs?: { level: number }): Action {
  const isActive = (editor: Editor): boolean => editor.isActive(name, attrs);
  return {
    label,
    keys,
    needs: [name],
    isActive,
    run: (editor) => editor.commands.setNode(name, attrs),
  };
}

function editLink(editor: Editor): void {
  const fields = [
    {
      name: "href",
      label: "Address, or nothing to remove the link",
      value: text(editor.getAttributes("link").href),
    },
  ];
  askFor("Link", fields, ({ href = "" }) => {
    const chain = editor.chain().focus().extendMarkRange("link");
    if (!href.trim()) chain.unsetMark("link");
    else if (!editor.state.selection.empty || editor.isActive("link"))
      chain.setMark("link", { href: href.trim() });
    else
      chain.insertContent({
        type: "text",
        text: href.trim(),
        marks: [{ type: "link", attrs: { href: href.trim() } }],
      });
    chain.run();
  });
}

const IMAGE: Field[] = [
  { name: "src", label: "Address" },
  { name: "alt", label: "What it shows" },
];
const SOURCE: Field[] = [{ name: "source", label: "Source", isLong: true }];
const OBJECTS = new Map<string, [string, Field[]]>([
  ["image", ["Image", IMAGE]],
  ["htmlBlock", ["HTML", SOURCE]],
  ["htmlInline", ["HTML", SOURCE]],
  ["codeBlock", ["Code block", [{ name: "language", label: "Language" }]]],
]);

/** Asks for the attributes of the selected object, or of the code block that the caret is in. */
export function editObject(editor: Editor): boolean {
  const { selection } = editor.state;
  const isSelected = selection instanceof NodeSelection;
  const node = isSelected ? selection.node : selection.$from.parent;
  const form = OBJECTS.get(node.type.name);
  if (!form || !editor.isEditable) return false;
  const at = isSelected ? selection.from : selection.$from.before();
  const pins = pin(editor.state, { from: at, to: at });
  askFor(
    form[0],
    form[1].map((field) => ({ ...field, value: text(node.attrs[field.name]) })),
    (values) => {
      const { from } = spanOf(editor.state, pins) ?? {};
      if (from === undefined || editor.state.doc.nodeAt(from)?.type !== node.type) return;
      const { tr } = editor.state;
      for (const [name, value] of Object.entries(values)) {
        if (value !== text(node.attrs[name])) tr.setNodeAttribute(from, name, value);
      }
      editor.view.dispatch(tr);
      editor.view.focus();
    },
  );
  return true;
}

export const STYLES: Action[] = [
  style("paragraph", "Text", "Mod-Alt-0"),
  ...[1, 2, 3, 4, 5, 6].map((level) =>
    style("heading", `Heading ${level}`, `Mod-Alt-${level}`, { level }),
  ),
  style("codeBlock", "Code block", "Mod-Alt-c"),
];

export const MARKS: Action[] = [
  mark("bold", "Bold", "Mod-b"),
  mark("italic", "Italic", "Mod-i"),
  mark("strike", "Strikethrough", "Mod-Shift-x"),
  mark("code", "Code", "Mod-e"),
  { ...mark("link", "Link", "Mod-k"), run: editLink },
];

export const BLOCKS: Action[] = [
  list("bulletList", "bullets", "Bulleted list", "Mod-Shift-8"),
  list("orderedList", "numbers", "Numbered list", "Mod-Shift-7"),
  {
    ...list("bulletList", "tasks", "Task list", "Mod-Shift-9"),
    run: toggleTask,
    isActive: (editor) => isInTask(editor.state),
  },
  {
    label: "Quote",
    icon: "quote",
    keys: "Mod-Shift-b",
    needs: ["blockquote"],
    run: (editor) => editor.commands.toggleWrap("blockquote"),
    isActive: (editor) => editor.isActive("blockquote"),
  },
  { label: "Table", icon: "table", needs: ["table"], run: (editor) => run(editor, insertTable) },
  {
    label: "Image",
    icon: "image",
    needs: ["image"],
    run: (editor) =>
      askFor(
        "Image",
        IMAGE,
        (attrs) =>
          attrs.src && editor.chain().focus().insertContent({ type: "image", attrs }).run(),
      ),
  },
];

export const COMMENT_KEYS = "Mod-Alt-m";

export function beginComment(doc: OpenDocument): boolean {
  if (doc.connection.view.is_copy) return false;
  doc.review.beginComment();
  return (showsReview.value = true);
}

export function isAvailable({ schema }: Editor, action: Action): boolean {
  return action.needs.every((name) => name in schema.nodes || name in schema.marks);
}
