// Which panels show, and moving among them by keyboard.

import { signal } from "@preact/signals";
import type { Pins, Span } from "../editor/places";
import type { OpenDocument } from "../state/document";

// Below these widths, a panel lies over the text.
const roomForFiles = matchMedia("(min-width: 75rem)");
const roomForReview = matchMedia("(min-width: 56rem)");

export const showsFiles = signal(roomForFiles.matches);
export const showsReview = signal(roomForReview.matches);
roomForFiles.addEventListener("change", ({ matches }) => (showsFiles.value = matches));
roomForReview.addEventListener("change", ({ matches }) => (showsReview.value = matches));

export function uncoverText(): void {
  showsFiles.value &&= roomForFiles.matches;
  showsReview.value &&= roomForReview.matches;
}

export function reveal(doc: OpenDocument, place: Span | Pins | undefined): void {
  uncoverText();
  doc.goTo(place);
}

export function focusNextRegion(step: 1 | -1): void {
  const stops = ".tiptap, :is(button, input, select, textarea):not(:disabled, [tabindex='-1'])";
  const regions = [...document.querySelectorAll("[data-region]")].filter((it) =>
    it.querySelector(stops),
  );
  const here = regions.findIndex((region) => region.contains(document.activeElement));
  const next = regions.at((here + step) % regions.length);
  (next?.querySelector<HTMLElement>(".tiptap") ?? next?.querySelector<HTMLElement>(stops))?.focus({
    preventScroll: true,
  });
}

/** Makes the arrow keys move among a group's controls. */
export function moveFocus(
  event: KeyboardEvent,
  selector: string,
  [back, forth]: [string, string],
): void {
  if ((event.key !== back && event.key !== forth) || event.shiftKey) return;
  event.preventDefault();
  const controls = [
    ...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(selector),
  ];
  const at = controls.indexOf(event.target as HTMLElement) + (event.key === back ? -1 : 1);
  controls.at(at % controls.length)?.focus();
}
