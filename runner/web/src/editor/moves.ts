// Yjs cannot move text. When a block is split, joined, restyled or restored, its characters are
// deleted and others inserted. This finds which became which, so that what held on to them can follow.

import type { Editor } from "@tiptap/core";
import { TextSelection } from "@tiptap/pm/state";
import { ySyncPluginKey } from "@tiptap/y-tiptap";
import * as Y from "yjs";
import { spanOf } from "./places";

export interface Move {
  from: Y.ID;
  to: Y.ID;
}

interface Character {
  id: Y.ID;
  text: string;
}

const after = ({ client, clock }: Y.ID, count: number): Y.ID => Y.createID(client, clock + count);

/** One for each character. The transaction has to be just ending, while deleted text is still there. */
export function movesIn(fragment: Y.XmlFragment, transaction: Y.Transaction): Move[] {
  const isNew = ({ client, clock }: Y.ID): boolean =>
    clock >= (transaction.beforeState.get(client) ?? 0);
  const [gone, came, moves]: [Character[], Character[], Move[]] = [[], [], []];
  const walk = (parent: Y.AbstractType<unknown>): void => {
    for (let item = parent._start; item; item = item.right) {
      const { content, redone, deleted } = item;
      if (content instanceof Y.ContentType) walk(content.type as Y.AbstractType<unknown>);
      if (!(content instanceof Y.ContentString) || !(deleted || isNew(item.lastId))) continue;
      for (let at = 0; at < item.length; at++) {
        const character = { id: after(item.id, at), text: content.str.charAt(at) };
        if (redone && isNew(redone)) moves.push({ from: character.id, to: after(redone, at) });
        else if (!deleted && isNew(character.id)) came.push(character);
        else if (!isNew(character.id) && Y.isDeleted(transaction.deleteSet, character.id))
          gone.push(character);
      }
    }
  };
  const changed: ReadonlyMap<unknown, unknown> = transaction.changedParentTypes;
  const hasInserted = [...transaction.afterState].some(
    ([client, clock]) => clock > (transaction.beforeState.get(client) ?? 0),
  );
  const mayReplace =
    transaction.deleteSet.clients.size > 0 || transaction.origin instanceof Y.UndoManager;
  if (!hasInserted || !mayReplace || !changed.has(fragment)) return [];
  walk(fragment as Y.AbstractType<unknown>);
  // The rest is the same text at either end, around whatever was typed with it.
  const pair = (next: (all: Character[]) => Character | undefined): void => {
    for (
      let [old, now] = [next(gone), next(came)];
      old && now?.text === old.text;
      [old, now] = [next(gone), next(came)]
    ) {
      moves.push({ from: old.id, to: now.id });
      gone.pop();
      came.pop();
    }
  };
  for (let end = 0; end < 2; end++) {
    pair((all) => all.at(-1));
    gone.reverse();
    came.reverse();
  }
  return moves;
}

export function movedTo(moves: Move[], id: Y.ID | null | undefined): Y.ID | undefined {
  return id ? moves.find(({ from }) => Y.compareIDs(from, id))?.to : undefined;
}

/** Keeps this person's caret with its words when someone else has moved them. */
export function followWithCaret(editor: Editor, moves: Move[]): void {
  const { state, view } = editor;
  const before = ySyncPluginKey.getState(state)?.binding.beforeTransactionSelection;
  const [anchor, head] = [before?.anchor, before?.head].map((end) => {
    const item = movedTo(moves, end?.item);
    const pin = item && new Y.RelativePosition(null, null, item, end?.assoc);
    return pin && spanOf(state, { from: pin, to: pin })?.to;
  });
  if (anchor === undefined && head === undefined) return;
  const { selection, doc, tr } = state;
  view.dispatch(
    tr.setSelection(
      TextSelection.between(
        doc.resolve(anchor ?? selection.anchor),
        doc.resolve(head ?? selection.head),
      ),
    ),
  );
}
