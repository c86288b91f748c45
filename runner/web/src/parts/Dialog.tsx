// One modal dialog at a time.

import { signal, useSignal } from "@preact/signals";
import type { ComponentChild, VNode } from "preact";
import { useRef } from "preact/hooks";
import { messageOf } from "../live/api";
import { IconButton } from "./Icon";

const shown = signal<{ title: string; content: ComponentChild } | null>(null);

export function openDialog(title: string, content: ComponentChild): void {
  shown.value = { title, content };
}

/** The browser gives the focus back to where it was. */
export function closeDialog(): void {
  document.querySelector("dialog")?.close();
  shown.value = null;
}

function showModal(dialog: HTMLDialogElement | null): void {
  if (dialog && !dialog.open) dialog.showModal();
}

export function Dialog(): VNode | null {
  if (!shown.value) return null;
  return (
    <dialog key={shown.value} ref={showModal} aria-labelledby="dialog-title" onCancel={closeDialog}>
      <h2 id="dialog-title">{shown.value.title}</h2>
      {shown.value.content}
      <IconButton icon="close" label="Close" onClick={closeDialog} />
    </dialog>
  );
}

export interface Field {
  name: string;
  label: string;
  value?: string;
  isLong?: boolean;
}

export function valuesOf(event: SubmitEvent): Record<string, string> {
  event.preventDefault();
  return Object.fromEntries(new FormData(event.target as HTMLFormElement)) as Record<
    string,
    string
  >;
}

interface DialogWork {
  /** Waits its turn, so that the answer that comes last is to what was asked last. */
  start: (work: () => Promise<void>) => void;
  problem: VNode;
  forgetProblem: () => void;
}

/** Work whose failure shows in the dialog, above which nothing else can be seen. */
export function useDialogWork(): DialogWork {
  const problem = useSignal("");
  const queue = useRef(Promise.resolve());
  const forgetProblem = (): void => void (problem.value = "");
  return {
    start: (work) => {
      forgetProblem();
      queue.current = queue.current.then(work).catch((error: unknown) => {
        problem.value = messageOf(error);
      });
    },
    problem: (
      <p class="problem" role="alert">
        {problem.value}
      </p>
    ),
    forgetProblem,
  };
}

export function askFor(
  title: string,
  fields: Field[],
  apply: (values: Record<string, string>) => void,
): void {
  const submit = (event: SubmitEvent): void => {
    const values = valuesOf(event);
    closeDialog();
    apply(values);
  };
  openDialog(
    title,
    <form onSubmit={submit}>
      {fields.map(({ name, label, value, isLong }) => (
        <label key={name}>
          {label}
          {isLong ? (
            <textarea class="source" name={name} rows={8} defaultValue={value} />
          ) : (
            <input name={name} defaultValue={value} autocomplete="off" />
          )}
        </label>
      ))}
      <button class="primary">Apply</button>
    </form>,
  );
}
