import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { colorFor } from "../live/presence";
import { Initial } from "../parts/Badge";
import { Face } from "../parts/Face";
import { keyName, submitOnEnter } from "../parts/keys";
import type { Thread, ThreadMessage } from "../protocol";
import type { OpenDocument } from "../state/document";
import { COMMENT_KEYS } from "./actions";
import { reveal, uncoverText } from "./panels";

interface ComposerProps {
  label: string;
  /** The text stays until this has gone well. */
  send: (text: string) => Promise<boolean>;
  cancel?: () => void;
  children?: VNode;
}

function Composer({ label, send, cancel, children }: ComposerProps): VNode {
  const [text, isBusy, area] = [useSignal(""), useSignal(false), useRef<HTMLTextAreaElement>(null)];
  useLayoutEffect(() => {
    if (cancel) area.current?.focus();
  }, []);
  const submit = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if (isBusy.value || !text.value.trim()) return;
    isBusy.value = true;
    if (await send(text.value.trim())) text.value = "";
    isBusy.value = false;
  };
  return (
    <form
      class="composer"
      onSubmit={(event) => void submit(event)}
      onKeyDown={(event) => event.key === "Escape" && cancel?.()}
    >
      <textarea
        ref={area}
        rows={1}
        aria-label={label}
        placeholder={label}
        value={text.value}
        onInput={({ currentTarget }) => (text.value = currentTarget.value)}
        onKeyDown={submitOnEnter}
      />
      {text.value.trim() && <button class="primary">Send</button>}
      {children}
    </form>
  );
}

function Message({
  doc,
  message: { author, origin, text },
}: {
  doc: OpenDocument;
  message: ThreadMessage;
}): VNode {
  const profile = origin === "agent" ? doc.profileOf(author) : undefined;
  return (
    <div class="message">
      <p class="byline">
        {profile ? (
          <Face color={profile.color} />
        ) : (
          <Initial name={author} color={colorFor(author)} />
        )}
        <b>{profile?.name ?? author}</b>
      </p>
      <p>{text}</p>
    </div>
  );
}

function Card({ doc, thread }: { doc: OpenDocument; thread: Thread }): VNode {
  const { review } = doc;
  const [card, isActive] = [useRef<HTMLLIElement>(null), review.activeThread.value === thread.id];
  useEffect(() => {
    if (isActive) card.current?.scrollIntoView({ block: "nearest" });
  }, [isActive]);
  const pins = doc.placedThreads.value.get(thread.id);
  const toggle = (
    <button
      type="button"
      onClick={() => {
        card.current?.closest("section")?.focus({ preventScroll: true });
        void review.resolve(thread.id, !thread.resolved);
      }}
    >
      {thread.resolved ? "Reopen" : "Resolve"}
    </button>
  );
  return (
    <li
      ref={card}
      class={isActive ? "card active" : "card"}
      onFocusIn={() => (review.activeThread.value = thread.id)}
    >
      {pins ? (
        <button class="quotation" title="Show in the text" onClick={() => reveal(doc, pins)}>
          {thread.quote || "A block"}
        </button>
      ) : (
        <p class="quotation">
          {thread.outdated && <span class="tag">Text removed</span>}{" "}
          {thread.quote || "The whole document"}
        </p>
      )}
      {thread.messages.map((message, index) => (
        <Message key={index} doc={doc} message={message} />
      ))}
      {thread.resolved ? (
        toggle
      ) : (
        <Composer label="Reply" send={(text) => review.reply(thread.id, text)}>
          {toggle}
        </Composer>
      )}
    </li>
  );
}

export function Threads({ doc }: { doc: OpenDocument }): VNode {
  const { review } = doc;
  const { open = [], resolved = [] } = Object.groupBy(review.threads.answer.value, (it) =>
    it.resolved ? "resolved" : "open",
  );
  const draft = review.draft.value;
  const endDraft = (): void => {
    review.draft.value = null;
    uncoverText();
    doc.editor.view.focus();
  };
  const cards = (threads: Thread[]): VNode[] =>
    threads.map((it) => <Card key={it.id} doc={doc} thread={it} />);
  return (
    <section class="threads" aria-labelledby="threads-title" tabIndex={-1}>
      <h2>
        <span id="threads-title">Comments</span>
        {open.length > 0 && <span class="count">{open.length}</span>}
      </h2>
      {review.threads.problem.value !== null && (
        <p class="problem">{review.threads.problem.value}</p>
      )}
      {open.length === 0 && !draft && !doc.connection.view.is_copy && (
        <p class="hint">Select some text, and press {keyName(COMMENT_KEYS)}.</p>
      )}
      <ul>
        {draft && (
          <li key={draft} class="card active">
            <p class="quotation">{draft.quote || "This place"}</p>
            <Composer
              label="Your comment"
              cancel={endDraft}
              send={async (text) => {
                const isSent = await review.comment(draft.pins, text);
                if (isSent) endDraft();
                return isSent;
              }}
            >
              <button type="button" onClick={endDraft}>
                Cancel
              </button>
            </Composer>
          </li>
        )}
        {cards(open)}
      </ul>
      {resolved.length > 0 && (
        <details>
          <summary>{resolved.length} resolved</summary>
          <ul>{cards(resolved)}</ul>
        </details>
      )}
    </section>
  );
}
