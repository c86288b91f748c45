import type { Signal } from "@preact/signals";
import type { Command } from "@tiptap/pm/state";
import type { VNode } from "preact";
import { addColumn, addRow, cellOf, deleteColumn, deleteRow, deleteTable } from "../editor/tables";
import { makeRoom, run } from "../editor/typing";
import { IconButton } from "../parts/Icon";
import { keyName } from "../parts/keys";
import { attempt } from "../parts/notice";
import type { OpenDocument } from "../state/document";
import {
  type Action,
  beginComment,
  BLOCKS,
  COMMENT_KEYS,
  editObject,
  isAvailable,
  MARKS,
  STYLES,
} from "./actions";
import { moveFocus } from "./panels";

const TABLE: [string, Command][] = [
  ["Add row", addRow],
  ["Add column", addColumn],
  ["Delete row", deleteRow],
  ["Delete column", deleteColumn],
  ["Delete table", deleteTable],
];

/** A click on a button leaves the caret where it is. */
function keepFocus(event: MouseEvent): void {
  if ((event.target as HTMLElement).closest("button")) event.preventDefault();
}

function Formatting({ doc }: { doc: OpenDocument }): VNode {
  const [editor, state] = [doc.editor, doc.state.value];
  const perform = (work: () => unknown): void => {
    editor.view.focus();
    makeRoom(editor.view);
    work();
  };
  const button = (action: Action): VNode => (
    <IconButton
      key={action.label}
      icon={action.icon ?? "dash"}
      label={action.label}
      title={action.keys ? `${action.label} (${keyName(action.keys)})` : action.label}
      tabIndex={-1}
      aria-pressed={action.isActive?.(editor)}
      onClick={() => perform(() => action.run(editor))}
    />
  );
  const available = (actions: Action[]): Action[] =>
    actions.filter((it) => isAvailable(editor, it));
  const styles = available(STYLES);
  const isInCode = state.selection.$from.parent.type.name === "codeBlock";
  const isInTable = cellOf(state) !== undefined;
  return (
    <>
      {isInTable && (
        <select
          aria-label="Table"
          tabIndex={-1}
          value=""
          onChange={({ currentTarget }) => {
            const command = TABLE[currentTarget.selectedIndex - 1]?.[1];
            currentTarget.value = "";
            if (command) perform(() => run(editor, command));
          }}
        >
          <option value="" disabled>
            Table
          </option>
          {TABLE.map(([label]) => (
            <option key={label}>{label}</option>
          ))}
        </select>
      )}
      {styles.length > 1 && !isInTable && (
        <select
          aria-label="Style"
          tabIndex={-1}
          value={Math.max(
            styles.findIndex((it) => it.isActive?.(editor)),
            0,
          )}
          onChange={({ currentTarget }) =>
            perform(() => styles[currentTarget.selectedIndex]?.run(editor))
          }
        >
          {styles.map(({ label }, index) => (
            <option key={label} value={index}>
              {label}
            </option>
          ))}
        </select>
      )}
      <span class="group">{available(MARKS).map(button)}</span>
      <span class="group">
        {isInCode ? (
          <button class="quiet" tabIndex={-1} onClick={() => perform(() => editObject(editor))}>
            Language
          </button>
        ) : (
          !isInTable && available(BLOCKS).map(button)
        )}
      </span>
    </>
  );
}

export function Toolbar({
  doc,
  tintsBots,
}: {
  doc: OpenDocument;
  tintsBots: Signal<boolean>;
}): VNode {
  const { history, connection } = doc;
  const isEditable =
    !connection.view.read_only &&
    connection.refusal.value === null &&
    doc.violation.value === undefined;
  return (
    <div class="toolbar" data-region>
      <div
        role="toolbar"
        aria-label="Editing"
        onMouseDown={keepFocus}
        onKeyDown={(event) => moveFocus(event, "button, select", ["ArrowLeft", "ArrowRight"])}
      >
        <span class="group">
          <IconButton
            icon="undo"
            label="Undo"
            aria-disabled={!history.canUndo.value}
            onClick={() => void attempt(history.undo())}
          />
          <IconButton
            icon="redo"
            label="Redo"
            tabIndex={-1}
            aria-disabled={!history.canRedo.value}
            onClick={() => void attempt(history.redo())}
          />
        </span>
        {isEditable && <Formatting doc={doc} />}
        {!connection.view.is_copy && (
          <IconButton
            icon="comment"
            label="Comment"
            title={`Comment (${keyName(COMMENT_KEYS)})`}
            tabIndex={-1}
            onClick={() => beginComment(doc)}
          />
        )}
      </div>
      <label class="switch">
        <input
          type="checkbox"
          role="switch"
          checked={tintsBots.value}
          onChange={({ currentTarget }) => (tintsBots.value = currentTarget.checked)}
        />
        Tint bots’ text
      </label>
    </div>
  );
}
