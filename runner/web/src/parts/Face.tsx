// The one face that all bots have.

import type { VNode } from "preact";
import type { WorkState } from "../protocol";

interface Expression {
  /** Each is its centre, half its width and half its height. */
  eyes: [number, number, number, number][];
  /** Brows and a closed mouth. */
  lines: string;
  /** An open mouth. */
  filled?: string;
}

const pair = (y: number, width: number, height: number, shift = 0): Expression["eyes"] => [
  [11.4 + shift, y, width, height],
  [20.6 + shift, y, width, height],
];

/** For a bot that has reported nothing. */
const AT_REST: Expression = { eyes: pair(15, 1.6, 1.9), lines: "M13.8 20.8q2.2 1 4.4 0" };

const EXPRESSIONS: Record<Exclude<WorkState, "gone">, Expression> = {
  curious: {
    eyes: [
      [11.4, 15.4, 1.6, 1.9],
      [20.6, 14.8, 2.1, 2.6],
    ],
    lines: "M18.2 9.8q2.4-1.9 4.9-.1M14.2 21.4q2.4 1.6 4.6-.5",
  },
  focused: { eyes: pair(15.6, 1.7, 1.7), lines: "M9.4 11.2h4M22.6 11.2h-4M14.6 21.4h2.8" },
  thinking: {
    eyes: pair(13.4, 1.6, 2, 1.6),
    lines: "M10.4 9.2q1.8-1 3.8-.4M12.4 21.4q1.6-.9 3.8-.6M21 21.4v0M23.6 20.2v0",
  },
  editing: {
    eyes: pair(16.4, 1.6, 1.8, -0.8),
    lines: "M12.4 21.2q3.6 1.6 7.2-.4",
    filled: "M16.6 22l3-.9q1 3-.8 3.5t-2.2-2.6",
  },
  happy: {
    eyes: [],
    lines: "M9.2 15.2q2.2-3.4 4.4 0M18.4 15.2q2.2-3.4 4.4 0",
    filled: "M11.8 19h8.4q-.4 5-4.2 5t-4.2-5",
  },
  concerned: {
    eyes: pair(15.8, 1.6, 1.9),
    lines: "M8.8 12.2l4.2-1.7M23.2 12.2l-4.2-1.7M13 22.6q3-2.6 6 0",
  },
  surprised: {
    eyes: pair(14.6, 2.1, 2.6),
    lines: "M9.2 9.4q2-1.6 4.2-.7M22.8 9.4q-2-1.6-4.2-.7",
    filled: "M16 19.6a2.1 2.6 0 1 0 .01 0",
  },
};

export function Face({ color, state }: { color: string; state?: WorkState }): VNode {
  const isKnown = state !== undefined && state !== "gone" && Object.hasOwn(EXPRESSIONS, state);
  const { eyes, lines, filled } = isKnown ? EXPRESSIONS[state] : AT_REST;
  return (
    <svg
      class="face"
      viewBox="0 0 32 32"
      aria-hidden="true"
      data-state={state}
      style={{ "--color": color }}
    >
      <circle class="skin" cx="16" cy="16" r="15" />
      <path class="cheeks" d="M6.6 19.2h1.6M23.8 19.2h1.6" />
      <g class="eyes">
        {eyes.map(([cx, cy, rx, ry]) => (
          <ellipse key={cx} {...{ cx, cy, rx, ry }} />
        ))}
      </g>
      <path class="lines" d={lines} />
      {filled && <path d={filled} />}
    </svg>
  );
}
