// Outside agents: the MCP SDK's client, on each transport.

import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { binary } from "./folder.js";

export function agentOnStdio(project, args, env) {
  const transport = new StdioClientTransport({
    command: binary,
    args: ["mcp", ...args],
    cwd: project.folder,
    env: { ...project.env, ...env },
  });
  return connect(project, transport, {});
}

export function agentOnHttp(server, document, token = server.token) {
  const transport = new StreamableHTTPClientTransport(new URL("/mcp", server.address), {
    requestInit: { headers: { Authorization: `Bearer ${token}` } },
  });
  return connect(server.project, transport, { document });
}

async function connect(project, transport, commonArguments) {
  const client = new Client({ name: "interop", version: "1" });
  project.onClose(() => client.close());
  await client.connect(transport);
  // Having listed them, the SDK holds each answer against its tool's output schema.
  const { tools } = await client.listTools();
  const attempt = (name, args) =>
    client.callTool({ name, arguments: { ...commonArguments, ...args } });
  return {
    tools,
    attempt,
    async call(name, args) {
      const { structuredContent, content } = await attempt(name, args);
      return structuredContent ?? assert.fail(JSON.stringify(content));
    },
  };
}
