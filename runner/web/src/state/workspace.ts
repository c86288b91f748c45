// The tabs, and the documents behind them.

import { signal, type Signal } from "@preact/signals";
import { api, messageOf, Unreachable } from "../live/api";
import { Connection, until } from "../live/connection";
import { documentsWithUnsent } from "../live/unsent";
import { attempt } from "../parts/notice";
import type { Overview, Workspace as Settings } from "../protocol";
import { OpenDocument } from "./document";
import { Me, remembered } from "./me";

/** Undefined while it loads, and a text if it cannot. */
type Slot = Signal<OpenDocument | string | undefined>;

type Tabs = Pick<Settings, "tabs" | "active">;

const RETRY_MS = 1500;

export class Workspace {
  readonly me: Me;
  readonly layout: Signal<Tabs>;
  readonly rules: Signal<string[]>;
  readonly tintsBots = remembered("tint", false);
  private readonly slots = new Map<string, Slot>();
  private saving: Promise<void> = Promise.resolve();

  private constructor(
    readonly overview: Overview,
    settings: Settings,
  ) {
    this.me = new Me(overview.you);
    this.rules = signal(settings.rules);
    // The server keeps the owner's tabs. A guest's are in the browser.
    this.layout = this.me.isOwner
      ? signal(settings)
      : remembered<Tabs>("tabs", {
          tabs: settings.tabs.filter((it) => it === settings.active),
          active: null,
        });
    const names = overview.documents.map((it) => it.name);
    const tabs = this.layout.value.tabs.filter((name) => names.includes(name));
    const first = tabs.length > 0 ? tabs : names.slice(0, 1);
    this.layout.value = {
      tabs: first,
      active: first.find((it) => it === this.layout.value.active) ?? first[0] ?? null,
    };
    for (const name of documentsWithUnsent(overview.you)) if (names.includes(name)) this.slot(name);
  }

  static async load(): Promise<Workspace> {
    return new Workspace(...(await Promise.all([api.overview(), api.workspace()])));
  }

  slot(name: string): Slot {
    let slot = this.slots.get(name);
    if (!slot) {
      this.slots.set(name, (slot = signal()));
      void this.fill(name, slot);
    }
    return slot;
  }

  private async fill(name: string, slot: Slot): Promise<void> {
    try {
      const connection = await Connection.open(name, this.overview.you);
      slot.value = new OpenDocument(connection, this.overview, this.me);
      void until(() => connection.refusal.value !== null).then(() => this.recover(connection));
    } catch (error) {
      slot.value = messageOf(error);
      const retry = (): void => void (this.slots.get(name) === slot && this.fill(name, slot));
      if (error instanceof Unreachable) setTimeout(retry, RETRY_MS);
    }
  }

  /**
   * A server that has lost its history turns the page away, which needs no fuss if nothing was typed.
   * If it refuses the token, the page stays as it is, with any comment that was being written.
   */
  private async recover(connection: Connection): Promise<void> {
    const isLetIn = await api.workspace().then(Boolean, () => false);
    const shown = this.slots.get(connection.name)?.value;
    const isOpen = shown instanceof OpenDocument && shown.connection === connection;
    if (isLetIn && isOpen && !connection.hasUnsent.value) this.reopen(connection.name);
  }

  reopen(name: string): void {
    const slot = this.slot(name);
    const old = slot.value;
    slot.value = undefined;
    if (old instanceof OpenDocument) old.close();
    void this.fill(name, slot);
  }

  open(name: string): void {
    const { tabs } = this.layout.value;
    this.arrange({ tabs: tabs.includes(name) ? tabs : [...tabs, name], active: name });
  }

  move(name: string, to: number): void {
    const tabs = this.layout.value.tabs.filter((it) => it !== name);
    this.arrange({ ...this.layout.value, tabs: tabs.toSpliced(Math.max(to, 0), 0, name) });
  }

  /** The document stays connected until its typing has arrived. */
  async close(name: string): Promise<void> {
    const { tabs, active } = this.layout.value;
    const left = tabs.filter((it) => it !== name);
    this.arrange({
      tabs: left,
      active: active === name ? (left[tabs.indexOf(name)] ?? left.at(-1) ?? null) : active,
    });
    const slot = this.slots.get(name);
    if (!slot) return;
    await until(
      () => typeof slot.value === "string" || slot.value?.connection.hasUnsent.value === false,
    );
    if (this.layout.value.tabs.includes(name) || this.slots.get(name) !== slot) return;
    this.slots.delete(name);
    if (slot.value instanceof OpenDocument) slot.value.close();
  }

  private arrange(layout: Tabs): void {
    this.layout.value = layout;
    if (this.me.isOwner) this.saving = this.saving.then(() => this.store(layout));
  }

  /** Tries until the server is back, or a later arrangement has taken its place. */
  private async store(layout: Tabs): Promise<void> {
    while (this.layout.value === layout) {
      try {
        await api.changeWorkspace(layout);
        return;
      } catch (error) {
        if (!(error instanceof Unreachable)) return;
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  }

  /** Another browser may have changed them. */
  async refreshRules(): Promise<void> {
    await attempt(api.workspace().then(({ rules }) => (this.rules.value = rules)));
  }

  async setRules(rules: string[]): Promise<void> {
    this.rules.value = (await api.changeWorkspace({ rules })).rules;
  }
}
