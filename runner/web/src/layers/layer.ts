// Something drawn over the text, which never reaches the document.

import { type EditorState, Plugin, PluginKey } from "@tiptap/pm/state";
import { Decoration, DecorationSet, type EditorView } from "@tiptap/pm/view";
import { ySyncPluginKey } from "@tiptap/y-tiptap";
import { type ComponentChild, render } from "preact";

export type Draw = (state: EditorState) => Decoration[];

export class Layer {
  private readonly key = new PluginKey<DecorationSet>();
  private draw: Draw = () => [];

  readonly plugin = new Plugin<DecorationSet>({
    key: this.key,
    state: {
      init: () => DecorationSet.empty,
      // Others' changes arrive as whole blocks, through which nothing can be mapped.
      apply: (tr, drawn, _, state) =>
        tr.getMeta(this.key) || (tr.docChanged && tr.getMeta(ySyncPluginKey))
          ? this.redraw(state)
          : drawn.map(tr.mapping, tr.doc),
    },
    props: { decorations: (state) => this.key.getState(state) },
  });

  /** A throw would keep a change out of the editor, whose next keystroke would then delete it for everyone. */
  private redraw(state: EditorState): DecorationSet {
    try {
      return DecorationSet.create(state.doc, this.draw(state));
    } catch (error) {
      reportError(error);
      return DecorationSet.empty;
    }
  }

  show(view: EditorView, draw: Draw): void {
    this.draw = draw;
    if (!view.isDestroyed) view.dispatch(view.state.tr.setMeta(this.key, true));
  }
}

/** A component in the text. It keeps its element, and so its focus, for as long as its `key` stays. */
export function island(
  at: number,
  key: string,
  tag: string,
  side: number,
  content: ComponentChild,
): Decoration {
  const mount = (): HTMLElement => {
    const element = document.createElement(tag);
    element.className = "island";
    render(content, element);
    return element;
  };
  const destroy = (element: Node): void => render(null, element);
  return Decoration.widget(at, mount, {
    key,
    side,
    destroy,
    marks: [],
    ignoreSelection: true,
    stopEvent: () => true,
  });
}
