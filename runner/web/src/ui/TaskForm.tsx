import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { api } from "../live/api";
import { Face } from "../parts/Face";
import { submitOnEnter } from "../parts/keys";
import { attempt } from "../parts/notice";
import type { MissionListing, TaskRequest } from "../protocol";
import type { OpenDocument } from "../state/document";
import { BriefOptions, titleOf } from "./Checklist";

/** Only a bot that is asked can take a new objective. A script has its missions. */
const OWN_WORDS = "";

const keyOf = (mission: MissionListing): string => JSON.stringify([mission.id, mission.bot]);

export function TaskForm({ doc }: { doc: OpenDocument }): VNode {
  const { profiles, bots, briefs, documents } = doc.overview;
  const choice = useSignal<{ profile?: string; mission?: string; bot?: string; review?: boolean }>(
    {},
  );
  const [objective, brief] = [useSignal(""), useSignal("")];
  const isStarting = useSignal(false);
  const choose = (change: typeof choice.value): void =>
    void (choice.value = { ...choice.value, ...change });

  const profile = doc.profileOf(choice.value.profile ?? profiles[0]?.id ?? "");
  const prepared =
    documents
      .find((it) => it.name === doc.name)
      ?.missions.filter((it) => it.profile === profile.id) ?? [];
  const mission =
    prepared.find((it) => keyOf(it) === choice.value.mission) ??
    (bots.length === 0 ? prepared[0] : undefined);
  const bot = choice.value.bot ?? (bots.find((it) => it.profile === profile.id) ?? bots[0])?.id;
  const mustPropose = profile.role === "reviewer";
  const review = mustPropose || (choice.value.review ?? mission?.review ?? true);
  const isBusy = doc.tasks.answer.value.some(
    (task) => !task.result && task.profile.id === profile.id,
  );

  const start = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if (isBusy || isStarting.value) return;
    const what = mission
      ? { mission: mission.id, bot: mission.bot }
      : { bot, objective: objective.value.trim(), brief: brief.value || undefined };
    const request: TaskRequest = { document: doc.name, profile: profile.id, review, ...what };
    const sent = objective.value;
    isStarting.value = true;
    const hasStarted = await attempt(doc.connection.settled().then(() => api.startTask(request)));
    isStarting.value = false;
    if (hasStarted && objective.value === sent) objective.value = "";
  };

  return (
    <form class="task-form" aria-label="New task" onSubmit={(event) => void start(event)}>
      <div class="profiles" role="radiogroup" aria-label="Profile">
        {profiles.map(({ id, name, color, role, personality }) => (
          <label key={id} title={`${name}: ${role}, ${personality}`} style={{ "--color": color }}>
            <input
              type="radio"
              name="profile"
              checked={id === profile.id}
              onChange={() => (choice.value = { profile: id })}
            />
            <Face color={color} /> {name}
          </label>
        ))}
      </div>
      <p class="hint">
        {profile.name} is a {profile.personality} {profile.role}
        {mustPropose && !mission && ", who comments and proposes"}
        {mission && ", with this task from the manifest"}.
      </p>
      {prepared.length + Math.min(bots.length, 1) > 1 && (
        <select
          aria-label="Task"
          value={mission ? keyOf(mission) : OWN_WORDS}
          onChange={({ currentTarget }) =>
            choose({ mission: currentTarget.value, review: undefined })
          }
        >
          {bots.length > 0 && <option value={OWN_WORDS}>In your own words</option>}
          {prepared.map((it) => (
            <option key={keyOf(it)} value={keyOf(it)}>
              {titleOf(it.id)}
            </option>
          ))}
        </select>
      )}
      {!mission && bot === undefined ? (
        <p class="setup">
          No model is set up, and {profile.name} has no script for this document. Start the server
          with a bot, such as <code>--planner claude</code>, or add one to the manifest.
        </p>
      ) : (
        <>
          <textarea
            rows={2}
            required={!mission}
            aria-label="Objective"
            placeholder={`What should ${profile.name} do?`}

            readOnly={mission !== undefined}
            value={mission?.objective ?? objective.value}
            onInput={({ currentTarget }) => (objective.value = currentTarget.value)}
            onKeyDown={submitOnEnter}
          />
          <div class="options">
            {briefs.length > 0 && (
              <select
                aria-label="Brief"
                disabled={mission !== undefined}
                value={mission ? (mission.brief ?? "") : brief.value}
                onChange={({ currentTarget }) => (brief.value = currentTarget.value)}
              >
                <BriefOptions briefs={briefs} />
              </select>
            )}
            {bots.length > 1 && !mission && (
              <select
                aria-label="Bot"
                value={bot}
                onChange={({ currentTarget }) => choose({ bot: currentTarget.value })}
              >
                {bots.map(({ id }) => (
                  <option key={id}>{id}</option>
                ))}
              </select>
            )}
            <div class="segments" role="radiogroup" aria-label="Its edits">
              {[true, false].map((proposes) => (
                <label key={proposes}>
                  <input
                    type="radio"
                    name="review"
                    checked={review === proposes}
                    disabled={mustPropose && !proposes}
                    onChange={() => choose({ review: proposes })}
                  />
                  {proposes ? "Propose" : "Edit directly"}
                </label>
              ))}
            </div>
            <button
              class="primary"
              aria-disabled={isBusy}
              title={isBusy ? `${profile.name} is at work` : undefined}
            >
              Start
            </button>
          </div>
        </>
      )}
    </form>
  );
}
