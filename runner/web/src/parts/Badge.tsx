// Someone in the document, who says more on hover and on focus.

import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Person } from "../live/presence";
import type { BotPresence, Mode } from "../protocol";
import { Face } from "./Face";

const MODES: Record<Mode, string> = {
  document: "Document mode",
  caret: "Caret mode",
  selection: "Selection mode",
};

function Badge(props: {
  lines: string[];
  onClick?: () => void;
  children: ComponentChildren;
}): VNode {
  const tip = useRef<HTMLSpanElement>(null);
  // As a popover, it is not cut off by what scrolls.
  const show = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    const [element, box] = [tip.current, currentTarget.getBoundingClientRect()];
    if (!element) return;
    element.togglePopover(true);
    element.style.top = `${box.bottom + 6}px`;
    element.style.left = `${Math.max(8, Math.min(box.left, innerWidth - element.offsetWidth - 8))}px`;
  };
  const hide = (): void => void tip.current?.togglePopover(false);
  return (
    <button
      type="button"
      class="badge"
      aria-label={props.lines.join(". ")}
      onClick={props.onClick}
      onPointerEnter={show}
      onFocus={show}
      onPointerLeave={hide}
      onBlur={hide}
      onKeyDown={(event) => event.key === "Escape" && hide()}
    >
      {props.children}
      <span class="tip" popover="manual" ref={tip}>
        {props.lines.map((line, index) => (
          <span key={index}>{line}</span>
        ))}
      </span>
    </button>
  );
}

export function BotBadge({ bot, onClick }: { bot: BotPresence; onClick?: () => void }): VNode {
  const { profile, state, activity, mode } = bot;
  const lines = [
    `${profile.name} is ${state}`,
    activity,
    Object.hasOwn(MODES, mode) ? MODES[mode] : null,
  ];
  return (
    <Badge lines={lines.filter((line) => line !== null)} onClick={onClick}>
      <Face color={profile.color} state={state} />
    </Badge>
  );
}

export function Initial({ name, color }: Person): VNode {
  return (
    <span
      class="initial"
      aria-hidden="true"
      data-initial={Array.from(name)[0]}
      style={{ "--color": color }}
    />
  );
}

export function PersonBadge({
  person,
  note,
  onClick,
}: {
  person: Person;
  note: string;
  onClick?: () => void;
}): VNode {
  return (
    <Badge lines={[person.name, note]} onClick={onClick}>
      <Initial {...person} />
    </Badge>
  );
}
