// The front matter, as the text that the file has.

import { useSignal } from "@preact/signals";
import { diffChars } from "diff";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type * as Y from "yjs";
import { FRONT_MATTER_TYPING } from "../editor/history";
import type { OpenDocument } from "../state/document";

/** What lies between the fences, which are not for editing, and where that begins. */
function bodyOf(text: string): { start: number; body: string } {
  const [, open = "", body = text] =
    /^(\s*(?:---|\+\+\+).*\n)([^]*?)\n?(?:^(?:---|\+\+\+|\.\.\.)\s*)(?![^])/m.exec(text) ?? [];
  return { start: open.length, body };
}

/** Changes only the characters that differ, which leaves room for others' typing. */
function write(shared: Y.Text, typed: string): void {
  const old = shared.toJSON();
  const { start, body } = bodyOf(old);
  const rest = old.slice(start + body.length);
  let next = `${old.slice(0, start)}${typed}${start > 0 && !rest.startsWith("\n") ? "\n" : ""}${rest}`;
  if (old === "") next = `---\n${typed}\n---\n`;
  if (typed === "") next = "";
  const delta = diffChars(old, next).map(({ added, removed, value }) => {
    if (added) return { insert: value };
    return removed ? { delete: value.length } : { retain: value.length };
  });
  shared.doc?.transact(() => shared.applyDelta(delta), FRONT_MATTER_TYPING);
}

export function FrontMatter({ doc }: { doc: OpenDocument }): VNode | null {
  const { frontMatter: shared, showsFrontMatter, connection } = doc;
  const [area, body] = [useRef<HTMLTextAreaElement>(null), useSignal(bodyOf(shared.toJSON()).body)];
  useLayoutEffect(() => {
    const show = ({ delta }: Partial<Y.YTextEvent> = {}): void => {
      const { start, body: text } = bodyOf(shared.toJSON());
      const element = area.current;
      body.value = text;
      if (!element || element.value === text) return;
      const moved = (at: number): number => {
        let seen = -start;
        for (const { insert, retain = 0, delete: gone = 0 } of delta ?? []) {
          if (seen >= at) break;
          const length = typeof insert === "string" ? insert.length : 0;
          [at, seen] = [at + length - Math.min(gone, at - seen), seen + retain + length];
        }
        return at;
      };
      const [from, to] = [moved(element.selectionStart), moved(element.selectionEnd)];
      element.value = text;
      element.setSelectionRange(from, to);
    };
    show();
    shared.observe(show);
    return () => shared.unobserve(show);
  }, [shared]);
  const isReadOnly = connection.view.read_only || connection.refusal.value !== null;
  return (
    <details
      class="front-matter"
      hidden={isReadOnly && !body.value}
      data-empty={!body.value}
      open={showsFrontMatter.value}
      onToggle={({ currentTarget }) => (showsFrontMatter.value = currentTarget.open)}
    >
      <summary>
        Front matter <span>{body.value.slice(0, 300).split("\n").join("  ·  ")}</span>
      </summary>
      <textarea
        ref={area}
        class="source"
        aria-label="Front matter"
        spellcheck={false}
        readOnly={isReadOnly}
        rows={body.value.split("\n").length}
        onInput={({ currentTarget }) => write(shared, currentTarget.value)}
      />
    </details>
  );
}
