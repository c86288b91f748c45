// Bots at the places that they have reported.

import type { ReadonlySignal } from "@preact/signals";
import type { EditorState } from "@tiptap/pm/state";
import { Decoration } from "@tiptap/pm/view";
import type { VNode } from "preact";
import { pin, spanAt, spanOf } from "../editor/places";
import type { BotPresence } from "../protocol";
import { BotBadge } from "../parts/Badge";
import { type Draw, island } from "./layer";

function Marker({ id, bots }: { id: string; bots: ReadonlySignal<BotPresence[]> }): VNode | null {
  const bot = bots.value.find((it) => it.profile.id === id);
  if (!bot) return null;
  return (
    <span class="bot-caret" style={{ "--color": bot.profile.color }}>
      <BotBadge bot={bot} />
    </span>
  );
}

export function drawBots(now: EditorState, bots: ReadonlySignal<BotPresence[]>): Draw {
  const placed = bots.value.flatMap(({ profile, mode, position }) => {
    const span =
      mode !== "document" &&
      position &&
      spanAt(now.doc, position.path, position.start, position.end);
    return span ? [{ profile, pins: pin(now, span) }] : [];
  });
  return (state) =>
    placed.flatMap(({ profile: { id, color }, pins }) => {
      const span = spanOf(state, pins);
      if (!span) return [];
      const range = Decoration.inline(span.from, span.to, {
        class: "bot-selection",
        style: `--color: ${color}`,
      });
      const marker = island(span.to, `bot ${id}`, "span", 2, <Marker id={id} bots={bots} />);
      return span.from < span.to ? [range, marker] : [marker];
    });
}
