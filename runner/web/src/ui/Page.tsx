// The document itself, with all that is drawn over it.

import { effect, type Signal } from "@preact/signals";
import { keydownHandler } from "@tiptap/pm/keymap";
import { NodeSelection } from "@tiptap/pm/state";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { removeEmptyBlocks } from "../editor/create";
import { safeAddress } from "../editor/looks";
import { drawAuthors } from "../layers/authors";
import { drawBots } from "../layers/bots";
import { drawPeople } from "../layers/people";
import { drawProposals } from "../layers/proposals";
import { drawThreads } from "../layers/threads";
import { capitalised, denial } from "../live/api";
import type { LeftTyping } from "../live/unsent";
import { KeptWords } from "../parts/KeptWords";
import { SHELVES } from "../protocol";
import type { OpenDocument } from "../state/document";
import type { Workspace } from "../state/workspace";
import {
  beginComment,
  BLOCKS,
  COMMENT_KEYS,
  editObject,
  isAvailable,
  MARKS,
  STYLES,
} from "./actions";
import { FrontMatter } from "./FrontMatter";
import { InlineProposal } from "./Proposals";

/** Keeps the layers drawn until the function that it gives is called. */
function drawLayers(doc: OpenDocument, tintsBots: Signal<boolean>): () => void {
  const { editor, layers, review, connection } = doc;
  const authors = drawAuthors(
    connection.fragment,
    connection.doc.getMap(SHELVES.authors),
    doc.profileOf,
  );
  const tint = (): void => layers.authors.show(editor.view, tintsBots.value ? authors : () => []);
  // What is typed within a bot's text would otherwise take its tint.
  let frame = 0;
  const retint = (_: unknown, { local }: { local: boolean }): void => {
    cancelAnimationFrame(frame);
    if (local && tintsBots.value) frame = requestAnimationFrame(tint);
  };
  const showPeople = (_?: unknown, origin?: unknown): void => {
    if (origin !== "local") layers.people.show(editor.view, drawPeople(connection.awareness));
  };
  connection.fragment.observeDeep(retint);
  connection.awareness.on("change", showPeople);
  showPeople();
  doc.isShown.value = true;
  const stops = [
    () => (doc.isShown.value = false),
    () => connection.fragment.unobserveDeep(retint),
    () => connection.awareness.off("change", showPeople),
    effect(tint),
    effect(() => layers.bots.show(editor.view, drawBots(editor.state, doc.company.bots))),
    effect(() =>
      layers.proposals.show(
        editor.view,
        drawProposals(doc.placedProposals.value, (id) => <InlineProposal doc={doc} id={id} />),
      ),
    ),
    effect(() => {
      const [placed, draft] = [new Map(doc.placedThreads.value), review.draft.value];
      if (draft) placed.set("", draft.pins);
      layers.threads.show(editor.view, drawThreads(placed, draft ? "" : review.activeThread.value));
    }),
  ];
  return () => stops.forEach((stop) => stop());
}

function handleInput(doc: OpenDocument): void {
  const { editor } = doc;
  const actions = [...STYLES, ...MARKS, ...BLOCKS].filter((it) => isAvailable(editor, it));
  const bindings = actions.flatMap(({ keys, run }) =>
    keys ? [[keys, () => (run(editor), true)] as const] : [],
  );
  const Enter = (): boolean =>
    editor.state.selection instanceof NodeSelection && editObject(editor);
  const comment = keydownHandler({ [COMMENT_KEYS]: () => beginComment(doc) });
  editor.view.setProps({
    handleKeyDown: keydownHandler({ ...Object.fromEntries(bindings), Enter }),
    // Unlike the handler above, this one also runs in an editor that is read-only.
    handleDOMEvents: {
      keydown: (view, event) => comment(view, event) && (event.preventDefault(), true),
    },
    handleDoubleClickOn: (_, __, node) => node.isLeaf && editObject(editor),
    handleClick: (view, _, event) => {
      const target = event.target as HTMLElement;
      doc.review.activeThread.value =
        target.closest<HTMLElement>("[data-thread]")?.dataset.thread ?? null;
      const address =
        view.editable && (event.ctrlKey || event.metaKey)
          ? safeAddress(target.closest("a")?.href)
          : null;
      if (address !== null) open(address, "_blank", "noopener,noreferrer");
      return address !== null;
    },
  });
}

