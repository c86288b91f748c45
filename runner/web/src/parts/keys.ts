const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** "Mod-Alt-m" as the person's keyboard has it. */
export function keyName(keys: string): string {
  const names: Record<string, string> = IS_APPLE
    ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" }
    : { Mod: "Ctrl" };
  const parts = keys
    .split("-")
    .map((part) => names[part] ?? (part.length === 1 ? part.toUpperCase() : part));
  return parts.join(IS_APPLE ? "" : "+");
}

/** Enter sends a text area's form, and Shift-Enter begins a line. */
export function submitOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  (event.target as HTMLTextAreaElement).form?.requestSubmit();
}
