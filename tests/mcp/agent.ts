// A stand-in ACP agent that starts the MCP server it is given, and reaches it through the official client.
//
// Each line of a prompt that is "call TOOL JSON" calls that tool, and "ask TOOL" asks permission for a tool by that
// name. "run LINE" runs a shell line, and "spend N" reports N tokens. It reports the results, and answers any other
// prompt with "heard".
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { linesOf } from "../support/lines.ts";

const sessionId = "s";
const client = new Client({ name: "stand-in", version: "1" });
const waiting = new Map();
let cancel = new AbortController();
let served = false;

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

const VERBS = {
  async call(rest) {
    const [name] = rest.split(" ");
    if (!served) return "no server";
    const input = JSON.parse(rest.slice(name.length) || "{}");
    const { content, isError } = await client.callTool({ name, arguments: input }, {
      signal: cancel.signal,
      timeout: 1e6,
    });
    return `${isError ? "ERROR " : ""}${content[0].text}`;
  },
  async ask(toolName) {
    const id = crypto.randomUUID();
    const options = ["allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
    const toolCall = { toolCallId: id, kind: "other", title: "a tool", _meta: { toolName } };
    send({ id, method: "session/request_permission", params: { sessionId, toolCall, options } });
    return (await new Promise((resolve) => waiting.set(id, resolve))).outcome.optionId;
  },
  run: async (line) => `exit ${(await new Deno.Command("sh", { args: ["-c", line] }).output()).code}`,
  spend(tokens) {
    const usage = { inputTokens: Number(tokens), outputTokens: 0, totalTokens: Number(tokens) };
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "" }, _meta: { usage } };
    return Promise.resolve(send({ method: "session/update", params: { sessionId, update } }));
  },
  tools: async () => JSON.stringify((await client.listTools()).tools),
};

async function open({ mcpServers: [server] }) {
  if (server && Deno.env.has("REJECTS_MCP")) throw new Error("no MCP here");
  if (!server || Deno.env.has("IGNORES_MCP")) return { sessionId };
  const patience = Deno.env.get("PATIENCE_MS");
  const args = patience ? server.args.with(-1, patience) : server.args;
  await client.connect(new StdioClientTransport({ command: server.command, args }));
  served = true;
  return { sessionId };
}

const METHODS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new": open,
  "session/load": open,
  async "session/prompt"({ prompt: [{ text }] }) {
    cancel = new AbortController();
    const said = [];
    for (const [, verb, rest] of text.matchAll(/^(call|ask|run|spend|tools) ?(.*)$/gm)) {
      said.push(await VERBS[verb](rest).catch(String));
    }
    const update = {
      sessionUpdate: "agent_message_chunk",
      content: { type: "text", text: said.join("\n") || "heard" },
    };
    send({ method: "session/update", params: { sessionId, update } });
    return { stopReason: cancel.signal.aborted ? "cancelled" : "end_turn" };
  },
};

for await (const line of linesOf(Deno.stdin.readable)) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "session/cancel") cancel.abort();
  else if (!method) waiting.get(id)(result);
  else {
    Promise.try(METHODS[method], params)
      .then((result) => send({ id, result }), ({ message }) => send({ id, error: { code: -32602, message } }));
  }
}
