// The client side of ACP: handles every request and notification that an agent can send us.
import {
  client,
  type ClientApp,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
  type SessionUpdate,
} from "@agentclientprotocol/sdk";
import { randomHex } from "../../../lib/core/ids.ts";
import { clip } from "../../../lib/core/text/escape.ts";
import type { LaunchContext, Report } from "../../contract.ts";
import { fieldsOf } from "../../fields.ts";
import type { Dialect } from "../dialects.ts";
import type { Extension, ExtensionHost } from "../extension.ts";
import { OwnRefusal, OwnRule, tryParse } from "../messages.ts";
import { SlashCommands } from "../prompt/slash_commands.ts";
import { actionOf } from "../translate/actions.ts";
import type { ToolCallState } from "../translate/tool_call.ts";
import { Translator } from "../translate/translate.ts";
import { UnaskedCallDetector } from "../translate/unasked.ts";
import { readTextFile, writeTextFile } from "./files.ts";
import { PendingRequests } from "./pending_requests.ts";
import { approvalsFor, PriorApprovals } from "./prior_approvals.ts";
import { type AskQuestions, fillForm } from "./questions.ts";
import type { Replay } from "./replay.ts";
import { Terminals } from "./terminals.ts";

const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

export class Client {
  readonly pending: PendingRequests;
  readonly priorApprovals = new PriorApprovals();
  readonly commands = new SlashCommands();
  readonly terminals: Terminals;
  /** Set if the replayed history is wanted. */
  replay: Replay | null = null;
  /** Called first with each update of the conversation. Returns true if the update was about a setting. */
  onSetting: (update: SessionUpdate) => boolean = () => false;
  /**
   * Called when the agent starts or ends a turn by itself. qwen does so when a background subagent finishes, for
   * example.
   */
  onAgentTurn: (running: boolean) => void = () => {};
  /**
   * True until the first turn. Until then the agent's updates replay history, which is either in our log already or
   * does not belong to this session.
   */
  #replaying = true;
  #context: LaunchContext;
  #translator: Translator;
  #sessionId: string | null = null;
  #dialect?: Dialect;
  #unaskedCalls?: UnaskedCallDetector;
  #extensions: Extension[];
  #extensionHost: Omit<ExtensionHost, "askQuestions"> = {
    onAgentTurn: (running) => this.onAgentTurn(running),
    onModeChanged: (currentModeId) => this.onSetting({ sessionUpdate: "current_mode_update", currentModeId }),
    onCommandsListed: (commands) => this.commands.onListed(commands),
  };

  constructor(context: LaunchContext, extensions: Extension[]) {
    this.#extensions = extensions;
    this.#context = context;
    this.pending = new PendingRequests(context.report, (...judged) => this.#unaskedCalls?.onJudged(...judged));
    this.terminals = new Terminals(context, this);
    this.#translator = new Translator({
      dir: context.dir,
      prefix: `msg_${randomHex(6)}`,
      resumed: context.resume.length > 0,
      outputOf: (id) => this.terminals.peekOutput(id),
      onCall: (call) => this.#unaskedCalls?.onCall(call),
    });
  }

  /** Called once the agent has identified itself and opened a conversation. */
  attach(dialect: Dialect, sessionId: string): void {
    this.#dialect = dialect;
    this.#sessionId = sessionId;
    if (!dialect.reportsOwnRules) this.#unaskedCalls = new UnaskedCallDetector(this.#context, dialect);
  }

  app(): ClientApp {
    const { terminals } = this;
    const inquire = (signal: AbortSignal): AskQuestions => (questions) => this.pending.askQuestions(questions, signal);
    const app = client({ name: "codemonkey" })
      .onNotification("session/update", ({ params }) => this.#onUpdate(params))
      .onNotification("*", ({ method, params }) => this.#onExtension(method, fieldsOf(params)))
      .onRequest("session/request_permission", ({ params, signal }) => this.#onPermission(params, signal))
      .onRequest("fs/read_text_file", async ({ params, signal }) => {
        const content = await readTextFile(this, params, signal);
        if (content === null && !this.#dialect?.missingReadsEmpty) throw RequestError.resourceNotFound(params.path);
        return { content: content ?? "" };
      })
      .onRequest("fs/write_text_file", async ({ params, signal }) => {
        this.#report(this.#translator.onFileWritten(await writeTextFile(this, params, signal)));
      })
      .onRequest("terminal/create", async ({ params, signal }) => ({
        terminalId: await terminals.create(params, signal),
      }))
      .onRequest("terminal/output", ({ params }) => terminals.output(params.terminalId))
      .onRequest("terminal/wait_for_exit", ({ params }) => terminals.exited(params.terminalId))
      .onRequest("terminal/kill", ({ params }) => terminals.kill(params.terminalId))
      .onRequest("terminal/release", ({ params }) => terminals.release(params.terminalId))
      .onRequest("elicitation/create", ({ params, signal }) => fillForm(params, inquire(signal)));
    for (const [method, answer] of this.#extensions.flatMap(({ requests = {} }) => Object.entries(requests))) {
      app.onRequest(
        method,
        fieldsOf,
        ({ params, signal }) => answer(params, { ...this.#extensionHost, askQuestions: inquire(signal) }),
      );
    }
    return app;
  }

  beginTurn(): void {
    this.#replaying = false;
    this.#translator.beginTurn();
    this.terminals.beginTurn();
  }

  /**
   * Finalizes the answer of a turn that the agent reports as finished. Resolves with whether the answer is complete.
   */
  async finalizeAnswer(): Promise<boolean> {
    const accepted = this.#dialect?.acceptedText;
    if (accepted) await this.#translator.reviseMessage((text) => accepted(this.#context, this.#sessionId!, text));
    return !this.#translator.isBrokenOff;
  }

  endTurn(interrupted: boolean, usage?: unknown): void {
    this.#unaskedCalls?.endTurn(interrupted);
    this.#report(this.#translator.endTurn(usage));
    this.priorApprovals.revokeAll();
  }

  #report(reports: Report[]): void {
    for (const report of reports) {
      if (report.type === "tool.finished") this.priorApprovals.revoke(report.callId);
      this.#context.report(report);
    }
  }

  #onUpdate({ sessionId, update: given }: SessionNotification): void {
    const update = this.#extensions.reduce((update, { standardize }) => standardize?.(update) ?? update, given);
    const foreign = this.#sessionId !== null && sessionId !== this.#sessionId;
    if (!foreign && update.sessionUpdate === "available_commands_update") {
      return this.commands.onListed(update.availableCommands);
    }
    if (!foreign && this.onSetting(update)) return;
    if (this.#replaying && !foreign) this.replay?.add(update);
    if (this.#replaying && update.sessionUpdate !== "usage_update" && update.sessionUpdate !== "notice") return;
    const reports = this.#translator.translate(update, { now: Date.now(), foreign });
    if (!reports.length) this.#context.onActivity();
    this.#report(reports);
  }

  #onExtension(method: string, params: Record<string, unknown>): void {
    const isHandled = this.#extensions.some(({ onNotification }) =>
      onNotification?.(method, params, this.#extensionHost)
    );
    if (!isHandled) this.#context.log(`Ignored the notification ${clip(method, 200)}`);
  }

  async #onPermission(request: RequestPermissionRequest, signal: AbortSignal): Promise<RequestPermissionResponse> {
    const { dir, agent } = this.#context;
    // A request that is refused here never reaches the policy, but the call must still count as asked about.
    const refuse = (call: ToolCallState, answer = CANCELLED): RequestPermissionResponse => {
      this.#unaskedCalls?.onJudged(actionOf(call, dir), call, Promise.resolve(null));
      return answer;
    };
    if (!this.pending.isAccepting) return refuse(request.toolCall);
    const { call, reports } = this.#translator.onPermissionRequest(request.toolCall);
    this.#report(reports);
    // Options are chosen by kind, not by position, because the first option is often "always".
    const [once, reject] = ["allow_once", "reject_once"].map((wanted): RequestPermissionResponse | undefined => {
      const option = request.options.find(({ kind }) => kind === wanted);
      return option && { outcome: { outcome: "selected", optionId: option.optionId } };
    });
    if (!once) {
      const message = `${agent} offered no way to allow "${clip(call.title ?? "", 200)}" just once, so it was refused`;
      this.#report([{ type: "session.error", message, fatal: false }]);
      return refuse(call, reject);
    }

    for (const { answerAsQuestion } of this.#extensions) {
      const answering = answerAsQuestion?.(request, (questions) => this.pending.askQuestions(questions, signal));
      if (!answering) continue;
      const answer = await answering;
      return answer ? Object.assign(once, answer) : CANCELLED;
    }
    const action = actionOf(call, dir);
    if (this.#dialect?.reportsOwnRules) {
      action.ownRule = tryParse(OwnRule, request.toolCall._meta?.ownRule);
      action.refusal = tryParse(OwnRefusal, request.toolCall._meta?.refusal);
      // The built-in agent's search tool already skips secrets.
      delete action.search;
    }
    const priorApprovals = approvalsFor(call, action, dir);
    const verdict = await this.pending.requestVerdict(action, signal, call);
    if (!verdict || !this.pending.isAccepting) return CANCELLED;
    if (verdict.decision === "deny") {
      return { ...reject ?? CANCELLED, ...verdict.reason ? { _meta: { reason: verdict.reason } } : {} };
    }
    this.priorApprovals.add(call.toolCallId, priorApprovals);
    return once;
  }
}
