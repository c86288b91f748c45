import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { Face } from "../parts/Face";
import { Icon } from "../parts/Icon";
import type { Workspace } from "../state/workspace";
import { openShortcuts } from "./dialogs";
import { openInvitation } from "./Invitation";
import { moveFocus, uncoverText } from "./panels";

/** With more, the page would be slow to draw, and nobody would scroll through them. */
const MOST_SHOWN = 300;

const collator = new Intl.Collator(undefined, { numeric: true });
const folderOf = (name: string): string => name.slice(0, name.lastIndexOf("/") + 1);

export function Files({ workspace }: { workspace: Workspace }): VNode {
  const filter = useSignal("");
  const words = filter.value.toLowerCase().split(/\s+/);
  const names = useMemo(() => {
    const all = workspace.overview.documents.map((it) => it.name);
    return all.sort((a, b) => collator.compare(folderOf(a), folderOf(b)) || collator.compare(a, b));
  }, [workspace]);
  const found = names.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
  const folders = Map.groupBy(found.slice(0, MOST_SHOWN), folderOf);
  const { active } = workspace.layout.value;
  const stop = active !== null && found.slice(0, MOST_SHOWN).includes(active) ? active : found[0];
  const open = (name: string | undefined): void => {
    if (name !== undefined) workspace.open(name);
    uncoverText();
  };
  const openFirst = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    // A document that opens takes the focus, but not from a field.
    if (found[0] !== undefined && found[0] !== active) (event.target as HTMLElement).blur();
    open(found[0]);
  };
  return (
    <nav
      class="files"
      aria-label="Files"
      data-region
      onKeyDown={(event) => moveFocus(event, "input, li button", ["ArrowUp", "ArrowDown"])}
    >
      <p class="brand">
        <Face color="#d05626" /> docmuster
      </p>
      <input
        type="search"
        aria-label="Find a file"
        placeholder="Find a file"
        onInput={(event) => (filter.value = event.currentTarget.value)}
        onKeyDown={openFirst}
      />
      <div class="listing">
        {[...folders].map(([folder, own]) => (
          <div key={folder}>
            {folder && (
              <p class="folder" title={folder}>
                {folder.slice(0, -1)}
              </p>
            )}
            <ul>
              {own.map((name) => (
                <li key={name}>
                  <button
                    class="quiet"
                    title={name}
                    tabIndex={name === stop ? 0 : -1}
                    aria-current={name === active}
                    onClick={() => open(name)}
                  >
                    <Icon name="file" />
                    <span>{name.slice(folder.length)}</span>
                  </button>
                </li>
              ))}
            </ul>
          </div>
        ))}
        {found.length === 0 && <p class="hint">No file has that in its name.</p>}
        {found.length > MOST_SHOWN && (
          <p class="hint">{found.length - MOST_SHOWN} more. Type to find them.</p>
        )}
      </div>
      {workspace.me.isOwner && (
        <button class="quiet" onClick={openInvitation}>
          <Icon name="invite" /> Invite someone
        </button>
      )}
      <button class="quiet" onClick={openShortcuts}>
        <Icon name="keyboard" /> Keyboard
      </button>
    </nav>
  );
}
