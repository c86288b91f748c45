// One profile's tasks on a document.

import type { VNode } from "preact";
import { api } from "../live/api";
import { Face } from "../parts/Face";
import { attempt } from "../parts/notice";
import type {
  Action,
  Reason,
  StepResult,
  TaskResult,
  TaskStep,
  TaskView,
  WorkState,
} from "../protocol";
import type { OpenDocument } from "../state/document";
import { titleOf } from "./Checklist";

const ACTIONS: Record<Action, string> = {
  inspect: "Read",
  comment: "Commented on",
  edit: "Edited",
  finish: "Finished",
  needs_attention: "Gave up",
};

const SETBACKS: Partial<Record<StepResult, string>> = {
  stale: "Someone changed the same words",
  unverified: "The brief is not met yet",
};

const REASONS: Record<Reason, string> = {
  verification_failed: "The brief was not met.",
  manual_review: "The brief has something for a person to check.",
  step_limit: "It ran out of steps.",
  repeated_edit: "It repeated itself.",
  invalid_edit: "Its edit did not fit the document.",
  edit_not_allowed: "A reviewer cannot edit.",
  planner_gave_up: "It gave up.",
  rejected: "It rejects the document.",
  planner_failed: "Its model or program failed. The server’s terminal has what it printed.",
  input_too_large: "The document is too large for its model.",
  budget_exceeded: "The budget is used up.",
  unreadable_document: "A document could not be read.",
  schema_changed: "The schema changed.",
  unknown_receipt: "Whether its edit was made is unknown.",
};

function statusOf(result: TaskResult | null): string {
  if (!result) return "Working";
  if (result.status === "completed") return result.completion === "verified" ? "Verified" : "Done";
  return result.status === "needs_attention" ? "Needs attention" : "Cancelled";
}

function Step({ step, isReview }: { step: TaskStep; isReview: boolean }): VNode {
  const { action, quote, message, edits, result, problem } = step;
  const isUnmade = action === "edit" && result !== "confirmed";
  const verb = isUnmade
    ? result
      ? "Could not edit"
      : "Pending edit"
    : action === "edit" && isReview
      ? "Drafted"
      : ACTIONS[action];
  return (
    <li data-result={result ?? "pending"}>
      <b>{verb}</b>{" "}
      {quote !== null ? (
        <q>{quote}</q>
      ) : (
        (action === "comment" || action === "inspect") && "the document"
      )}
      {edits.map(({ op, find, text }, index) => (
        <span key={index} class="gist">
          {find !== null && text !== null && <del class="removed">{find}</del>}
          {text !== null ? <ins class="added">{text}</ins> : `${titleOf(op)} ${find ?? ""}`}
        </span>
      ))}
      {message !== null && action !== "finish" && <span class="hint">{message}</span>}
      {result && (SETBACKS[result] ?? problem) && (
        <span class="problem">{SETBACKS[result] ?? problem}</span>
      )}
    </li>
  );
}

function Steps({ task }: { task: TaskView }): VNode {
  return (
    <ol class="steps" aria-label="Steps">
      {task.steps.map((step, index) => (
        <Step key={index} step={step} isReview={task.review} />
      ))}
    </ol>
  );
}

function Outcome({ doc, task }: { doc: OpenDocument; task: TaskView }): VNode | null {
  const { result } = task;
  if (!result) return null;
  const waiting = doc.review.proposals.answer.value.filter((it) =>
    result.proposals.includes(it.id),
  ).length;
  const failed =
    result.verification?.requirements.filter(
      (it) => it.status === "fail" && it.severity !== "warning",
    ) ?? [];
  return (
    <>
      {result.reason && (
        <p class="problem">
          {REASONS[result.reason]} {failed.map((it) => titleOf(it.id)).join(", ")}
        </p>
      )}
      {result.message !== null && result.status !== "cancelled" && <p>{result.message}</p>}
      {waiting > 0 && (
        <p class="hint">{waiting === 1 ? "1 proposal is" : `${waiting} proposals are`} waiting.</p>
      )}
    </>
  );
}

function Status({ task: { result } }: { task: TaskView }): VNode {
  return (
    <span class="tag" data-status={result?.status ?? "running"}>
      {statusOf(result)}
    </span>
  );
}

export function ProfileTasks({
  doc,
  tasks,
  state,
}: {
  doc: OpenDocument;
  tasks: TaskView[];
  state?: WorkState;
}): VNode | null {
  const [latest, ...earlier] = tasks;
  if (!latest) return null;
  const { name, color } = latest.profile;
  return (
    <li class="card" aria-label={name}>
      <p class="byline">
        <Face color={color} state={state} /> <b>{name}</b> <Status task={latest} />
        {!latest.result && doc.me.isOwner && (
          <button
            class="quiet"
            aria-label={`Cancel ${name}’s task`}
            onClick={() => void attempt(api.cancelTask(latest.id))}
          >
            Cancel
          </button>
        )}
      </p>
      <p class="objective">{latest.objective}</p>
      <Outcome doc={doc} task={latest} />
      {latest.result ? (
        latest.steps.length > 0 && (
          <details key={latest.id}>
            <summary>
              {latest.steps.length === 1 ? "1 step" : `${latest.steps.length} steps`}
            </summary>
            <Steps task={latest} />
          </details>
        )
      ) : (
        <Steps task={latest} />
      )}
      {earlier.length > 0 && (
        <details>
          <summary>{earlier.length} earlier</summary>
          {earlier.map((task) => (
            <details key={task.id} class="earlier">
              <summary>
                {task.objective || titleOf(task.mission ?? "")} <Status task={task} />
              </summary>
              <Outcome doc={doc} task={task} />
              <Steps task={task} />
            </details>
          ))}
        </details>
      )}
    </li>
  );
}
