// The real Codex and Claude Code as MCP clients. Each has an empty home, a cleared environment,
// its telemetry and update checks off, and a mock for a model.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { MockModel } from "./mock-model.js";

const PREFIX = "mcp__notes";

const CODEX_ARGUMENTS = [
  ..."exec --ignore-user-config --ignore-rules --ephemeral --skip-git-repo-check".split(" "),
  ...["--sandbox", "read-only"],
  ...[
    'web_search="disabled"',
    "agents.enabled=false",
    "project_doc_max_bytes=0",
    'approval_policy="never"',
    "analytics.enabled=false",
    "feedback.enabled=false",
    'otel.metrics_exporter="none"',
    "check_for_update_on_startup=false",
    'model_provider="mock"',
  ].flatMap((setting) => ["-c", setting]),
  ...[
    "shell_tool",
    "plugins",
    "apps",
    "hooks",
    "multi_agent",
    "view_image",
    "image_generation",
    "unbounded_connection_retries",
  ].flatMap((feature) => ["--disable", feature]),
];

const CLAUDE_ARGUMENTS = [
  ...["--print", "Edit the notes.", "--no-session-persistence", "--strict-mcp-config"],
  ...["--tools", "", "--setting-sources", "", "--allowedTools", PREFIX],
];

function toml(value) {
  if (typeof value !== "object" || Array.isArray(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, entry]) => `${key}=${toml(entry)}`);
  return `{${entries.join(",")}}`;
}

/** `mcp` is `{ command, args, env }` or `{ url, token }`. */
function codexCommand({ modelUrl, home, mcp }, modelArguments) {
  const provider = {
    name: "mock",
    base_url: `${modelUrl}/v1`,
    env_key: "MOCK_KEY",
    wire_api: "responses",
    request_max_retries: 0,
    stream_max_retries: 0,
  };
  const server = {
    ...(mcp.url ? { url: mcp.url, bearer_token_env_var: "NOTES_TOKEN" } : mcp),
    required: true,
    // Nobody is there to approve the tools that are marked as destructive.
    default_tools_approval_mode: "approve",
  };
  return {
    args: [
      ...CODEX_ARGUMENTS,
      ...modelArguments,
      ...["-c", `model_providers.mock=${toml(provider)}`],
      ...["-c", `mcp_servers.notes=${toml(server)}`],
      "Edit the notes.",
    ],
    env: { CODEX_HOME: home, MOCK_KEY: "none", NOTES_TOKEN: mcp.token },
  };
}

/** What Codex shows of the latest call, without its own heading. */
async function codexOutput({ model }, item) {
  const id = crypto.randomUUID();
  model.answer([
    { type: "response.output_item.done", item: { ...item, call_id: id } },
    { type: "response.completed", response: { id } },
  ]);
  const { input } = await model.request();
  const { output } = input.findLast((it) => it.call_id === id);
  const text = typeof output === "string" ? output : output.map((it) => it.text).join("");
  return text.replace(/^.*?Output:\n?/s, "");
}

const runScript = (session, input) =>
  codexOutput(session, { type: "custom_tool_call", name: "exec", input });

/**
 * Each agent's `call` gives the `text` that the model is shown, and the `answer` in it. `isError`
 * is undefined where the agent has no way to say so. `declaration` gives a tool as the model sees it.
 */
export const AGENTS = {
  // The model writes scripts, and prints the whole result of a tool.
  "Codex with its default model": {
    variable: "DOCMUSTER_CODEX",
    command: (setting) => codexCommand(setting, []),
    declaration: (session, tool) =>
      runScript(session, `text(ALL_TOOLS.find((it) => it.name === "${PREFIX}__${tool}").description)`),
    async call(session, tool, args) {
      const script = `text(await tools.${PREFIX}__${tool}(${JSON.stringify(args)}))`;
      const text = await runScript(session, script);
      const result = parsed(text);
      return { text, answer: result?.structuredContent, isError: result?.isError === true };
    },
  },

  "Codex with a model that it does not know": {
    variable: "DOCMUSTER_CODEX",
    command: (setting) => codexCommand(setting, ["--model", "mock"]),
    declaration({ firstRequest }, tool) {
      const { tools } = firstRequest.tools.find(({ name }) => name === PREFIX);
      return JSON.stringify(tools.find(({ name }) => name === tool));
    },
    async call(session, name, args) {
      const item = { type: "function_call", namespace: PREFIX, name };
      const text = await codexOutput(session, { ...item, arguments: JSON.stringify(args) });
      return { text, answer: parsed(text) };
    },
  },

  "Claude Code": {
    variable: "DOCMUSTER_CLAUDE",
    command({ modelUrl, home, mcp }) {
      const headers = { Authorization: `Bearer ${mcp.token}` };
      const notes = mcp.url ? { type: "http", url: mcp.url, headers } : mcp;
      return {
        args: [...CLAUDE_ARGUMENTS, "--mcp-config", JSON.stringify({ mcpServers: { notes } })],
        env: {
          CLAUDE_CONFIG_DIR: home,
          ANTHROPIC_BASE_URL: modelUrl,
          ANTHROPIC_AUTH_TOKEN: "none",
          CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
          DISABLE_TELEMETRY: "1",
          DISABLE_AUTOUPDATER: "1",
          ENABLE_TOOL_SEARCH: "false",
        },
      };
    },
    declaration: ({ firstRequest }, tool) =>
      JSON.stringify(firstRequest.tools.find(({ name }) => name === `${PREFIX}__${tool}`)),
    async call({ model }, tool, args) {
      const id = `toolu_${crypto.randomUUID()}`;
      const usage = { input_tokens: 1, output_tokens: 1 };
      const message = { id, type: "message", role: "assistant", model: "mock", content: [], usage };
      const use = { type: "tool_use", id, name: `${PREFIX}__${tool}`, input: {} };
      const delta = { type: "input_json_delta", partial_json: JSON.stringify(args) };
      model.answer([
        { type: "message_start", message },
        { type: "content_block_start", index: 0, content_block: use },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: "tool_use" }, usage },
        { type: "message_stop" },
      ]);
      const { messages } = await model.request();
      const result = messages.flatMap((it) => it.content).find((it) => it.tool_use_id === id);
      const { content } = result;
      const text = typeof content === "string" ? content : content.map((it) => it.text).join("");
      return { text, answer: parsed(text), isError: result.is_error === true };
    },
  },
};

/** An answer that an agent has cut, or put in a file, is no longer JSON or says so. */
function parsed(text) {
  if (/…\d+ (tokens|chars) truncated…|\[\d+ characters truncated\]/.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Runs until the project is closed. The test then acts as the agent's model. */
export async function startAgent(project, agent, mcp) {
  const model = await MockModel.start(project);
  const home = project.path("../home");
  mkdirSync(home);
  const { args, env } = agent.command({ modelUrl: model.url, home, mcp });
  const child = spawn(process.env[agent.variable], args, {
    cwd: project.folder,
    env: { PATH: process.env.PATH, HOME: home, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    // A group of its own, so that its MCP server ends with it.
    detached: true,
  });
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
  const ended = once(child, "close");
  project.onClose(async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, "SIGKILL");
    await ended;
  });
  const whileRunning = (work) =>
    Promise.race([work, ended.then(() => assert.fail(`the agent ended: ${said}`))]);

  const session = { model, firstRequest: await whileRunning(model.request()) };
  return {
    declaration: (tool) => whileRunning(agent.declaration(session, tool)),
    call: (tool, args) => whileRunning(agent.call(session, tool, args)),
  };
}
