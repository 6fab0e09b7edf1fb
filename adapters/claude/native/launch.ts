// Native mode: runs Claude Code without a terminal, over its stream-json protocol, with permission requests.
import * as v from "valibot";
import { ChangeNotifier, settlesWithin } from "../../../lib/core/async.ts";
import type { Exit } from "../../../lib/core/session/session.ts";
import { failure } from "../../../lib/i18n/failure.ts";
import type { Agent, LaunchContext, Mention, Message } from "../../contract.ts";
import { LAST_OUTPUT_MS, spawn, type SpawnedProgram, waitAndReportExit, whileRunning } from "../../program.ts";
import { skippedPermissionReports } from "../activity.ts";
import { parsePermissionMode } from "../args.ts";
import { startWithFirstFound } from "../conversations.ts";
import { BLOCKING_HOOK_TIMEOUT_SECONDS, Hook } from "../hooks.ts";
import { buildInvocation, conversationArgs } from "../invocation.ts";
import { notLoggedIn } from "../login.ts";
import { mcpPrefix } from "../mcp.ts";
import { CanUseTool, InitializeResponse, type Output } from "../messages.ts";
import { HookGuard } from "../project/hook_guard.ts";
import { projectFor } from "../project/project.ts";
import { Requests } from "../requests.ts";
import type { ClaudeContext } from "../rules.ts";
import { preToolUseOutput } from "../tools.ts";
import { Channel, type ControlRequest, type Listener } from "./control.ts";
import { EarlyUsage } from "./early_usage.ts";
import { newStreamState, type StreamState, translate } from "./translate.ts";

const PROTOCOL_ARGS = [
  ...["--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json"],
  ...["--include-partial-messages", "--permission-prompt-tool", "stdio"],
];
const BLOCKING_HOOK = [{ hookCallbackIds: ["holds"], onFailure: "block", timeout: BLOCKING_HOOK_TIMEOUT_SECONDS }];
/** This hook reports the shell's working folder after each command. */
const AFTER_COMMAND_HOOK = [{ matcher: "Bash|PowerShell", hookCallbackIds: ["tells"] }];
const HOOKS = {
  PreToolUse: BLOCKING_HOOK,
  UserPromptSubmit: BLOCKING_HOOK,
  ConfigChange: BLOCKING_HOOK,
  PostToolUse: AFTER_COMMAND_HOOK,
  PostToolUseFailure: AFTER_COMMAND_HOOK,
};

const PermissionDecisions = v.object({
  tool_result_meta: v.array(v.object({ id: v.string(), permission_decision: v.object({ decision: v.string() }) })),
});

export async function launchNative(context: ClaudeContext): Promise<Agent> {
  const project = await projectFor(context);
  const { args, env } = buildInvocation(context, project);
  // Claude Code reports a cost only when a turn ends, so it has to stop the turn by itself.
  const costArgs = context.budget?.maxCost ? ["--max-budget-usd", String(context.budget.maxCost)] : [];
  return await startWithFirstFound(context.resume, async (id) => {
    const program = spawn(context, [...PROTOCOL_ARGS, ...costArgs, ...conversationArgs(context, id), ...args], {
      env,
      stdio: true,
    });
    const agent = new NativeAgent(context, program, new HookGuard(context, project), id);
    await whileRunning(program, agent.initialize());
    return agent;
  });
}

class NativeAgent implements Agent, Listener {
  readonly pid: number;
  readonly mcpPrefix?: string;
  readonly restored: boolean;
  #context: LaunchContext;
  #program: SpawnedProgram;
  #exited?: Promise<Exit>;
  #channel: Channel;
  #requests: Requests;
  #guard: HookGuard;
  #stream: StreamState;
  #commands: string[] = [];
  /** The shell's working folder, by tool call id. Only the hook receives it; the permission request does not. */
  #cwdByCall = new Map<string, string>();
  /** The tool call id of each open control request. */
  #callIdByRequest = new Map<string, string>();
  /** The calls whose request was withdrawn, either by an interrupt or because a user's hook answered first. */
  #withdrawnCalls = new Set<string>();
  /** The hook calls that are waiting for our response, by control request id. */
  #pendingHooks = new Map<string, AbortController>();
  #isInitialized = false;
  #turnEventCount = 0;
  #awaitsResult = false;
  #steered = false;
  #changes = new ChangeNotifier();

