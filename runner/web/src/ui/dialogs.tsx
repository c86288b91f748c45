// The standing rules, and the list of keys.

import type { VNode } from "preact";
import { closeDialog, openDialog, useDialogWork, valuesOf } from "../parts/Dialog";
import { keyName } from "../parts/keys";
import type { Workspace } from "../state/workspace";
import { BLOCKS, COMMENT_KEYS, MARKS } from "./actions";

function Rules({ workspace }: { workspace: Workspace }): VNode {
  const work = useDialogWork();
  const submit = (event: SubmitEvent): void => {
    const lines = (valuesOf(event).rules ?? "").split("\n").map((line) => line.trim());
    work.start(() => workspace.setRules(lines.filter(Boolean)).then(closeDialog));
  };
  const { overview, me } = workspace;
  return (
    <form onSubmit={submit} onInput={work.forgetProblem}>
      <label>
        Every bot is told these at each step. Write one on each line.
        <textarea
          name="rules"
          rows={6}
          readOnly={!me.isOwner}
          defaultValue={workspace.rules.value.join("\n")}
        />
      </label>
      {overview.rules.length > 0 && (
        <p class="hint">The manifest adds: {overview.rules.join(" ")}</p>
      )}
      {work.problem}
      {me.isOwner && <button class="primary">Save</button>}
    </form>
  );
}

export function openRules(workspace: Workspace): void {
  void workspace
    .refreshRules()
    .then(() => openDialog("Standing rules", <Rules workspace={workspace} />));
}

export function openShortcuts(): void {
  const keys = [
    ["Next or previous part of the page", "F6", "Shift-F6"],
    ["Among files, tabs and the toolbar", "Arrows"],
    ["Move or close a tab", "Shift-Arrows", "Delete"],
    ["Undo or redo your typing and reviewing", "Mod-z", "Mod-Shift-z"],
    ["Comment", COMMENT_KEYS],
    ["Heading, or back to text", "Mod-Alt-1…6", "Mod-Alt-0"],
    ...[...MARKS, ...BLOCKS].flatMap(({ label, keys }) => (keys ? [[label, keys]] : [])),
    ["Tick a task, or leave a code block", "Mod-Enter"],
    ["Nest an item from its start; next cell", "Tab"],
    ["Edit the selected image or HTML", "Enter"],
    ["Open a link", "Mod-Click"],
  ];
  openDialog(
    "Keyboard",
    <dl class="shortcuts" tabIndex={0}>
      {keys.map(([label, ...own]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {own.map((it) => (
              <kbd key={it}>{keyName(it)}</kbd>
            ))}
          </dd>
        </div>
      ))}
    </dl>,
  );
}
