// Tints what bots wrote.

import { Decoration } from "@tiptap/pm/view";
import * as Y from "yjs";
import type { Author, Profile } from "../protocol";
import type { Draw } from "./layer";

/** From this clock on, a client's writing is this bot's, or no bot's. */
interface Turn {
  clock: number;
  bot: string | undefined;
}

export function turnsByClient(authors: Y.Map<unknown>): Map<number, Turn[]> {
  const turns = [...authors].map(([key, value]) => {
    const [client = NaN, clock = NaN] = key.split(":").map(Number);
    const { actor, origin } = (value ?? {}) as Partial<Author>;
    return {
      client,
      clock,
      bot: origin === "agent" && typeof actor === "string" ? actor : undefined,
    };
  });
  return Map.groupBy(
    turns.sort((a, b) => a.clock - b.clock),
    (turn) => turn.client,
  );
}

export function botAt(turns: Map<number, Turn[]>, { client, clock }: Y.ID): string | undefined {
  return turns.get(client)?.findLast((turn) => turn.clock <= clock)?.bot;
}

export function drawAuthors(
  fragment: Y.XmlFragment,
  authors: Y.Map<unknown>,
  profileOf: (id: string) => Profile,
): Draw {
  return ({ schema }) => {
    const [turns, drawn] = [turnsByClient(authors), [] as Decoration[]];
    let at = 0;
    const tint = ({ id: { client, clock }, length }: Y.Item): void => {
      turns.get(client)?.forEach((turn, index, all) => {
        const [from, to] = [
          Math.max(turn.clock - clock, 0),
          Math.min((all[index + 1]?.clock ?? Infinity) - clock, length),
        ];
        if (turn.bot === undefined || from >= to) return;
        const { name, color } = profileOf(turn.bot);
        drawn.push(
          Decoration.inline(at + from, at + to, {
            class: "by-bot",
            style: `--color: ${color}`,
            title: `Written by ${name}`,
          }),
        );
      });
    };
    const walk = (parent: Y.XmlFragment | Y.XmlText): void => {
      for (let item = parent._start; item; item = item.right) {
        if (item.deleted || !item.countable) continue;
        const child: unknown =
          item.content instanceof Y.ContentType ? item.content.type : undefined;
        if (child instanceof Y.XmlText) walk(child);
        else if (child instanceof Y.XmlElement && !schema.nodes[child.nodeName]?.isLeaf) {
          at++;
          walk(child);
          at++;
        } else {
          tint(item);
          at += item.length;
        }
      }
    };
    walk(fragment);
    return drawn;
  };
}
