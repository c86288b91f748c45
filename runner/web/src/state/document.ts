// One open document: its editor, and all that the panels show of it.

import { computed, effect, signal, type Signal } from "@preact/signals";
import type { Editor } from "@tiptap/core";
import { type EditorState, Selection, TextSelection } from "@tiptap/pm/state";
import { ySyncPluginKey } from "@tiptap/y-tiptap";
import type * as Y from "yjs";
import { createEditor } from "../editor/create";
import { History } from "../editor/history";
import { followWithCaret, movesIn } from "../editor/moves";
import { type Pins, type Span, spanOf } from "../editor/places";
import { Layer } from "../layers/layer";
import { shareCaret } from "../layers/people";
import { place, type PlacedProposal } from "../layers/proposals";
import { pinsOf } from "../layers/threads";
import { api } from "../live/api";
import type { Connection } from "../live/connection";
import { Fetched } from "../live/fetched";
import { type Company, watchCompany } from "../live/presence";
import {
  type Checked,
  FRONT_MATTER,
  type Overview,
  type Profile,
  type TaskView,
} from "../protocol";
import { type Me, remembered } from "./me";
import { moveNotes } from "./notes";
import { Review } from "./review";

export class OpenDocument {
  readonly name: string;
  readonly editor: Editor;
  readonly frontMatter: Y.Text;
  readonly history: History;
  readonly review: Review;
  readonly company: Company;
  readonly tasks: Fetched<TaskView[]>;
  readonly brief: Signal<string>;
  readonly checklist: Fetched<(Checked & { brief: string }) | null>;
  readonly layers = {
    authors: new Layer(),
    threads: new Layer(),
    proposals: new Layer(),
    people: new Layer(),
    bots: new Layer(),
  };
  readonly placedProposals = signal(new Map<string, PlacedProposal>());
  readonly placedThreads = signal(new Map<string, Pins>());
  /** The editor's, at most once a frame. */
  readonly state: Signal<EditorState>;
  /** Why the text breaks its schema, in which case it cannot be edited. */
  readonly violation = computed(
    () => ySyncPluginKey.getState(this.state.value)?.binding.invalidContentError?.message,
  );
  readonly showsFrontMatter = signal(false);
  /** The server is asked about it only while it is. */
  readonly isShown = signal(false);
  scrollTop = 0;
  private readonly effects: (() => void)[];

  constructor(
    readonly connection: Connection,
    readonly overview: Overview,
    readonly me: Me,
  ) {
    const { name, doc, fragment, awareness } = connection;
    this.name = name;
    this.frontMatter = doc.getText(FRONT_MATTER);
    this.history = new History(doc, fragment, this.frontMatter);
    this.editor = createEditor(connection, this.history.typing, [
      ...Object.values(this.layers).map((it) => it.plugin),
      shareCaret(awareness),
    ]);
    this.review = new Review(connection, this.editor, this.history, me);
    this.company = watchCompany(awareness);
    this.tasks = new Fetched([], () => api.tasks(name));

    const { briefs, documents } = overview;
    const usual =
      documents.find((it) => it.name === name)?.briefs[0] ??
      (documents.some((it) => it.briefs.length > 0) ? "" : briefs[0]);
    this.brief = remembered(`brief ${name}`, usual ?? "");
    if (this.brief.value && !briefs.includes(this.brief.value)) this.brief.value = usual ?? "";
    this.checklist = new Fetched(null, async () => {
      const brief = this.brief.value;
      return brief ? { ...(await api.tool("verify", name, { brief })), brief } : null;
    });
    const followers = [this.checklist, this.review.proposals, this.review.threads];
    const follow = (): void => {
      if (this.isShown.peek()) for (const fetched of followers) fetched.soon();
    };
    fragment.observeDeep(follow);
    this.frontMatter.observe(follow);

    doc.on("afterTransaction", (transaction) => {
      const moves = movesIn(fragment, transaction);
      if (moves.length === 0) return;
      if (transaction.local) moveNotes(doc, moves, overview.you.name);
      else followWithCaret(this.editor, moves);
    });

    let frame = 0;
    this.state = signal(this.editor.state);
    this.editor.on("transaction", () => {
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => (this.state.value = this.editor.state));
    });
    this.effects = [
      effect(() => awareness.setLocalStateField("user", me.person.value)),
      computed(() => connection.isOnline.value && this.isShown.value).subscribe((isWatched) => {
        if (isWatched) for (const fetched of [...followers, this.tasks]) void fetched.now();
      }),
      connection.refusal.subscribe((refusal) => refusal !== null && this.editor.setEditable(false)),
      connection.taskNews.subscribe(() => void this.tasks.now()),
      this.brief.subscribe(() => void this.checklist.now()),
      this.review.proposals.answer.subscribe((proposals) => {
        const placed = proposals.flatMap((it) => {
          const earlier = it.changes.length > 0 ? this.placedProposals.value.get(it.id) : undefined;
          const found = place(this.editor.state, it) ?? earlier;
          return found ? [[it.id, found] as const] : [];
        });
        this.placedProposals.value = new Map(placed);
      }),
      this.review.threads.answer.subscribe((threads) => {
        const placed = threads.flatMap((it) => {
          const pins = it.resolved
            ? undefined
            : pinsOf(this.editor.state, this.review.storedThreads, it);
          return pins ? [[it.id, pins] as const] : [];
        });
        this.placedThreads.value = new Map(placed);
      }),
    ];
  }

  /** For a bot that is neither set up nor present, a grey one. */
  profileOf = (id: string): Profile => {
    const known = [
      ...this.overview.profiles,
      ...this.company.bots.peek().map((bot) => bot.profile),
    ];
    const stranger: Profile = {
      id,
      name: id,
      color: "#6b7280",
      role: "writer",
      character: "robot",
      personality: "concise",
    };
    return known.find((profile) => profile.id === id) ?? stranger;
  };

  /** Selects a place, and brings it to the middle of the window. */
  goTo(place: Span | Pins | undefined): void {
    const { state, view } = this.editor;
    const span =
      place && (typeof place.from === "number" ? (place as Span) : spanOf(state, place as Pins));
    if (!span) return;
    const [$from, $to] = [state.doc.resolve(span.from), state.doc.resolve(span.to)];
    const selection =
      span.from < span.to ? TextSelection.between($from, $to) : Selection.near($from);
    view.dispatch(state.tr.setSelection(selection));
    view.dom.focus({ preventScroll: true });
    view.focus();
    const { node } = view.domAtPos(selection.from);
    const element = view.nodeDOM(selection.from) ?? node;
    (element instanceof Element ? element : element.parentElement)?.scrollIntoView({
      block: "center",
    });
  }

  close(): void {
    for (const stop of this.effects) stop();
    this.editor.destroy();
    this.connection.close();
  }
}
