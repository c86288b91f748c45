// Making, listing and withdrawing the guests' links.

import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { api } from "../live/api";
import { Fetched } from "../live/fetched";
import { openDialog, useDialogWork, valuesOf } from "../parts/Dialog";
import { CopyButton } from "../parts/KeptWords";
import type { Rank } from "../protocol";

function selectAll(input: HTMLInputElement | null): void {
  input?.select();
}

function Invitation(): VNode {
  const link = useSignal<{ name: string; address: string } | null>(null);
  /** Counts the changes to the form, so that a late answer is not shown beside other values. */
  const changes = useRef(0);
  const list = useRef<HTMLUListElement>(null);
  const guests = useMemo(() => new Fetched([], api.guests), []);
  useEffect(() => void guests.now(), []);
  const work = useDialogWork();
  const isLocal = ["127.0.0.1", "localhost", "[::1]"].includes(location.hostname);

  const forgetResult = (): void => {
    changes.current++;
    link.value = null;
    work.forgetProblem();
  };
  const invite = (event: SubmitEvent): void => {
    const values = valuesOf(event);
    const name = (values.name ?? "").trim();
    forgetResult();
    const asked = changes.current;
    work.start(async () => {
      const { token } = await api.invite(name, values.role as Rank);
      const address = new URL(`?token=${token}`, location.href).href;
      if (changes.current === asked) link.value = { name, address };
      await guests.now();
    });
  };
  const withdraw = (name: string): void => {
    // The button is about to go, and would take the focus with it.
    list.current?.focus();
    work.start(async () => {
      await api.withdraw(name);
      if (link.value?.name === name) link.value = null;
      await guests.now();
    });
  };
  return (
    <form onSubmit={invite} onInput={forgetResult}>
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
            <input key={link.value} readOnly value={link.value.address} ref={selectAll} />
            <CopyButton text={link.value.address} />
          </span>
        </label>
      )}
      {isLocal && (
        <p class="hint">
          This address works only on this machine. For others, put a proxy in front of the server.
        </p>
      )}
      {work.problem}
      <button class="primary">Make a link</button>
      <ul class="guests" ref={list} tabIndex={-1} aria-label="Guests">
        {guests.answer.value.map(({ name, role, admitted }) => (
          <li key={`${name}/${String(admitted)}`}>
            {name} <span class="tag">{role}</span>
            {!admitted && <span class="hint">Needs a new link for these documents</span>}
            <button
              type="button"
              class="quiet"
              aria-label={`Withdraw ${name}’s link`}
              onClick={() => withdraw(name)}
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
