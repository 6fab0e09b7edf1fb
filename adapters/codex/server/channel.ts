import * as v from "valibot";
import { ChangeNotifier, messageOf } from "../../../lib/core/async.ts";
import { randomHex } from "../../../lib/core/ids.ts";
import { failure } from "../../../lib/i18n/failure.ts";
import type { LaunchContext, Message } from "../../contract.ts";
import { currentText } from "../../file_diff.ts";
import { APPROVAL_SETTINGS, type ApprovalSetup, type ThreadSettings } from "../approvals/force_approvals.ts";
import { promptOf } from "../approvals/prompts.ts";
import { Requests } from "../approvals/requests.ts";
import { SkippedPermissionDetector } from "../approvals/skipped_permissions.ts";
import { clockIn } from "./errors.ts";
import { type OpenedThread, parseNotification, Processes, Request, ThreadRead } from "./messages.ts";
import type { Frame, Id, Rpc } from "./rpc.ts";
import { rpcCallFor } from "./slash_commands.ts";
import {
  type Conversation,
  newConversation,
  OWN_MESSAGE_PREFIX,
  type Thread,
  threadOf,
  translate,
} from "./translate.ts";

const TURN_START_MS = 120_000;

function injectItemsParams(threadId: string, text: string): object {
  return { threadId, items: [{ type: "message", role: "user", content: [{ type: "input_text", text }] }] };
}

/** The session's connection to codex's server. It sends messages, and turns notifications and requests into reports. */
export class Channel {
  readonly state: Conversation;
  readonly requests: Requests;
  readonly skippedPermissions: SkippedPermissionDetector;
  /** Forwards frames to codex's terminal. Null while no terminal is attached. */
  forwardToTerminal: ((frame: Frame) => void) | null = null;
  #context: LaunchContext;
  #now: () => Temporal.ZonedDateTime;
  /** The ids of the open requests. codex repeats a request, with the same id, whenever a thread is resumed. */
  #openRequestIds = new Set<Id>();
  #turnEventCount = 0;
  #changes = new ChangeNotifier();

