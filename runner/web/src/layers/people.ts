// Other people's carets, in the awareness field that stock editors use. The stock plugin throws on a
// malformed one, which keeps others' changes out of the editor.

import { Plugin } from "@tiptap/pm/state";
import { Decoration, type EditorView } from "@tiptap/pm/view";
import type { Awareness } from "y-protocols/awareness";
import { pin, spanOf } from "../editor/places";
import { cursorOf, type Person, personOf } from "../live/presence";
import type { Draw } from "./layer";

function caret({ name, color }: Person): HTMLElement {
  const element = document.createElement("span");
  element.className = "caret";
  element.dataset.name = name;
  element.style.setProperty("--color", color);
  return element;
}

export function drawPeople(awareness: Awareness): Draw {
  return (state) =>
    [...awareness.getStates()].flatMap(([client, theirs]) => {
      const ends = client === awareness.clientID ? [] : cursorOf(theirs);
      const [anchor, head] = ends.map((end) => spanOf(state, { from: end, to: end })?.from);
      if (anchor === undefined || head === undefined) return [];
      const person = personOf(theirs.user);
      const range = { class: "others-selection", style: `--color: ${person.color}` };
      const spec = {
        key: `${client} ${person.name} ${person.color}`,
        side: 10,
        marks: [],
        ignoreSelection: true,
      };
      return [
        Decoration.widget(head, () => caret(person), spec),
        Decoration.inline(Math.min(anchor, head), Math.max(anchor, head), range),
      ];
    });
}

/** Tells the others where this person is, at most once a frame. */
export function shareCaret(awareness: Awareness): Plugin {
  let frame = 0;
  const share = (view: EditorView): void => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => {
      const { anchor, head } = view.state.selection;
      const [from, to] = [anchor, head].map((at) => pin(view.state, { from: at, to: at }).to);
      const cursor = view.dom.contains(document.activeElement) ? { anchor: from, head: to } : null;
      if (JSON.stringify(cursor) !== JSON.stringify(awareness.getLocalState()?.cursor))
        awareness.setLocalStateField("cursor", cursor);
    });
  };
  return new Plugin({
    view: () => ({ update: share, destroy: () => cancelAnimationFrame(frame) }),
    props: { handleDOMEvents: { focus: share, blur: share } },
  });
}
