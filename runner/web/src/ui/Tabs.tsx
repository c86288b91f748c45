import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "../parts/Icon";
import type { Workspace } from "../state/workspace";
import { moveFocus } from "./panels";

const DRAGGED = "application/x-docmuster-tab";

/** The file's name, with as many folders as tell it from the others. */
function shortName(name: string, others: string[]): string {
  const ends = name.split("/").map((_, count, parts) => parts.slice(-1 - count).join("/"));
  return (
    ends.find((end) =>
      others.every((other) => other === name || !`/${other}`.endsWith(`/${end}`)),
    ) ?? name
  );
}

export function Tabs({ workspace }: { workspace: Workspace }): VNode {
  const { tabs, active } = workspace.layout.value;
  const [list, keepsFocus] = [useRef<HTMLUListElement>(null), useRef(false)];
  useLayoutEffect(() => {
    const tab = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    tab?.parentElement?.scrollIntoView({ inline: "nearest", block: "nearest" });
    if (keepsFocus.current) tab?.focus();
    keepsFocus.current = false;
  }, [tabs, active]);

  const close = (name: string): void => {
    keepsFocus.current = true;
    void workspace.close(name);
  };
  const onKey = (event: KeyboardEvent, name: string, index: number): void => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Delete") close(name);
    if (step === undefined || !event.shiftKey) return;
    keepsFocus.current = true;
    workspace.open(name);
    workspace.move(name, index + step);
  };
  const onDrop = (event: DragEvent, index: number): void => {
    event.preventDefault();
    const name = event.dataTransfer?.getData(DRAGGED) ?? "";
    if (tabs.includes(name)) workspace.move(name, index);
  };
  return (
    <nav class="tabs" aria-label="Open documents">
      <ul ref={list} onKeyDown={(event) => moveFocus(event, ".name", ["ArrowLeft", "ArrowRight"])}>
        {tabs.map((name, index) => (
          <li
            key={name}
            draggable
            onDragStart={(event) => event.dataTransfer?.setData(DRAGGED, name)}
            onDragOver={(event) =>
              event.dataTransfer?.types.includes(DRAGGED) && event.preventDefault()
            }
            onDrop={(event) => onDrop(event, index)}
            onAuxClick={(event) => event.button === 1 && close(name)}
          >
            <button
              class="name"
              title={name}
              aria-current={name === active}
              tabIndex={name === active ? 0 : -1}
              onClick={() => workspace.open(name)}
              onKeyDown={(event) => onKey(event, name, index)}
            >
              {shortName(name, tabs)}
            </button>
            <IconButton
              icon="close"
              label={`Close ${name}`}
              tabIndex={name === active ? 0 : -1}
              onClick={() => close(name)}
            />
          </li>
        ))}
      </ul>
    </nav>
  );
}
