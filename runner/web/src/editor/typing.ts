// Keys and Markdown shorthands. Each is there only if the schema has its type.

import {
  type Editor,
  Extension,
  InputRule,
  markInputRule,
  textblockTypeInputRule,
  wrappingInputRule,
} from "@tiptap/core";
import { dropCursor } from "@tiptap/pm/dropcursor";
import { gapCursor } from "@tiptap/pm/gapcursor";
import type { Schema } from "@tiptap/pm/model";
import {
  type Command,
  type EditorState,
  Plugin,
  Selection,
  type Transaction,
} from "@tiptap/pm/state";
import type { EditorView } from "@tiptap/pm/view";
import { ySyncPluginKey } from "@tiptap/y-tiptap";
import { goDown, goSideways } from "./tables";

export function run(editor: Editor, command: Command): boolean {
  return command(editor.state, editor.view.dispatch, editor.view);
}

/** The list item that directly holds the caret's block. */
function itemAt({
  selection: { $from },
}: EditorState): { at: number; checked: unknown } | undefined {
  const item = $from.depth > 1 ? $from.node(-1) : undefined;
  return item?.type.name === "listItem"
    ? { at: $from.before(-1), checked: item.attrs.checked }
    : undefined;
}

export function isInTask(state: EditorState): boolean {
  return typeof itemAt(state)?.checked === "boolean";
}

export function toggleTask(editor: Editor): boolean {
  if (!itemAt(editor.state)) editor.commands.toggleList("bulletList", "listItem");
  return editor.commands.updateAttributes("listItem", {
    checked: isInTask(editor.state) ? null : false,
  });
}

const tick: Command = (state, dispatch) => {
  const item = itemAt(state);
  if (typeof item?.checked !== "boolean") return false;
  dispatch?.(state.tr.setNodeAttribute(item.at, "checked", !item.checked));
  return true;
};

