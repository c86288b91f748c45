// One modal dialog at a time.

import { signal } from "@preact/signals";
import type { ComponentChild, VNode } from "preact";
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
