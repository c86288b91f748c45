// The standing rules, invitations, and the list of keys.

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { api, messageOf } from "../live/api";
import { Fetched } from "../live/fetched";
import { closeDialog, openDialog, valuesOf } from "../parts/Dialog";
import { keyName } from "../parts/keys";
import { attempt } from "../parts/notice";
import type { Rank } from "../protocol";
import type { Workspace } from "../state/workspace";
import { BLOCKS, COMMENT_KEYS, MARKS } from "./actions";

/** A form whose failure shows in the dialog, above which nothing else can be seen. */
function useSubmit(
  work: (values: Record<string, string>) => Promise<void>,
): [(event: SubmitEvent) => void, VNode] {
  const problem = useSignal("");
  const submit = (event: SubmitEvent): void => {
    problem.value = "";
    work(valuesOf(event)).catch((error: unknown) => (problem.value = messageOf(error)));
  };
  return [
    submit,
    <p class="problem" role="alert">
      {problem.value}
    </p>,
  ];
}

function Rules({ workspace }: { workspace: Workspace }): VNode {
  const [submit, problem] = useSubmit(async ({ rules = "" }) => {
    await workspace.setRules(
      rules
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    );
    closeDialog();
  });
  const { overview, me } = workspace;
  return (
    <form onSubmit={submit}>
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
      {problem}
      {me.isOwner && <button class="primary">Save</button>}
    </form>
  );
}

export function openRules(workspace: Workspace): void {
  void workspace
    .refreshRules()
    .then(() => openDialog("Standing rules", <Rules workspace={workspace} />));
}

function Invitation(): VNode {
  const link = useSignal("");
  const guests = useMemo(() => new Fetched([], api.guests), []);
  useEffect(() => void guests.now(), [link.value]);
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);
  const [submit, problem] = useSubmit(async ({ name = "", role }) => {
    const { token } = await api.invite(name.trim(), role as Rank);
    link.value = new URL(`?token=${token}`, location.href).href;
  });
  return (
    <form onSubmit={submit}>
      <label>
        Name
        <input name="name" required autocomplete="off" />
      </label>
      <label>
        Role
        <select name="role">
          <option value="writer">Writer: edits, accepts and rejects</option>
          <option value="reviewer">Reviewer: reads and comments</option>
        </select>
      </label>
      {link.value && (
        <label>
          Their link, which replaces any earlier one for this name
          <span class="buttons">
            <input key={link.value} readOnly value={link.value} ref={(input) => input?.select()} />
            {isSecureContext && (
              <button type="button" onClick={() => void navigator.clipboard.writeText(link.value)}>
                Copy
              </button>
            )}
          </span>
        </label>
      )}
      {isLocal && (
        <p class="hint">
          This address works only on this machine. For others, put a proxy in front of the server.
        </p>
      )}
      {problem}
      <button class="primary">Make a link</button>
      <ul class="guests">
        {guests.answer.value.map(({ name, role }) => (
          <li key={name}>
            {name} <span class="tag">{role}</span>
            <button
              type="button"
              class="quiet"
              aria-label={`Withdraw ${name}’s link`}
              onClick={() => void attempt(api.withdraw(name).then(() => guests.now()))}
            >
              Withdraw
            </button>
          </li>
        ))}
      </ul>
    </form>
  );
}

export function openInvitation(): void {
  openDialog("Invite someone", <Invitation />);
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