function shorthands({ nodes, marks }: Schema): InputRule[] {
  const { heading, codeBlock, blockquote, bulletList, orderedList, horizontalRule, listItem } =
    nodes;
  const { bold, italic, strike, code, link } = marks;
  const rules = [
    heading &&
      textblockTypeInputRule({
        find: /^(#{1,6}) $/,
        type: heading,
        getAttributes: (it) => ({ level: it[1]?.length }),
      }),
    codeBlock &&
      textblockTypeInputRule({
        find: /^```(\w+)?\s$/,
        type: codeBlock,
        getAttributes: (it) => ({ language: it[1] ?? null }),
      }),
    blockquote && wrappingInputRule({ find: /^> $/, type: blockquote }),
    bulletList && wrappingInputRule({ find: /^[-*+] $/, type: bulletList }),
    orderedList &&
      wrappingInputRule({
        find: /^(\d{1,9})\. $/,
        type: orderedList,
        getAttributes: (it) => ({ start: Number(it[1]) }),
      }),
    code && markInputRule({ find: /(?<!`)(`([^`]+)`)$/, type: code }),
    bold && markInputRule({ find: /(?:^|[\s(])(\*\*([^*\s](?:[^*]*[^*\s])?)\*\*)$/, type: bold }),
    italic && markInputRule({ find: /(?:^|[\s(])(\*([^*\s](?:[^*]*[^*\s])?)\*)$/, type: italic }),
    italic && markInputRule({ find: /(?:^|[\s(])(_([^_\s](?:[^_]*[^_\s])?)_)$/, type: italic }),
    strike && markInputRule({ find: /(?:^|[\s(])(~~([^~]+)~~)$/, type: strike }),
    link &&
      new InputRule({
        find: /\[([^[\]]+)\]\(((?:[^\s()]|\([^\s()]*\))+)\)$/,
        handler: ({ state: { tr, schema }, range, match: [, words = "", href] }) => {
          tr.replaceWith(range.from, range.to, schema.text(words, [link.create({ href })]));
        },
      }),
    horizontalRule &&
      new InputRule({
        find: /^---$/,
        handler: ({ state: { tr }, range }) => {
          tr.delete(range.from, range.to).insert(range.from - 1, horizontalRule.create());
        },
      }),
    listItem?.spec.attrs?.checked &&
      new InputRule({
        find: /^\[([ x]?)\] $/,
        handler: ({ state, range, match, chain }) => {
          const cleared = chain().deleteRange(range);
          const listed = itemAt(state) ? cleared : cleared.wrapInList("bulletList");
          listed.updateAttributes("listItem", { checked: match[1] === "x" }).run();
        },
      }),
  ];
  return rules.filter((rule) => rule !== undefined);
}

/** Markdown has empty files, quotes and items, in which a browser has nowhere to put the caret. */
function withParagraph(state: EditorState): Transaction | undefined {
  const { $from, empty } = state.selection;
  const block = $from.parent.contentMatchAt(0).defaultType;
  if ($from.parent.childCount > 0 || !block?.isTextblock || (!empty && state.doc.childCount > 0))
    return undefined;
  const tr = state.tr.insert($from.pos, block.create());
  return tr.setSelection(Selection.near(tr.doc.resolve($from.pos)));
}

/** Comes just before input, so that looking at a document changes nothing. */
export function makeRoom(view: EditorView): false {
  const tr = view.editable ? withParagraph(view.state) : undefined;
  if (tr) view.dispatch(tr.setMeta("addToHistory", false));
  return false;
}

const roomToType = new Plugin({
  appendTransaction: (changes, _, state) =>
    changes.some((tr) => tr.docChanged && !tr.getMeta(ySyncPluginKey))
      ? withParagraph(state)
      : null,
  props: {
    handleDOMEvents: {
      paste: makeRoom,
      compositionstart: makeRoom,
      keydown: (view, { key, ctrlKey, metaKey, altKey }) =>
        (key.length === 1 || key === "Enter" || key === "Unidentified") &&
        (altKey || !(ctrlKey || metaKey)) &&
        makeRoom(view),
    },
  },
});

const checkboxes = new Plugin({
  props: {
    handleDOMEvents: {
      click: (view, event) => {
        const box = event.target;
        if (!(box instanceof HTMLInputElement) || !box.nextSibling) return false;
        if (!view.editable) event.preventDefault();
        else
          view.dispatch(
            view.state.tr.setNodeAttribute(
              view.posAtDOM(box.nextSibling, 0) - 1,
              "checked",
              box.checked,
            ),
          );
        return true;
      },
    },
  },
});

export const Typing = Extension.create({
  name: "typing",
  addInputRules() {
    return shorthands(this.editor.schema);
  },
  addProseMirrorPlugins: () => [
    roomToType,
    checkboxes,
    gapCursor(),
    dropCursor({ color: false, class: "drop-cursor" }),
  ],
  addKeyboardShortcuts() {
    const { editor } = this;
    const inItem = (): boolean => itemAt(editor.state) !== undefined;
    const isAtStart = (): boolean =>
      editor.state.selection.empty && editor.state.selection.$from.parentOffset === 0;
    const isIn = (name: string): boolean => editor.state.selection.$from.parent.type.name === name;
    return {
      Enter: () =>
        run(editor, goDown) ||
        (inItem() &&
          !isIn("codeBlock") &&
          editor.commands.splitListItem(
            "listItem",
            isInTask(editor.state) ? { checked: false } : {},
          )),
      "Shift-Enter": () =>
        "hardBreak" in editor.schema.nodes &&
        !isIn("codeBlock") &&
        editor.commands.insertContent({ type: "hardBreak" }),
      "Mod-Enter": () => run(editor, tick),
      Backspace: () => {
        if (editor.commands.undoInputRule()) return true;
        if (!isAtStart()) return false;
        if (
          isIn("heading") ||
          (isIn("codeBlock") && !editor.state.selection.$from.parent.content.size)
        ) {
          return "paragraph" in editor.schema.nodes && editor.commands.setNode("paragraph");
        }
        return (
          inItem() &&
          editor.state.selection.$from.index(-1) === 0 &&
          editor.commands.liftListItem("listItem")
        );
      },
      Tab: () =>
        run(editor, goSideways(1)) ||
        (inItem() && isAtStart() && editor.commands.sinkListItem("listItem")),
      "Shift-Tab": () =>
        run(editor, goSideways(-1)) ||
        (inItem() &&
          isAtStart() &&
          editor.state.selection.$from.depth > 4 &&
          editor.commands.liftListItem("listItem")),
    };
  },
});
