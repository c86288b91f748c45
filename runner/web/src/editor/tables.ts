// Commands for Markdown's tables, which have a header row and no merged cells.

import type { Node, NodeType } from "@tiptap/pm/model";
import { type Command, type EditorState, Selection, type Transaction } from "@tiptap/pm/state";

interface Cell {
  table: Node;
  /** Just inside the table. */
  start: number;
  row: number;
  column: number;
}

export function cellOf({ selection: { $from } }: EditorState): Cell | undefined {
  for (let depth = $from.depth - 2; depth > 0; depth--) {
    const table = $from.node(depth);
    if (table.type.name !== "table") continue;
    return {
      table,
      start: $from.start(depth),
      row: $from.index(depth),
      column: $from.index(depth + 1),
    };
  }
  return undefined;
}

function empty(type: NodeType | undefined, like?: Node): Node[] {
  const cell = type?.createAndFill(like?.attrs);
  return cell ? [cell] : [];
}

function before(tr: Transaction, start: number, row: number, column?: number): number {
  const rowStart = tr.doc.resolve(start).posAtIndex(row);
  return column === undefined ? rowStart : tr.doc.resolve(rowStart + 1).posAtIndex(column);
}

function goTo(tr: Transaction, start: number, row: number, column: number): void {
  const last = tr.doc.resolve(start).parent.child(row).childCount - 1;
  tr.setSelection(Selection.near(tr.doc.resolve(before(tr, start, row, Math.min(column, last)))));
}

/** `work` gives false if there is nothing for it to do. */
function inTable(work: (tr: Transaction, cell: Cell) => boolean): Command {
  return (state, dispatch) => {
    const [cell, tr] = [cellOf(state), state.tr];
    if (!cell || !work(tr, cell)) return false;
    dispatch?.(tr.scrollIntoView());
    return true;
  };
}

function addRowBelow(tr: Transaction, { table, start, row, column }: Cell): boolean {
  const model = table.child(0);
  const cells = model.children.flatMap((like) => empty(table.type.schema.nodes.tableCell, like));
  tr.insert(before(tr, start, row + 1), model.type.create(null, cells));
  goTo(tr, start, row + 1, column);
  return true;
}

export const addRow = inTable(addRowBelow);

export const addColumn = inTable((tr, { table, start, row, column }) => {
  table.forEach((cells, _, index) => {
    tr.insert(
      before(tr, start, index, Math.min(column + 1, cells.childCount)),
      empty(cells.lastChild?.type),
    );
  });
  goTo(tr, start, row, column + 1);
  return true;
});

export const deleteRow = inTable((tr, { start, row }) => {
  if (row > 0) tr.delete(before(tr, start, row), before(tr, start, row + 1));
  return row > 0;
});

export const deleteColumn = inTable((tr, { table, start, column }) => {
  table.forEach((cells, _, row) => {
    if (column >= cells.childCount || cells.childCount === 1) return;
    tr.delete(before(tr, start, row, column), before(tr, start, row, column + 1));
  });
  return tr.docChanged;
});

export const deleteTable = inTable(
  (tr, { table, start }) => tr.delete(start - 1, start - 1 + table.nodeSize).docChanged,
);

/** A cell holds one line, so Enter goes down. */
export const goDown = inTable((tr, cell) => {
  if (cell.row + 1 === cell.table.childCount) return addRowBelow(tr, cell);
  goTo(tr, cell.start, cell.row + 1, cell.column);
  return true;
});

/** At either end it does nothing, which lets Tab leave the editor. */
export function goSideways(step: 1 | -1): Command {
  return inTable((tr, { table, start, row, column }) => {
    if (table.child(row).maybeChild(column + step)) goTo(tr, start, row, column + step);
    else if (table.maybeChild(row + step)) goTo(tr, start, row + step, step > 0 ? 0 : Infinity);
    return tr.selectionSet;
  });
}

export const insertTable: Command = (state, dispatch) => {
  const { table, tableRow, tableHeader, tableCell } = state.schema.nodes;
  if (!table || !tableRow || cellOf(state)) return false;
  const row = (type?: NodeType): Node => tableRow.create(null, [...empty(type), ...empty(type)]);
  const { $to } = state.selection;
  const at = $to.depth > 0 ? $to.after(1) : $to.pos;
  const tr = state.tr.insert(
    at,
    table.create(null, [tableHeader ?? tableCell, tableCell].map(row)),
  );
  goTo(tr, at + 1, 0, 0);
  dispatch?.(tr.scrollIntoView());
  return true;
};
