// The host's side of a relay: runs the agent's hook or its MCP server, on the relay's stdin and stdout.
import { abortable } from "../../core/async.ts";
import { failure } from "../../i18n/failure.ts";
import type { HookCall, HookResult, HostApi, RelayOutput, ToolCall } from "../../protocol/host_methods.ts";
import { ignoreDisconnect } from "../../protocol/messages.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { McpInjection } from "./mcp_injection.ts";

const MAX_HOOK_INPUT = 64 * 1024 * 1024;
/** Output is sent in pieces of this size, so that the relay never has to search a long line. */
const PIECE_BYTES = 32 * 1024;

type RelayCall = Call<RelayOutput, { stdin: string }>;

export interface RelayTarget {
  onHook(call: HookCall, signal: AbortSignal): Promise<HookResult>;
  callTool(call: ToolCall, signal: AbortSignal): Promise<string>;
  mcpInjection: McpInjection | null;
  ended: Promise<void>;
}

async function* stdinOf({ receive, signal }: RelayCall): AsyncGenerator<Uint8Array<ArrayBuffer>> {
  for (let piece; (piece = await receive())?.stdin;) yield Uint8Array.fromHex(piece!.stdin);
  signal.throwIfAborted();
}

/** Messages are written in the order of their calls, so the text need not be waited for. */
function print({ send }: RelayCall, stream: "stdout" | "stderr", text: string): void {
  const bytes = new TextEncoder().encode(text);
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
    send({ [stream]: bytes.subarray(at, at + PIECE_BYTES).toHex() } as RelayOutput).catch(ignoreDisconnect);
  }
}

async function runHook(target: RelayTarget, args: string[], call: RelayCall): Promise<number> {
  const decoder = new TextDecoder();
  let input = "";
  for await (const bytes of args[0] === "--stdin" ? stdinOf(call) : []) {
    input += decoder.decode(bytes, { stream: true });
    if (input.length > MAX_HOOK_INPUT) throw failure("usage", "badCall", "a hook's input is longer than 64 MiB");
  }
  const { exitCode, stdout, stderr } = await target.onHook({ args, input }, call.signal);
  if (stdout) print(call, "stdout", stdout);
  if (stderr) print(call, "stderr", `${stderr}\n`);
  return exitCode;
}

async function runMcpServer(target: RelayTarget, [, patience]: string[], call: RelayCall): Promise<number> {
  using _running = target.mcpInjection?.noteRunning();
  const { serveTools } = await import("../../mcp/server.ts");
  const patienceMs = patience ? Number(patience) : null;
  const serving = serveTools(
    stdinOf(call),
    (text) => print(call, "stdout", text),
    (name, input, signal) => target.callTool({ name, input, patienceMs }, signal),
  );
  await abortable(Promise.race([serving, target.ended]), call.signal);
  return 0;
}

export async function runRelayed(
  target: RelayTarget,
  { program, args }: Params<HostApi, "relay">,
  call: RelayCall,
): Promise<{ exitCode: number }> {
  const words = args.map((word) => new TextDecoder().decode(Uint8Array.fromHex(word)));
  return { exitCode: await (program === "hook" ? runHook : runMcpServer)(target, words, call) };
}
