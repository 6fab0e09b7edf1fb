// This folder has what `codemonkey demo` runs: a scripted agent and the temporary project that it works on. This file
// is the agent's ACP server. It implements only what a turn with permission requests needs, because loading the ACP SDK
// would take longer than loading the whole agent.
import type { ContentBlock, RequestPermissionResponse, SessionUpdate } from "@agentclientprotocol/sdk";
import { consoleEn } from "../../tui/words/en.ts";
import { consoleZh } from "../../tui/words/zh.ts";
import { delay, messageOf } from "../core/async.ts";
import { LineSplitter } from "../core/text/lines.ts";
import { loadCatalogue } from "../i18n/language.ts";
import { writeAll } from "../os/files.ts";
import { AskingScript, ConfinedScript, type Script, type ToolResult, type Turn } from "./script.ts";

interface Message {
  id?: number | string;
  method?: string;
  params?: { prompt?: ContentBlock[] };
  result?: RequestPermissionResponse;
}

const sessionId = "demo";
/** The delay between words, which makes the text stream like a model's. */
const WORD_DELAY_MS = 15;
const OPTIONS = [
  { optionId: "yes", name: "Allow", kind: "allow_once" },
  { optionId: "no", name: "Reject", kind: "reject_once" },
];
const NO_SUCH_METHOD = { code: -32601, message: "Method not found" };

const pendingRequests = new Map<Message["id"], (answer: Message["result"]) => void>();
let count = 0;

function send(message: object): void {
  writeAll(Deno.stdout, `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
}

function update(update: SessionUpdate): void {
  send({ method: "session/update", params: { sessionId, update } });
}

function runTool(act: () => ToolResult): ToolResult {
  try {
    return act();
  } catch (error) {
    return { ok: false, output: messageOf(error) };
  }
}

function createTurn(cancelled: AbortSignal): Turn {
  return {
    async say(text) {
      const messageId = `message_${++count}`;
      for (const word of text.split(/(?<=[ ，。])/)) {
        cancelled.throwIfAborted();
        update({ sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text: word } });
        await delay(WORD_DELAY_MS);
      }
    },
    async useTool(tool, act) {
      const toolCallId = `call_${++count}`;
      const toolCall = { ...tool, toolCallId };
      update({ sessionUpdate: "tool_call", ...toolCall });
      send({ id: toolCallId, method: "session/request_permission", params: { sessionId, toolCall, options: OPTIONS } });
      const answer = await new Promise<Message["result"]>((resolve) => pendingRequests.set(toolCallId, resolve));
      pendingRequests.delete(toolCallId);
      cancelled.throwIfAborted();
      const outcome = answer?.outcome.outcome === "selected" && answer.outcome.optionId === "yes" ? runTool(act) : null;
      const status = outcome?.ok ? "completed" : "failed";
      update({ sessionUpdate: "tool_call_update", toolCallId, status, rawOutput: outcome?.output });
      return outcome;
    },
  };
}

async function prompt(script: Script, { id, params }: Message, cancelled: AbortSignal): Promise<void> {
  const text = params?.prompt?.map((block) => block.type === "text" ? block.text : "").join(" ") ?? "";
  await script.play(text, createTurn(cancelled)).catch((error) => {
    if (!cancelled.aborted) throw error;
  });
  send({ id, result: { stopReason: cancelled.aborted ? "cancelled" : "end_turn" } });
}

/** Without `dir`, the agent plays the scene for `--auto` in the worktree that it was started in. */
export async function runAgent([language, frontend, dir]: string[]): Promise<void> {
  const { web } = await loadCatalogue(language === "zh" ? "zh" : "en");
  const words = { ...(language === "zh" ? consoleZh : consoleEn).demo, ...frontend === "web" && web.demoLines };
  const script = dir ? new AskingScript(dir, words) : new ConfinedScript(Deno.cwd(), words);
  const splitter = new LineSplitter();
  let turn = new AbortController();
  for await (const chunk of Deno.stdin.readable) {
    for (const line of splitter.push(chunk)) {
      const message: Message = JSON.parse(line);
      const { id, method } = message;
      if (method === undefined) pendingRequests.get(id)?.(message.result);
      else if (method === "initialize") send({ id, result: { protocolVersion: 1, agentCapabilities: {} } });
      else if (method === "session/new") send({ id, result: { sessionId } });
      else if (method === "session/prompt") prompt(script, message, (turn = new AbortController()).signal);
      else if (method === "session/cancel") turn.abort();
      else if (id !== undefined) send({ id, error: NO_SUCH_METHOD });
    }
  }
}
