import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Dialog } from "../parts/Dialog";
import { IconButton } from "../parts/Icon";
import { attempt, notice } from "../parts/notice";
import { OpenDocument } from "../state/document";
import type { Workspace } from "../state/workspace";
import { Checklist } from "./Checklist";
import { Dock } from "./Dock";
import { Files } from "./Files";
import { Page } from "./Page";
import { focusNextRegion, showsFiles, showsReview } from "./panels";
import { Proposals } from "./Proposals";
import { Roster, SaveState } from "./Roster";
import { Tabs } from "./Tabs";
import { Threads } from "./Threads";
import { Toolbar } from "./Toolbar";

const NO_SLOT = signal("Open a document from the list.");

/** Undo works wherever the focus is, but for a field that has its own. */
function listen(doc: OpenDocument | undefined): () => void {
  const onKey = (event: KeyboardEvent): void => {
    const [key, target] = [event.key.toLowerCase(), event.target as HTMLElement];
    if (key === "f6") {
      event.preventDefault();
      focusNextRegion(event.shiftKey ? -1 : 1);
    }
    if (!doc || !(event.ctrlKey || event.metaKey) || event.altKey || (key !== "z" && key !== "y"))
      return;
    if (target.closest("dialog, form, input[type=search]")) return;
    event.preventDefault();
    void attempt(key === "y" || event.shiftKey ? doc.history.redo() : doc.history.undo());
  };
  const onMenu = (event: InputEvent): void => {
    if (
      !doc ||
      !event.inputType.startsWith("history") ||
      !(event.target as HTMLElement).closest(".sheet")
    )
      return;
    event.preventDefault();
    void attempt(event.inputType === "historyRedo" ? doc.history.redo() : doc.history.undo());
  };
  const listeners = new AbortController();
  addEventListener("keydown", onKey, { signal: listeners.signal });
  addEventListener("beforeinput", onMenu, { signal: listeners.signal });
  return () => listeners.abort();
}

function ReviewToggle({ doc }: { doc: OpenDocument }): VNode {
  const { proposals, threads } = doc.review;
  const waiting =
    proposals.answer.value.length + threads.answer.value.filter((it) => !it.resolved).length;
  return (
    <IconButton
      icon="right"
      label="Checklist and review"
      aria-expanded={showsReview.value}
      data-count={waiting > 0 && !showsReview.value ? waiting : undefined}
      onClick={() => (showsReview.value = !showsReview.value)}
    />
  );
}

function Notice(): VNode {
  const shown = notice.value;
  return (
    <div class="notices" role="status">
      {shown && (
        <p class={shown.isError ? "notice error" : "notice"}>
          {shown.text}
          {shown.isError && (
            <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = null)} />
          )}
        </p>
      )}
    </div>
  );
}

export function App({ workspace }: { workspace: Workspace }): VNode {
  const { active } = workspace.layout.value;
  const content = (active === null ? NO_SLOT : workspace.slot(active)).value;
  const doc = content instanceof OpenDocument ? content : undefined;
  useEffect(() => listen(doc), [doc]);
  useEffect(() => {
    document.title = active === null ? "docmuster" : `${active} · docmuster`;
  }, [active]);
  return (
    <div class="app">
      {showsFiles.value && <Files workspace={workspace} />}
      <header class="top" data-region>
        <IconButton
          icon="left"
          label="Files"
          aria-expanded={showsFiles.value}
          onClick={() => (showsFiles.value = !showsFiles.value)}
        />
        <Tabs workspace={workspace} />
        {doc && <SaveState doc={doc} />}
        {doc && <Roster doc={doc} />}
        {doc && <ReviewToggle doc={doc} />}
      </header>
      {doc ? (
        <main key={doc}>
          <h1 class="unseen">{doc.name}</h1>
          <Toolbar doc={doc} tintsBots={workspace.tintsBots} />
          <Page doc={doc} workspace={workspace} />
          {!doc.connection.view.is_copy && <Dock doc={doc} workspace={workspace} />}
        </main>
      ) : (
        <main class="blank">
          <h1 class="unseen">docmuster</h1>
          <p>{typeof content === "string" ? content : "Opening…"}</p>
        </main>
      )}
      {doc && showsReview.value && (
        <aside key={doc.review} class="review" aria-label="Checklist and review" data-region>
          <Checklist doc={doc} />
          <Proposals doc={doc} />
          <Threads doc={doc} />
        </aside>
      )}
      <Notice />
      <Dialog />
    </div>
  );
}
