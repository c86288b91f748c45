// Generated from the Rust definitions: DOCMUSTER_BLESS=1 cargo test --lib --features typescript typescript

export type Action = "edit" | "inspect" | "comment" | "finish" | "needs_attention";

export type Author = { actor: string, origin: Origin, };

/**
 * Neighbouring children of the root, and what accepting would put in their place.
 */
export type BlockChange = {
/**
 * The first of `old` or, if that is empty, the block that follows. None at the end.
 */
at: BlockId | null, old: unknown[], new: unknown[], };

/**
 * The Yjs id of a block's element. It means the same on every replica of the document.
 */
export type BlockId = { client: number, clock: number, };

export type BotListing = { id: string, profile: string, };

/**
 * In characters of one block's text. `end` is the active end.
 */
export type BotPlace = { revision: number, path: Array<number>, start: number, end: number, };

/**
 * The `bot` of an awareness state.
 */
export type BotPresence = { profile: Profile, state: WorkState, activity: string | null, mode: Mode, position: BotPlace | null, };

export type Caller = { name: string, role: Rank, };

export type Character = "cat" | "fox" | "owl" | "robot";

export type Checked = { result: StepResult, revision: number, objective: string | null, verification: Verification,
/**
 * For each finding of each requirement.
 */
spots: Array<Array<FindingSpot>>, };

export type Completion = "verified" | "model_reported";

export type DocumentListing = { name: string,
/**
 * What the manifest's missions hold it to.
 */
briefs: Array<string>, missions: Array<MissionListing>, };

export type EditGist = { op: OpName, find: string | null,
/**
 * What it writes.
 */
text: string | null, };

/**
 * The format of a document's file.
 */
export type FileType = "markdown" | "text" | "json" | "yjs";

/**
 * One way in which a document falls short of a requirement.
 *
 * It is serialised as the JSON report shows it, which leaves out the end of its range, its fix and
 * what only a baseline or the terminal needs.
 */
export type Finding = { message: string,
/**
 * The sidecar, if the finding is there and not in the document.
 */
file?: string | null, path: Array<number>,
/**
 * In the input file, so absent for text that a bot wrote.
 */
line?: number | null, column?: number | null, expected: unknown, actual: unknown, };

export type FindingSpot = { "in": "block" } | { "in": "text", start: number, } | { "in": "metadata" };

/**
 * An invitation as the owner sees it.
 */
export type Guest = { name: string, role: Rank,
/**
 * False if the server has documents that the invitation is not for.
 */
admitted: boolean, };

export type MissionListing = { id: string, bot: string, profile: string, objective: string, brief: string | null, review: boolean, };

export type Mode = "document" | "caret" | "selection";

/**
 * What Hocuspocus editors are told in stateless messages.
 */
export type News = { "type": "task", id: number, } | { "type": "file", trouble: string | null, } | { "type": "conflict", message: string, };

/**
 * What an edit's `op` can be.
 */
export type OpName = "append" | "insert" | "replace" | "delete" | "move" | "replace_text" | "format" | "split" | "merge" | "set_attribute" | "set_metadata" | "set_cell" | "insert_row" | "insert_column" | "delete_column";

/**
 * What kind of actor made an update.
 */
export type Origin = "agent" | "user" | "system";

/**
 * Whether a mission, or a whole run, ended as expected.
 */
export type Outcome = "passed" | "skipped" | "failed" | "error";

export type Overview = { you: Caller, documents: Array<DocumentListing>, briefs: Array<string>, profiles: Array<Profile>,
/**
 * Those that can be given any objective.
 */
bots: Array<BotListing>,
/**
 * The manifest's.
 */
rules: Array<string>, };

export type Personality = "curious" | "careful" | "creative" | "concise";

/**
 * Who a bot is to the others on a document.
 */
export type Profile = { id: string, name: string, role: Role, character: Character, personality: Personality, color: string, };

/**
 * What a token lets its holder do.
 */
export type Rank = "reviewer" | "writer" | "owner";

/**
 * Why a mission needs attention.
 */
export type Reason = "verification_failed" | "manual_review" | "step_limit" | "repeated_edit" | "invalid_edit" | "edit_not_allowed" | "planner_gave_up" | "rejected" | "planner_failed" | "input_too_large" | "budget_exceeded" | "unreadable_document" | "schema_changed" | "unknown_receipt";

/**
 * A [`CallError`] as clients get it.
 */
export type Refusal = { error: string, kind: string, };

export type Role = "writer" | "reviewer" | "organizer";

export type SchemaView = {
/**
 * A ProseMirror schema spec.
 */
schema: unknown, custom: boolean, type: FileType,
/**
 * The XML fragment of the Y.Doc.
 */
fragment: string, identity: string, read_only: boolean,
/**
 * It takes no comments, proposals or tasks either.
 */
is_copy: boolean, };