  constructor(context: LaunchContext, program: SpawnedProgram, guard: HookGuard, resumed: string | null) {
    this.restored = resumed !== null;
    this.#guard = guard;
    this.pid = program.pid;
    this.mcpPrefix = mcpPrefix(context);
    this.#context = context;
    this.#program = program;
    this.#requests = new Requests(context.report, context.env.HOME);
    this.#stream = newStreamState(context.dir, context.env.HOME, resumed);
    if (context.budget?.maxTokens) this.#stream.earlyUsage = new EarlyUsage();
    this.#channel = new Channel(context, program.child, this);
  }

  get sessionId(): string | null {
    return this.#stream.sessionId;
  }

  /** Created on first use, because an exit during start-up is reported by the launch instead. */
  get exited(): Promise<Exit> {
    return this.#exited ??= this.#program.exited.then(() => settlesWithin(this.#channel.drained, LAST_OUTPUT_MS))
      .then(() => waitAndReportExit(this.#context, this.#program));
  }

  async initialize(): Promise<void> {
    const response = await this.#channel.call({ subtype: "initialize", hooks: HOOKS });
    const { account, commands, hooks_applied } = v.parse(InitializeResponse, response);
    if (account?.apiProvider === "firstParty" && account.tokenSource === "none" && !account.apiKeySource) {
      throw notLoggedIn(this.#context);
    }
    if (hooks_applied === false) throw failure("failed", "hooksOff", this.#context.agent);
    this.#commands = commands.flatMap(({ name, aliases }) => [name, ...aliases]);
    this.#isInitialized = true;
  }

  mentions(text: string): Promise<Mention[]> {
    return Promise.resolve(this.#guard.mentions.find(text));
  }

  /** Resolves only when the turn has begun, because an earlier interrupt would find nothing to stop. */
  async send({ text, attachments }: Message): Promise<void> {
    const images = await Promise.all(attachments.map(async ({ mime, path }) => (
      { type: "image", source: { type: "base64", media_type: mime, data: (await Deno.readFile(path)).toBase64() } }
    )));
    const eventsBefore = this.#turnEventCount;
    this.#guard.mentions.onSending(text);
    this.#awaitsResult = true;
    await this.#channel.write({
      type: "user",
      message: { role: "user", content: [...images, { type: "text", text }] },
    });
    await this.#changes.until(() => this.#turnEventCount > eventsBefore, this.#context.signal);
  }

  /**
   * Claude Code reads the text together with the running tool's result. Mentions are escaped, because those in a job or
   * child notification have not been judged.
   */
  steer(notification: string): Promise<void> {
    const text = this.#guard.mentions.escapeMentions(notification);
    this.#steered = true;
    return this.#channel.write({ type: "user", message: { role: "user", content: [{ type: "text", text }] } });
  }

  async abort(): Promise<void> {
    this.#guard.mentions.refuseAll();
    this.#requests.refuseAll();
    await this.#channel.call({ subtype: "interrupt", cancel_queued: true });
    this.#requests.refuseAll();
  }

  decide(key: string, decision: "allow" | "deny", reason?: string): Promise<void> {
    if (!this.#guard.mentions.decide(key, decision)) this.#requests.decide(key, decision, reason);
    return Promise.resolve();
  }

  answer(key: string, answer: string[]): Promise<void> {
    return Promise.resolve(this.#requests.answer(key, answer));
  }

  closeInput(): void {
    this.#channel.close();
  }

  checkCommand(name: string): void {
    if (this.#commands.includes(name)) return;
    const known = this.#commands.filter((name) => !name.startsWith("_")).map((name) => `/${name}`).sort();
    throw failure("usage", "commandNeedsTerminal", this.#context.agent, name, "hybrid", known.join(" "));
  }

  async setMode(mode: string): Promise<void> {
    await this.#channel.call({ subtype: "set_permission_mode", mode: parsePermissionMode(mode) });
  }

  async set(key: string, value: string): Promise<void> {
    if (key === "mode") return await this.setMode(value);
    if (key !== "model") throw failure("usage", "noSuchSetting", this.#context.agent, key, "model, mode");
    await this.#channel.call({ subtype: "set_model", model: value });
  }

  async onRequest(request: ControlRequest, id: string): Promise<object | null> {
    if (request.subtype === "hook_callback") return await this.#onHook(v.parse(Hook, request.input), id);
    if (request.subtype !== "can_use_tool") throw new Error(`${request.subtype} is not supported`);
    const { tool_name: tool, input, tool_use_id: callId } = v.parse(CanUseTool, request);
    this.#callIdByRequest.set(id, callId);
    const verdict = await this.#requests.ask(callId, { tool, input }, this.#cwdByCall.get(callId) ?? null);
    this.#callIdByRequest.delete(id);
    return verdict;
  }

  async #onHook(hook: Hook, id: string): Promise<object> {
    const cancelled = new AbortController();
    this.#pendingHooks.set(id, cancelled);
    const refusal = await this.#guard.onHook(hook, cancelled.signal).finally(() => this.#pendingHooks.delete(id));
    if (refusal || hook.hook_event_name !== "PreToolUse") return refusal ?? {};
    this.#cwdByCall.set(hook.tool_use_id, hook.cwd);
    return preToolUseOutput({ tool: hook.tool_name, input: hook.tool_input });
  }

  onCancelled(id: string): void {
    this.#pendingHooks.get(id)?.abort();
    const callId = this.#callIdByRequest.get(id);
    if (callId) this.#withdrawnCalls.add(callId);
  }

  onOutput(output: Output): void {
    // A failed start, for example on a conversation that is not found, also produces a result.
    if (output.type === "result" && !this.#isInitialized) return;
    if (output.type === "user") this.#settleCalls(output);
    if (output.type === "result") {
      for (const callId of this.#withdrawnCalls) this.#requests.settle(callId, "cancelled");
      this.#withdrawnCalls.clear();
    }
    if (output.type === "system" && output.subtype === "init") {
      this.#commands = [...new Set([...this.#commands, ...output.slash_commands ?? []])];
    }
    if (output.type === "stream_event") this.#context.onActivity();
    // A result does not end our turn while our message is still queued. That happens when a turn started by a
    // background task runs first, or when a turn ends before it has read the text from `steer`.
    const isEarlierTurn = output.type === "result" && !output.is_error && output.queued_turn_count > 0 &&
      (this.#steered || (this.#awaitsResult && output.origin));
    for (const report of translate(this.#stream, output, Date.now())) {
      if (report.type === "turn.finished" && isEarlierTurn) continue;
      if (report.type === "turn.finished") this.#awaitsResult = this.#steered = false;
      if (report.type === "turn.finished" || report.type === "turn.started") this.#turnEventCount++;
      this.#context.report(report);
    }
    this.#changes.notify();
  }

  #settleCalls(output: Extract<Output, { type: "user" }>): void {
    const decisions = v.is(PermissionDecisions, output) ? output.tool_result_meta : [];
    for (const block of output.message.content) {
      if (block.type !== "tool_result") continue;
      const { tool_use_id: id, is_error: failed } = block;
      const ran = !failed || decisions.find((one) => one.id === id)?.permission_decision.decision === "accept";
      // Without a terminal, a call that ran without our approval must have been approved by a hook in the settings.
      const isUnasked = ran && !this.#requests.isAllowed(id);
      this.#requests.settle(id, ran ? "allow" : "cancelled", output.tool_use_result);
      if (isUnasked) {
        skippedPermissionReports(this.#stream, id, this.#cwdByCall.get(id) ?? this.#guard.mentions.cwd).forEach(
          this.#context.report,
        );
      }
      this.#cwdByCall.delete(id);
      this.#withdrawnCalls.delete(id);
    }
  }
}
