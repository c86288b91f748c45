// One stock Hocuspocus provider that types single characters and times their acknowledgements.

import * as Y from "yjs";
import { HocuspocusEditor } from "../support/editors.js";
import { textsOf } from "../support/typing.js";

const SENTENCE = " and one more thing to note";

export class Typist {
  typed = "";

  /** When each acknowledged keystroke was made, and how long its acknowledgement took. */
  acknowledgements = [];

  #unacknowledged = [];
  #text;
  #caret;

  static async join(server, name, random) {
    // Without awareness, updates are all that the servers are measured on.
    const editor = await HocuspocusEditor.open(server, name, { awareness: null });
    await editor.acknowledged();
    return new Typist(name, editor, random);
  }

  constructor(name, editor, random) {
    this.name = name;
    this.editor = editor;
    this.#text = random.pick(textsOf(editor.ydoc));
    const [{ insert: unmarked }] = this.#text.toDelta();
    const endsOfWords = [...unmarked.matchAll(/ (?=\w)/g)].map(({ index }) => index);
    this.#moveCaret(random.pick(endsOfWords));

    editor.provider.on("unsyncedChanges", ({ number }) => {
      if (number >= this.#unacknowledged.length) return;
      const typedAt = this.#unacknowledged.shift();
      this.acknowledgements.push({ typedAt, latency: performance.now() - typedAt });
    });
  }

  type() {
    const { index } = Y.createAbsolutePositionFromRelativePosition(this.#caret, this.editor.ydoc);
    const character = SENTENCE[this.typed.length % SENTENCE.length];
    this.#unacknowledged.push(performance.now());
    this.#text.insert(index, character);
    this.#moveCaret(index + 1);
    this.typed += character;
  }

  /** The caret clings to the character before it, so that others' typing does not move it. */
  #moveCaret(index) {
    this.#caret = Y.createRelativePositionFromTypeIndex(this.#text, index, -1);
  }
}
