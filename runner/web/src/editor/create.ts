import { Editor, Extension } from "@tiptap/core";
import type { Schema } from "@tiptap/pm/model";
import type { Plugin } from "@tiptap/pm/state";
import { ySyncPlugin, yUndoPlugin } from "@tiptap/y-tiptap";
import * as Y from "yjs";
import type { Connection } from "../live/connection";

import { extensionsFor, type Spec } from "./schema";
import { Typing } from "./typing";

export function createEditor(
  connection: Connection,
  undoManager: Y.UndoManager,
  plugins: Plugin[],
): Editor {
  const { name, view, fragment } = connection;
  const Shared = Extension.create({
    name: "shared",
    priority: 1000,
    addProseMirrorPlugins: () => [
      // With a handler, what breaks the schema makes the editor read-only. Without, it is deleted for everyone.
      ySyncPlugin(fragment, { onInvalidContent: () => undefined }),
      yUndoPlugin({ undoManager }),
      ...plugins,
    ],
  });
  return new Editor({
    element: document.createElement("div"),
    extensions: [...extensionsFor(view.schema as Spec), Shared, Typing],
    editable: !view.read_only,
    injectCSS: false,
    enableCoreExtensions: { delete: false },
    editorProps: {
      attributes: {
        role: "textbox",
        "aria-label": name,
        "aria-multiline": "true",
        "aria-readonly": String(view.read_only),
        tabindex: "0",
      },
      scrollMargin: 80,
      scrollThreshold: 40,
    },
  });
}

/** Removes containers that must hold something and are empty, as two deletions at once can leave a list. */
export function removeEmptyBlocks(parent: Y.XmlFragment, schema: Schema): void {
  for (const [index, child] of [...parent.toArray().entries()].reverse()) {
    if (!(child instanceof Y.XmlElement)) continue;
    removeEmptyBlocks(child, schema);
    if (child.length === 0 && schema.nodes[child.nodeName]?.contentMatch.validEnd === false)
      parent.delete(index);
  }
}
