import type { ButtonHTMLAttributes, VNode } from "preact";

const PATHS = {
  undo: "M7 4.5 3.5 8 7 11.5M3.5 8H12a4 4 0 0 1 0 8H9",
  redo: "M13 4.5 16.5 8 13 11.5M16.5 8H8a4 4 0 0 0 0 8h3",
  bold: "M6 4h5a3 3 0 0 1 0 6H6zM6 10h5.5a3 3 0 0 1 0 6H6z",
  italic: "M8.5 4H14M6 16h5.5M11.5 4l-3 12",
  strike:
    "M3.5 10h13M13.5 6C13 4.7 11.7 4 10 4 8 4 6.5 5 6.5 6.7q0 .8.5 1.3M6.3 13.5C6.7 15 8 16 10 16c2.2 0 3.7-1 3.7-2.8q0-.4-.1-.7",
  code: "M7 6l-4 4 4 4M13 6l4 4-4 4",
  link: "M8.5 11.5a3 3 0 0 0 4.3 0l3-3a3 3 0 0 0-4.3-4.3l-.8.8M11.5 8.5a3 3 0 0 0-4.3 0l-3 3a3 3 0 0 0 4.3 4.3l.8-.8",
  bullets: "M8 5h9M8 10h9M8 15h9M3.5 5H4M3.5 10H4M3.5 15H4",
  numbers: "M9 5h8M9 10h8M9 15h8M3.3 4.3l1.4-.8V8M3 12.3q1.5-1.4 2.5-.2T3 16h3",
  tasks: "M11 6h6M11 14h6M3 6l1.7 1.7L8 4.3M3.5 12h4v4h-4z",
  quote: "M4 4.5v11M8.5 6H16M8.5 10H16M8.5 14H13",
  table: "M3.5 4.5h13v11h-13zM3.5 8.5h13M3.5 12h13M9 4.5v11",
  image: "M3.5 4.5h13v11h-13zM3.5 13.5l4-4 4 4 2-2 3 3M13 7.8h.1",
  comment: "M5 4h10a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H9.5L6 17v-3H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2",
  close: "M6 6l8 8M14 6l-8 8",
  check: "M5 10.5l3.5 3.5L15 6.5",
  warning: "M10 5.5V11M10 14.3v.2",
  dash: "M6 10h8",
  file: "M5 3h6l4 4v10H5zM11 3v4h4",
  left: "M3 4h14v12H3zM8 4v12",
  right: "M3 4h14v12H3zM12 4v12",
  chevron: "M6 8l4 4 4-4",
  invite: "M8 9.5a3 3 0 1 0-.01 0M2.5 16.5q.8-4 5.5-4t5.5 4M15.5 6v5M13 8.5h5",
  keyboard: "M2.5 5.5h15v9h-15zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 11.5h6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton({
  icon,
  label,
  ...rest
}: { icon: IconName; label: string } & ButtonHTMLAttributes): VNode {
  return (
    <button type="button" class="quiet square" aria-label={label} title={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