  constructor(
    context: LaunchContext,
    readonly rpc: Rpc,
    readonly asking: ApprovalSetup,
    readonly settings: ThreadSettings,
  ) {
    this.#context = context;
    this.#now = clockIn(context.env.TZ);
    this.state = newConversation(context.dir);
    this.skippedPermissions = new SkippedPermissionDetector(context.dir);
    this.requests = new Requests(rpc, (report) => {
      if (report.type === "permission.resolved") this.skippedPermissions.onGranted(report.grants ?? []);
      context.report(report);
    });
    rpc.onMessage = (frame) => {
      if (frame.id !== undefined && !this.#openRequestIds.has(frame.id)) this.#onRequest(frame.id, frame);
      if (frame.id === undefined || this.#openRequestIds.has(frame.id)) this.forwardToTerminal?.(frame);
      if (frame.id === undefined) this.#onNotification(frame);
    };
  }

  /** Makes the given thread the session's current thread. */
  switchToThread({ thread: { id }, model, reasoningEffort: effort = null }: OpenedThread): void {
    const { state } = this;
    const { current: previous } = state;
    Object.assign(state, { current: id, model, effort });
    if (!previous || previous === id) return;
    const { report } = this.#context;
    // A turn in the previous thread is ended here, because its real end would not be reported.
    if (threadOf(state, previous).turn) report({ type: "turn.finished", status: "aborted" });
    report({ type: "session.identified", agentSessionId: id });
    if (threadOf(state, id).turn) report({ type: "turn.started" });
  }

  /**
   * Makes sure that the thread is on disk, since a terminal can only join a saved thread. A thread that has had no turn
   * is saved by giving it a name.
   */
  async ensureThreadSaved(name: string): Promise<void> {
    const threadId = this.state.current;
    const { thread } = v.parse(ThreadRead, await this.rpc.call("thread/read", { threadId }));
    if (thread.name || thread.preview) return;
    await this.rpc.call("thread/name/set", { threadId, name });
    // Older releases write the thread to disk only when its turns are requested.
    await this.#tryCall("thread/read", { threadId, includeTurns: true });
  }

  /** Throws if the call would let codex act without asking. */
  assertKeepsApprovals({ method, params }: Frame): void {
    if (method === "review/start" && !this.asking.hasHook) {
      throw failure("usage", "modeStopsAsking", "codex", "/review");
    }
    // Such an update is refused rather than corrected. A corrected update would change nothing, and the terminal would
    // hold back its input until it saw a change.
    for (const [key, value] of method === "thread/settings/update" ? Object.entries(APPROVAL_SETTINGS) : []) {
      const wanted = params?.[key] ?? value;
      if (wanted !== value) {
        throw failure("usage", "modeStopsAsking", "codex", typeof wanted === "string" ? wanted : key);
      }
    }
  }

  async send({ text, attachments, isCommand }: Message): Promise<void> {
    const input = [{ type: "text", text }, ...attachments.map(({ path }) => ({ type: "localImage", path }))];
    const [method, params] = isCommand
      ? rpcCallFor(text)
      : ["turn/start", { ...APPROVAL_SETTINGS, input, clientUserMessageId: OWN_MESSAGE_PREFIX + randomHex(16) }];
    this.assertKeepsApprovals({ method });
    const before = this.#turnEventCount;
    const threadId = this.state.current;
    await this.rpc.call(method, { threadId, ...params });
    // Wait for the turn to begin, because until then codex has nothing to interrupt.
    const begun = (): boolean => this.#turnEventCount !== before || threadOf(this.state, threadId).turn !== null;
    if (!await this.#changes.within(TURN_START_MS, begun)) {
      throw new Error("codex accepted the message, but did not start a turn");
    }
  }

  /**
   * Injects an item, which waits for the turn's next step. `turn/steer` and `turn/start` would cut off a streaming
   * reply.
   */
  async steer(text: string): Promise<void> {
    const threadId = this.state.current;
    await this.rpc.call("thread/inject_items", injectItemsParams(threadId, text));
    if (threadOf(this.state, threadId).turn === null) throw new Error("the turn had ended");
  }

  /** codex's refusal has no field for a reason, so the reason is first added to the conversation. */
  async decide(key: string, decision: "allow" | "deny", reason?: string): Promise<void> {
    const threadId = this.requests.threadOf(key);
    if (threadId && decision === "deny" && reason) {
      await this.#tryCall("thread/inject_items", injectItemsParams(threadId, `I denied that action: ${reason}`));
    }
    await this.requests.decide(key, decision);
  }

  /** Interrupts every thread, because subagents keep working when their parent is interrupted. */
  async abort(): Promise<void> {
    await Promise.all([...this.state.threads].map(([id, thread]) => thread.turn && this.#interrupt(id, thread)));
    await this.requests.refuseAll();
  }

  /**
   * Also terminates the turn's commands, which an interrupt leaves running. Commands from earlier turns, such as a
   * server, keep running.
   */
  async #interrupt(threadId: string, { turn, tools }: Thread): Promise<void> {
    const earlier = new Set([...tools].filter(([, tool]) => tool.turn !== turn).map(([id]) => id));
    // With an empty id, codex interrupts whichever turn is running. The id that a review announces is not its real one.
    await this.#tryCall("turn/interrupt", { threadId, turnId: "" });
    const running = await this.#tryCall("thread/backgroundTerminals/list", { threadId });
    for (const { itemId, processId } of v.is(Processes, running) ? running.data : []) {
      if (!earlier.has(itemId)) await this.#tryCall("thread/backgroundTerminals/terminate", { threadId, processId });
    }
  }

  #tryCall(method: string, params: object): Promise<unknown> {
    return this.rpc.call(method, params).catch((error) => this.#context.log(messageOf(error)));
  }

  #onNotification(frame: Frame): void {
    const { report, log } = this.#context;
    if (/delta$/i.test(frame.method!)) this.#context.onActivity();
    const notification = parseNotification(frame);
    if (!notification) {
      if (/warning|notice/i.test(frame.method!)) log(`${frame.method}: ${JSON.stringify(frame.params)}`);
      return;
    }
    const { method, params } = notification;
    if (method === "serverRequest/resolved") {
      this.#openRequestIds.delete(params.requestId);
      this.requests.onResolved(params.requestId);
    } else if (method === "turn/started" || method === "turn/completed") {
      if (params.threadId === this.state.current) this.#turnEventCount++;
    }
    translate(this.state, notification, this.#now()).forEach(report);
    const action = "item" in params && this.skippedPermissions.unaskedActionOf(params.item);
    if (action) report({ type: "permission.skipped", action });
    this.#changes.notify();
  }

  #onRequest(id: Id, frame: Frame): void {
    const { state } = this;
    const { success, output: request, issues } = v.safeParse(Request, frame);
    if (success) {
      const changesOf = (threadId: string, itemId: string) =>
        threadOf(state, threadId).tools.get(itemId)?.item.changes ?? [];
      const prompt = promptOf(request, {
        dir: state.dir,
        confinement: this.#context.confinement,
        changesOf,
        currentText,
      });
      this.#openRequestIds.add(id);
      if ("itemId" in request.params) this.skippedPermissions.onAsked(request.params.itemId);
      return this.requests.onAsked(id, request.params.threadId, prompt);
    }
    // An unanswered request would block the turn forever. codex treats an error response as a refusal.
    const message = `Refused a request from codex that cannot be shown (${frame.method}: ${issues[0].message})`;
    this.#context.report({ type: "session.error", message, fatal: false });
    this.rpc.send({ id, error: { code: -32601, message: "This client does not support the request" } })
      .catch((error) => this.#context.log(messageOf(error)));
  }
}
