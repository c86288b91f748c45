// Typing that cannot go into its document, shown so that it can be copied.

import type { VNode } from "preact";

export function CopyButton({ text }: { text: string }): VNode | null {
  if (!isSecureContext) return null;
  return (
    <button type="button" onClick={() => void navigator.clipboard.writeText(text)}>
      Copy
    </button>
  );
}

interface KeptWordsProps {
  reason: string;
  words: string;
  discard: () => void;
}

export function KeptWords({ reason, words, discard }: KeptWordsProps): VNode {
  return (
    <div class="banner" role="alert">
      <p>
        <b>{reason}</b>{" "}
        <span class="kept-words" tabIndex={0}>
          {words}
        </span>
      </p>
      <span class="buttons">
        <CopyButton text={words} />
        <button onClick={discard}>Discard</button>
      </span>
    </div>
  );
}
