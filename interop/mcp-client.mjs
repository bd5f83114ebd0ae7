// Drives gsd-state-mcp, in the current directory, with the official TypeScript client.
// TestTypeScriptClient in cmd/gsd-state-mcp runs it.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

async function connect(agent) {
  const client = new Client({ name: "interop", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: "gsd-state-mcp", args: ["--agent", agent], env: process.env }));
  return client;
}

async function call(client, name, args) {
  const { content, structuredContent, isError = false } = await client.callTool({ name, arguments: args });
  assert.deepEqual(JSON.parse(content[0].text), structuredContent);
  assert.equal(structuredContent.success, !isError);
  return structuredContent;
}

const clients = await Promise.all(["a", "b", "c"].map(connect));
try {
  const [first] = clients;
  const { tools } = await first.listTools();
  const update = tools.find((tool) => tool.name === "update_work_item");
  assert.deepEqual(update.inputSchema.properties.action.enum, ["claim", "complete", "release", "add"]);

  await call(first, "update_work_item", { action: "add", description: "Build auth" });
  const claims = await Promise.all(clients.map((client) => call(client, "update_work_item", { action: "claim", description: "auth" })));
  assert.deepEqual(claims.map((claim) => claim.error_reason ?? "won").sort(), ["not_available", "not_available", "won"]);
  const { items } = await call(first, "get_work_items", { status: "in_progress" });
  assert.deepEqual(items, [claims.find((claim) => claim.success).item]);

  await call(first, "update_agent_memory", { section: "notes", content: "naïve <b>\nline 2" });
  assert.equal((await call(first, "get_agent_memory")).notes, "naïve <b>\nline 2");
} finally {
  await Promise.all(clients.map((client) => client.close()));
}
