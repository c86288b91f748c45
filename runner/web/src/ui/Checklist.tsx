// A brief's requirements, as the document meets them now.

import type { VNode } from "preact";
import { blockAt, spanAt } from "../editor/places";
import { capitalised } from "../live/api";
import { Icon, type IconName } from "../parts/Icon";
import type { Checked, Finding, FindingSpot, Verdict } from "../protocol";
import type { OpenDocument } from "../state/document";
import { reveal, uncoverText } from "./panels";

const MOST_FINDINGS = 20;

const STANDINGS = {
  pass: ["check", "Met"],
  fail: ["close", "Not met"],
  warning: ["warning", "Warning"],
  not_checked: ["dash", "For a person to check"],
  skipped: ["dash", "Does not apply"],
} satisfies Record<string, [IconName, string]>;

export function titleOf(id: string): string {
  return capitalised(id.replaceAll(/[-_]+/g, " "));
}

function goToFinding(doc: OpenDocument, { path, actual }: Finding, spot?: FindingSpot): void {
  const text = doc.editor.state.doc;
  if (spot?.in === "metadata" && doc.connection.view.type === "markdown") {
    uncoverText();
    doc.showsFrontMatter.value = true;
    requestAnimationFrame(() =>
      document.querySelector<HTMLElement>(".front-matter textarea")?.focus(),
    );
    return;
  }
  if (spot?.in === "text") {
    const length = typeof actual === "string" ? Array.from(actual).length : 0;
    reveal(doc, spanAt(text, path, spot.start, spot.start + length));
    return;
  }
  const block = blockAt(text, path);
  const size = path.length > 0 ? block?.node.content.size : 0;
  reveal(doc, block && { from: block.start, to: block.start + (size ?? 0) });
}

function Requirement({
  doc,
  verdict,
  spots,
}: {
  doc: OpenDocument;
  verdict: Verdict;
  spots?: FindingSpot[];
}): VNode {
  const standing =
    verdict.status === "fail" && verdict.severity === "warning" ? "warning" : verdict.status;
  const [icon, label] = STANDINGS[standing];
  const { findings } = verdict;
  return (
    <li data-standing={standing}>
      <span class="standing" role="img" aria-label={label} title={label}>
        <Icon name={icon} />
      </span>
      <div>
        {titleOf(verdict.id)}
        {(verdict.message ?? verdict.description) && (
          <p class="hint">{verdict.message ?? verdict.description}</p>
        )}
        {findings.slice(0, MOST_FINDINGS).map((finding, index) => (
          <button
            key={index}
            class="finding"
            onClick={() => goToFinding(doc, finding, spots?.[index])}
          >
            {capitalised(finding.message)}
          </button>
        ))}
        {findings.length > MOST_FINDINGS && (
          <p class="hint">and {findings.length - MOST_FINDINGS} more</p>
        )}
      </div>
    </li>
  );
}

/** Nothing if it is of another brief, or the server has not been able to check the present text. */
function currentAnswer({ brief, checklist, connection }: OpenDocument): Checked | undefined {
  const answer = checklist.answer.value;
  const isCurrent = checklist.problem.value === null && !connection.isAhead.value;
  return isCurrent && answer?.brief === brief.value ? answer : undefined;
}

export function Checklist({ doc }: { doc: OpenDocument }): VNode {
  const { brief, checklist, overview } = doc;
  const answer = currentAnswer(doc);
  const verdicts = answer?.verification.requirements ?? [];
  const counted = verdicts.filter((it) => it.status !== "skipped");
  return (
    <section class="checklist" aria-labelledby="checklist-title">
      <h2>
        <span id="checklist-title">Checklist</span>
        {counted.length > 0 && (
          <span class="count">
            {counted.filter((it) => it.status === "pass").length} of {counted.length}
          </span>
        )}
      </h2>
      {overview.briefs.length === 0 ? (
        <p class="hint">
          Start the server with <code>--brief FILE</code> to check the text as you type.
        </p>
      ) : (
        <select
          aria-label="Brief to check"
          value={brief.value}
          onChange={({ currentTarget }) => (brief.value = currentTarget.value)}
        >
          <BriefOptions briefs={overview.briefs} />
        </select>
      )}
      {checklist.problem.value !== null && <p class="problem">{checklist.problem.value}</p>}
      {brief.value && doc.connection.isAhead.value && (
        <p class="hint">The text is checked once the server has your typing.</p>
      )}
      <ul>
        {verdicts.map((verdict, index) => (
          <Requirement key={verdict.id} doc={doc} verdict={verdict} spots={answer?.spots[index]} />
        ))}
      </ul>
    </section>
  );
}

export function BriefOptions({ briefs }: { briefs: string[] }): VNode {
  return (
    <>
      <option value="">No brief</option>
      {briefs.map((id) => (
        <option key={id} value={id}>
          {titleOf(id)}
        </option>
      ))}
    </>
  );
}
