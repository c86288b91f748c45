import { useSignal } from "@preact/signals";

import type { ComponentChild, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { runsOf, segmenter } from "../editor/diff";
import { Face } from "../parts/Face";
import type { ShownProposal } from "../protocol";
import type { OpenDocument } from "../state/document";
import { reveal } from "./panels";

/** How much unchanged text a card shows on each side of a change. */
const CONTEXT = 28;

function Decision({ doc, proposal }: { doc: OpenDocument; proposal: ShownProposal }): VNode | null {
  const isBusy = useSignal(false);
  if (doc.connection.view.read_only) return null;
  const decide = async (event: MouseEvent, accept: boolean): Promise<void> => {
    if (isBusy.value) return;
    const list = (event.target as HTMLElement).closest<HTMLElement>("section.proposals");
    isBusy.value = true;
    // The button is about to go, and would take the focus with it.
    if (await doc.review.decide(proposal.id, accept))
      (list ?? doc.editor.view.dom).focus({ preventScroll: true });
    isBusy.value = false;
  };
  return (
    <span class="buttons">
      {!proposal.outdated && (
        <button
          class="primary"
          aria-disabled={isBusy.value}
          onClick={(event) => void decide(event, true)}
        >
          Accept
        </button>
      )}
      <button aria-disabled={isBusy.value} onClick={(event) => void decide(event, false)}>
        Reject
      </button>
    </span>
  );
}

export function InlineProposal({ doc, id }: { doc: OpenDocument; id: string }): VNode | null {
  const proposal = doc.review.proposals.answer.value.find((it) => it.id === id);
  if (!proposal) return null;
  const { name, color } = doc.profileOf(proposal.author);
  return (
    <div class="proposal-bar" role="group" aria-label={`Proposal by ${name}`}>
      <Face color={color} />
      <span class="said">
        <b>{name}</b> {proposal.message ?? "proposes this."}
      </span>
      <Decision doc={doc} proposal={proposal} />
    </div>
  );
}

/** Of unchanged text, only the whole words that are near a change. */
function shortened(text: string, keepsHead: boolean, keepsTail: boolean): string {
  const [head, tail] = [
    keepsHead ? text.slice(0, CONTEXT) : "",
    keepsTail ? text.slice(-CONTEXT) : "",
  ];
  return text.length > head.length + tail.length
    ? `${head.replace(/\S*$/, "")}…${tail.replace(/^\S*/, "")}`
    : text;
}

function difference(before: string, after: string): ComponentChild[] {
  const words = (text: string): string[] => Array.from(segmenter.segment(text), (it) => it.segment);
  const old = words(before);
  let shown = 0;
  const parts = runsOf(old, words(after), Object.is, (word) => word === " ").flatMap(
    (run, number) => {
      const same = shortened(old.slice(shown, run.index).join(""), number > 0, true);
      shown = run.index + run.old.length;
      return [
        same,
        run.old.length > 0 && <del class="removed">{run.old.join("")}</del>,
        run.new.length > 0 && <ins class="added">{run.new.join("")}</ins>,
      ];
    },
  );
  return [...parts, shortened(old.slice(shown).join(""), true, false)];
}

function Difference({ before, after }: ShownProposal): VNode {
  return (
    <span class="difference">{useMemo(() => difference(before, after), [before, after])}</span>
  );
}

function Card({ doc, proposal }: { doc: OpenDocument; proposal: ShownProposal }): VNode {
  const { name, color } = doc.profileOf(proposal.author);
  const placed = doc.placedProposals.value.get(proposal.id);
  const start = placed?.pieces[0]?.pins.from;
  return (
    <li class="card">
      <p class="byline">
        <Face color={color} /> <b>{name}</b>
        {proposal.outdated && <span class="tag">Outdated</span>}
      </p>
      {proposal.message && <p>{proposal.message}</p>}
      {start ? (
        <button
          class="excerpt"
          title="Show in the text"
          onClick={() => reveal(doc, { from: start, to: start })}
        >
          <Difference {...proposal} />
        </button>
      ) : (
        <p class="excerpt">
          <Difference {...proposal} />
        </p>
      )}
      {proposal.outdated && (
        <p class="hint">Its text has changed since, so it can only be rejected.</p>
      )}
      <Decision doc={doc} proposal={proposal} />
    </li>
  );
}

export function Proposals({ doc }: { doc: OpenDocument }): VNode {
  const { answer, problem } = doc.review.proposals;
  return (
    <section class="proposals" aria-labelledby="proposals-title" tabIndex={-1}>
      <h2>
        <span id="proposals-title">Proposals</span>
        {answer.value.length > 0 && <span class="count">{answer.value.length}</span>}
      </h2>
      {problem.value !== null && <p class="problem">{problem.value}</p>}
      {answer.value.length === 0 && <p class="hint">None is waiting.</p>}
      <ul>
        {answer.value.map((proposal) => (
          <Card key={proposal.id} doc={doc} proposal={proposal} />
        ))}
      </ul>
    </section>
  );
}
