// This folder is the MCP server that gives an agent tools for jobs and child sessions. It only speaks the protocol, and
// the session's host carries out each call. It runs inside every host, where the MCP SDK would add 9 MB and 30 ms.
import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { messageOf } from "../core/async.ts";
import { LineSplitter } from "../core/text/lines.ts";
import { MCP_SERVER, TOOL_NAMES, type ToolName } from "../core/tool_names.ts";
import { tryParseJson } from "../os/files.ts";
import { VERSION } from "../os/version.ts";
import { INSTRUCTIONS, TOOLS } from "./tools.ts";

/** Resolves with the text of the reply. The signal aborts when the agent cancels the call. */
export type CallTool = (name: ToolName, input: unknown, signal: AbortSignal) => Promise<string>;

/** The revisions that begin with `initialize`, newest first. They do not differ in anything that this server uses. */
const HANDSHAKE_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
/** The revision that has no handshake. Each of its requests names it, under `VERSION_KEY`. */
const STATELESS_VERSION = "2026-07-28";
const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const SERVER_INFO = { name: MCP_SERVER, version: VERSION };
const GREETING = { capabilities: { tools: {} }, instructions: INSTRUCTIONS };
const NOT_CACHED = { ttlMs: 0, cacheScope: "private" };
/**
 * Without this, Claude Code hides the tools behind a search, and a model would use its shell instead of finding them.
 */
const ALWAYS_SHOWN = { "anthropic/alwaysLoad": true };
const MAX_LINE_LENGTH = 64 * 1024 * 1024;

const Id = v.union([v.string(), v.number()]);
const Message = v.object({
  id: v.optional(Id),
  method: v.string(),
  params: v.nullish(v.looseObject({ _meta: v.optional(v.record(v.string(), v.unknown())) }), {}),
});
type Message = v.InferOutput<typeof Message>;
type Answer = { result: object } | { error: { code: number; message: string; data?: object } };

function listTools(): object[] {
  return TOOL_NAMES.map((name) => {
    const { description, input } = TOOLS[name];
    const { $schema: _, ...inputSchema } = toJsonSchema(input);
    return { name, description, inputSchema, _meta: ALWAYS_SHOWN };
  });
}

async function callTool({ params }: Message, call: CallTool, signal: AbortSignal): Promise<Answer> {
  const name = TOOL_NAMES.find((name) => name === params.name);
  if (!name) return { error: { code: -32602, message: `There is no tool "${params.name}"` } };
  try {
    return { result: { content: [{ type: "text", text: await call(name, params.arguments ?? {}, signal) }] } };
  } catch (error) {
    return { result: { content: [{ type: "text", text: messageOf(error) }], isError: true } };
  }
}

async function answerTo(message: Message, call: CallTool, signal: AbortSignal): Promise<Answer> {
  const { method, params } = message;
  const requested = params._meta?.[VERSION_KEY];
  if (requested !== undefined && requested !== STATELESS_VERSION) {
    const data = { supported: [STATELESS_VERSION], requested };
    return { error: { code: -32022, message: `Unsupported protocol version: ${requested}`, data } };
  }
  const stateless = { resultType: "complete", _meta: { "io.modelcontextprotocol/serverInfo": SERVER_INFO } };
  switch (method) {
    case "initialize": {
      const protocolVersion = HANDSHAKE_VERSIONS.find((one) => one === params.protocolVersion) ?? HANDSHAKE_VERSIONS[0];
      return { result: { protocolVersion, serverInfo: SERVER_INFO, ...GREETING } };
    }
    case "server/discover":
      return { result: { supportedVersions: [STATELESS_VERSION], ...GREETING, ...NOT_CACHED, ...stateless } };
    case "ping":
      return { result: {} };
    case "tools/list":
      return { result: { tools: listTools(), ...requested ? { ...NOT_CACHED, ...stateless } : {} } };
    case "tools/call": {
      const answer = await callTool(message, call, signal);
      return requested && "result" in answer ? { result: { ...answer.result, ...stateless } } : answer;
    }
    default:
      return { error: { code: -32601, message: `There is no method "${method}"` } };
  }
}

/** Serves one agent until its input ends, and then cancels the calls that are still open. */
export async function serveTools(
  input: AsyncIterable<Uint8Array>,
  write: (text: string) => void,
  call: CallTool,
): Promise<void> {
  const open = new Map<unknown, AbortController>();
  const send = (id: Message["id"] | null, answer: Answer): void =>
    write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);

  async function onLine(line: string): Promise<void> {
    const { success, output: message } = v.safeParse(Message, tryParseJson(line));
    if (!success) return send(null, { error: { code: -32600, message: "That is not a JSON-RPC request" } });
    if (message.method === "notifications/cancelled") return open.get(message.params.requestId)?.abort();
    if (message.id === undefined) return;
    const cancel = new AbortController();
    open.set(message.id, cancel);
    const answer = await answerTo(message, call, cancel.signal);
    open.delete(message.id);
    if (!cancel.signal.aborted) send(message.id, answer);
  }

  const splitter = new LineSplitter();
  try {
    for await (const chunk of input) {
      for (const line of splitter.push(chunk)) if (line.trim()) onLine(line);
      if (splitter.partial.length > MAX_LINE_LENGTH) throw new Error("An MCP message is longer than 64 MiB");
    }
  } finally {
    for (const cancel of open.values()) cancel.abort();
  }
}
