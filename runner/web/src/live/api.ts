// The server's HTTP interface.

import { signal } from "@preact/signals";
import type {
  Checked,
  Guest,
  Overview,
  Rank,
  Refusal,
  SchemaView,
  ShownProposal,
  TaskRequest,
  TaskView,
  Thread,
  Tool,
  Workspace,
} from "../protocol";

/** Takes the token out of the address, where it would be seen, bookmarked and shared. */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get("token");
  if (given !== null) {
    sessionStorage.setItem("docmuster.token", given);
    history.replaceState(null, "", location.pathname);
  }
  return sessionStorage.getItem("docmuster.token") ?? "";
}

export const token = takeToken();

/** What to tell the person while the server refuses the token. */
export const denial = signal<string | null>(null);

const DENIALS: Record<string, string> = {
  withdrawn: "Your invitation was withdrawn, or replaced by a newer link.",
  other_documents:
    "Your invitation is not for all the documents that are served now. Ask the owner for a new link.",
};
const NO_TOKEN =
  "This tab has no valid token. Open the link that docmuster serve printed, or your invitation.";

/** The server was not reached, so asking again later may work. */
export class Unreachable extends Error {}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function messageOf(error: unknown): string {
  return capitalised(error instanceof Error ? error.message : String(error));
}

async function request<T>(method: string, path: string, body?: object): Promise<T> {
  const headers = { Authorization: `Bearer ${token}` };
  const response = await fetch(`api/${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  }).catch(() => null);
  const answer: unknown = await response?.json().catch(() => undefined);
  if (!response || answer === undefined) throw new Unreachable("The server cannot be reached.");
  if (response.status === 401) {
    denial.value = DENIALS[(answer as { cause?: string }).cause ?? ""] ?? NO_TOKEN;
    throw new Error(denial.value);
  }
  denial.value = null;
  if (response.ok) return answer as T;
  throw new Error((answer as Refusal).error);
}

/** The tools that the workspace calls, and their answers. */
interface Answers {
  get_schema: SchemaView;
  verify: Checked;
  list_proposals: { proposals: ShownProposal[] };
  decide: object;
  reconsider: { proposals: string[] };
  list_comments: { threads: Thread[] };
  comment: { id?: string; message?: string };
  reply: object;
  resolve: object;
  retract: object;
}

export const api = {
  overview: () => request<Overview>("GET", "overview"),
  workspace: () => request<Workspace>("GET", "workspace"),
  changeWorkspace: (change: Partial<Workspace>) => request<Workspace>("PATCH", "workspace", change),
  invite: (name: string, role: Rank) =>
    request<{ token: string }>("POST", "tokens", { name, role }),
  guests: () => request<Guest[]>("GET", "tokens"),
  withdraw: (name: string) => request<object>("DELETE", `tokens/${encodeURIComponent(name)}`),
  tasks: (name: string) => request<TaskView[]>("GET", `tasks?document=${encodeURIComponent(name)}`),
  startTask: (task: TaskRequest) => request<{ id: number }>("POST", "tasks", task),
  cancelTask: (id: number) => request<object>("POST", `tasks/${id}/cancel`),
  tool: <T extends Tool & keyof Answers>(tool: T, document: string, keys: object = {}) =>
    request<Answers[T]>("POST", `tools/${tool}`, { document, origin: "user", ...keys }),
};