/**
 * What follows when a requirement is not met.
 */
export type Severity = "error" | "warning";

/**
 * A proposal with what an editor needs to show it in the text.
 */
export type ShownProposal = { changes: Array<BlockChange>, id: string, author: string, message: string | null,
/**
 * That of the mission or request that made it.
 */
key: string,
/**
 * Of its first block, `[]` for front matter and link definitions, and none once that is gone.
 */
path: Array<number> | null, before: string, after: string, diff: string,
/**
 * Its text has gone or been rewritten, so it can only be rejected.
 */
outdated: boolean, };

export type Status = "completed" | "needs_attention" | "cancelled" | "skipped";

export type StepResult = "confirmed" | "stale" | "invalid" | "refused" | "verified" | "unverified" | "reported" | "failed" | "unanswered";

/**
 * Either a `mission`, or a `bot` and an `objective`.
 */
export type TaskRequest = { document: string, mission?: string, bot?: string, objective?: string, brief?: string,
/**
 * In place of the bot's own.
 */
profile?: string,
/**
 * In place of what the mission says.
 */
review?: boolean, };

export type TaskResult = { status: Status, outcome: Outcome, completion: Completion | null, reason: Reason | null, message: string | null, diff: string,
/**
 * The ids of those that it made.
 */
proposals: Array<string>, verification: Verification | null, };

/**
 * A planner's decision, in brief, and what became of it.
 */
export type TaskStep = { action: Action, message: string | null,
/**
 * What it looked at, or commented on.
 */
quote: string | null, edits: Array<EditGist>,
/**
 * None while it is being carried out.
 */
result: StepResult | null, problem: string | null, };

export type TaskView = { id: number, steps: Array<TaskStep>,
/**
 * None while it runs.
 */
result: TaskResult | null, document: string,
/**
 * The mission of the manifest that it follows, if any.
 */
mission: string | null, bot: string, profile: Profile, objective: string, brief: string | null,
/**
 * Its edits become proposals.
 */
review: boolean, };

export type Thread = { id: string,
/**
 * None once its place is gone.
 */
path: Array<number> | null,
/**
 * In characters of the block's text. None too if it is on a whole block or document.
 */
range: { start: number, end: number, } | null,
/**
 * The text as it was when the thread began.
 */
quote: string, outdated: boolean, resolved: boolean, messages: Array<ThreadMessage>, };

export type ThreadMessage = { author: string, origin: Origin, text: string, };

export type Tool = "list_documents" | "get_schema" | "read_document" | "read_changes" | "edit_document" | "inspect" | "verify" | "undo" | "get_receipt" | "set_presence" | "comment" | "reply" | "resolve" | "retract" | "list_comments" | "propose" | "list_proposals" | "decide" | "reconsider" | "list_authors";

/**
 * The result of one requirement.
 */
export type Verdict = {
/**
 * The requirement's id in the brief.
 */
id: string,
/**
 * How it fared.
 */
status: VerdictStatus,
/**
 * What follows if it failed.
 */
severity?: Severity,
/**
 * The brief's own words for a requirement that is not met.
 */
message?: string | null,
/**
 * For a manual requirement, what a person should check.
 */
description?: string | null,
/**
 * In the order of the document.
 */
findings: Array<Finding>,
/**
 * How many more findings the baseline knows.
 */
baselined?: number, };

/**
 * How one requirement fared.
 */
export type VerdictStatus = "pass" | "fail" | "not_checked" | "skipped";

/**
 * A brief, held against one revision of a document.
 */
export type Verification = {
/**
 * How the brief fared as a whole.
 */
status: VerificationStatus,
/**
 * The digest of the tree that was checked.
 */
revision: string,
/**
 * The digest of the document's schema.
 */
schema: string,
/**
 * In the brief's order, and then `document-schema` if the tree breaks its schema.
 */
requirements: Array<Verdict>, };

/**
 * How a whole brief fared: the last of these that any requirement gives.
 */
export type VerificationStatus = "skipped" | "passed" | "not_checked" | "failed";

/**
 * What a bot shows of itself to the people in a document.
 */
export type WorkState = "curious" | "focused" | "thinking" | "editing" | "happy" | "concerned" | "surprised" | "gone";

export type Workspace = {
/**
 * The documents that are open, in order.
 */
tabs: Array<string>, active: string | null,
/**
 * For every task's planner, after the manifest's.
 */
rules: Array<string>, };

export const SHELVES = { proposals: "docmuster.proposals", proposed: "docmuster.proposed", decided: "docmuster.decided", threads: "docmuster.threads", messages: "docmuster.messages", authors: "docmuster.authors" } as const;

export const FRONT_MATTER = "frontMatter";