interface BannerProps {
  text: string;
  /** In the server's words, with names between backticks. */
  detail?: string;
  action?: string;
  onClick?: () => void;
}

function Banner({ text, detail = "", action, onClick }: BannerProps): VNode {
  return (
    <div class="banner" role="alert">
      <p>
        <b>{text}</b>{" "}
        {capitalised(detail)
          .split("`")
          .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
      </p>
      {action && <button onClick={onClick}>{action}</button>}
    </div>
  );
}

function whyStranded({ connection }: OpenDocument, typing: LeftTyping): string {
  if (connection.unsent.isOwn(typing))
    return "This was typed offline into another history of the document, and cannot be merged:";
  return typing.typist
    ? `This was typed as ${typing.typist.name} with another link, and was not saved:`
    : "This was typed in this browser earlier, and was not saved:";
}

function Banners({ doc, workspace }: { doc: OpenDocument; workspace: Workspace }): VNode {
  const { refusal, trouble, conflict, stranded, fragment, view } = doc.connection;
  const violation = doc.violation.value;
  return (
    <>
      {refusal.value !== null && denial.value !== null && (
        <Banner
          text={denial.value}
          detail="Nothing more is saved from this page. Copy what you need."
        />
      )}
      {refusal.value !== null && denial.value === null && (
        <Banner
          text="The server no longer takes this page’s typing. Copy what you need before you go on."
          detail={refusal.value}
          action="Open anew"
          onClick={() => workspace.reopen(doc.name)}
        />
      )}
      {trouble.value !== null && (
        <Banner
          text="The file cannot be saved. Your typing is kept until it can."
          detail={trouble.value}
        />
      )}
      {conflict.value !== null && (
        <Banner
          text="Another program changed the words that were being typed in."
          detail={conflict.value}
          action="Dismiss"
          onClick={() => (conflict.value = null)}
        />
      )}
      {stranded.value.map((typing) => (
        <KeptWords
          key={typing.key}
          reason={whyStranded(doc, typing)}
          words={typing.words}
          discard={() => doc.connection.discardStranded(typing)}
        />
      ))}
      {violation !== undefined && (
        <Banner
          text="A part of this document breaks its schema, and is hidden. Editing is off so that nothing is lost."
          detail={violation}
          action={view.read_only ? undefined : "Remove empty blocks"}
          onClick={() =>
            doc.connection.doc.transact(() => removeEmptyBlocks(fragment, doc.editor.schema))
          }
        />
      )}
    </>
  );
}

export function Page({ doc, workspace }: { doc: OpenDocument; workspace: Workspace }): VNode {
  const [scroller, holder] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => {
    holder.current?.append(doc.editor.view.dom);
    scroller.current?.scrollTo({ top: doc.scrollTop });
    handleInput(doc);
    // The document may have been long in coming, and the person be typing elsewhere by now.
    if (!document.activeElement?.closest(".tabs, dialog, input")) doc.editor.view.focus();
    return drawLayers(doc, workspace.tintsBots);
  }, [doc]);
  return (
    <>
      <Banners doc={doc} workspace={workspace} />
      <div
        class="page"
        ref={scroller}
        data-region
        onScroll={({ currentTarget }) => (doc.scrollTop = currentTarget.scrollTop)}
      >
        <div class="sheet">
          {doc.connection.view.type === "markdown" && <FrontMatter doc={doc} />}
          <div ref={holder} />
        </div>
      </div>
    </>
  );
}
