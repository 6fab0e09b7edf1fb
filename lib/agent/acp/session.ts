// One conversation, as an ACP client sees it.
import {
  type AgentContext,
  type ClientCapabilities,
  type ContentBlock,
  type NewSessionResponse,
  type PromptResponse,
  RequestError,
  type SessionConfigOption,
  type SessionUpdate,
} from "@agentclientprotocol/sdk";
import { escapeLine } from "../../core/text/escape.ts";
import { Agent } from "../agent.ts";
import type { AgentEvent, Mode } from "../events.ts";
import type { AgentOptions } from "../options.ts";
import { messageOfBlocks } from "./content.ts";
import { askQuestion, type Peer, reportRefusal, requestApproval } from "./requests.ts";
import { messageChunk, replayOf, updatesOf, usageOf } from "./updates.ts";

/**
 * The name of both the capability with which `AgentClient` asks for unconverted events, and the notification that
 * carries them.
 */
export const RAW_EVENTS = "_codemonkey/event";
const MODES: Mode[] = ["default", "plan"];

export class Session {
  agent!: Agent;
  #client: AgentContext;
  #capabilities: ClientCapabilities;
  #turn = new AbortController();
  #callsShowingDiff = new Set<string>();

  private constructor(client: AgentContext, capabilities: ClientCapabilities) {
    this.#client = client;
    this.#capabilities = capabilities;
  }

  static async open(
    client: AgentContext,
    capabilities: ClientCapabilities,
    options: AgentOptions,
  ): Promise<Session> {
    const session = new Session(client, capabilities);
    session.agent = await Agent.open({
      ...options,
      approval: options.approval ?? ((request, signal) => requestApproval(session.#peer, request, signal)),
      // A client that wants to be asked about everything keeps the record of decisions, so it is told of refusals too.
      onRefusal: options.onRefusal ??
        ((call, refusal, signal) => options.alwaysAsk && reportRefusal(session.#peer, call, refusal, signal)),
      ask: (question, signal) => askQuestion(session.#peer, question, signal),
      onEvent: (event) => session.#onEvent(event),
    });
    const availableCommands = [{ name: "compact", description: session.agent.words.compactCommand }];
    // This update is delayed because the client does not know the session until it has received the response.
    setTimeout(() => session.#update({ sessionUpdate: "available_commands_update", availableCommands }));
    return session;
  }

  get openResponse(): NewSessionResponse {
    const { id, mode, words } = this.agent;
    const availableModes = MODES.map((id) => ({ id, ...words.modes[id] }));
    return { sessionId: id, modes: { currentModeId: mode, availableModes }, configOptions: this.configOptions };
  }

  get configOptions(): SessionConfigOption[] {
    const { mode, model, models, words } = this.agent;
    const select = (id: "mode" | "model", currentValue: string, options: { value: string; name: string }[]) => (
      { type: "select", id, category: id, name: words[id], currentValue, options } as const
    );
    return [
      select("mode", mode, MODES.map((value) => ({ value, ...words.modes[value] }))),
      select("model", model, [...new Set([...models, model])].map((value) => ({ value, name: value }))),
    ];
  }

  setOption(id: string, value: string | boolean): void {
    if (id === "mode" && MODES.includes(value as Mode)) this.agent.mode = value as Mode;
    else if (id === "model" && value && typeof value === "string") this.agent.model = value;
    else throw RequestError.invalidParams(undefined, `"${id}" cannot be "${value}"`);
  }

  replay(): void {
    for (const update of replayOf(this.agent.messages)) this.#update(update);
  }

  async prompt(blocks: ContentBlock[], requestSignal: AbortSignal): Promise<PromptResponse & { usage: object }> {
    const { text, images } = messageOfBlocks(blocks);
    const signal = AbortSignal.any([this.#turn.signal, requestSignal]);
    const isCompactCommand = text.trim() === "/compact";
    const result = await (isCompactCommand ? this.agent.compact({ signal }) : this.agent.run(text, { signal, images }));
    const { stopReason, tokens } = result;
    if (isCompactCommand) this.#update(messageChunk(result.text));
    // Most clients show the message of an error, but no reason for a refusal.
    if (stopReason === "blocked" && !this.#peer.wantsRawEvents) {
      throw new Error(`A hook blocked the message: ${result.text}`);
    }
    return {
      stopReason: stopReason === "max_turns" ? "max_turn_requests" : stopReason === "blocked" ? "refusal" : stopReason,
      usage: usageOf(tokens),
      _meta: this.#peer.wantsRawEvents ? { result } : undefined,
    };
  }

  cancel(): void {
    this.#turn.abort();
    this.#turn = new AbortController();
  }

  get #peer(): Peer {
    const { id: sessionId, words } = this.agent;
    const { elicitation, _meta } = this.#capabilities;
    return {
      client: this.#client,
      sessionId,
      words,
      supportsForms: Boolean(elicitation?.form),
      wantsRawEvents: Boolean(_meta?.[RAW_EVENTS]),
    };
  }

  #onEvent(event: AgentEvent): void {
    if (this.#peer.wantsRawEvents) return this.#notify(RAW_EVENTS, { event });
    if (event.type === "warning" && !this.#capabilities.session?.notices) {
      return console.error("%s", escapeLine(event.message));
    }
    if (event.type === "tool.started" && event.call.change) this.#callsShowingDiff.add(event.call.id);
    const showsDiff = event.type === "tool.finished" && this.#callsShowingDiff.delete(event.id);
    for (const update of updatesOf(event, { showsDiff })) this.#update(update);
    if (event.type === "mode") {
      this.#update({ sessionUpdate: "config_option_update", configOptions: this.configOptions });
    }
  }

  #update(update: SessionUpdate): void {
    this.#notify("session/update", { update });
  }

  /** A notification fails only when the client has disconnected, which also closes the session. */
  #notify(method: string, params: object): void {
    this.#client.notify(method, { sessionId: this.agent.id, ...params }).catch(() => this.cancel());
  }
}
