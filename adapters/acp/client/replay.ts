import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { delay } from "../../../lib/core/async.ts";
import type { EarlierMessage } from "../../contract.ts";

/** ACP wants the replay before the answer to `session/load`, but gemini goes on with it afterwards. */
const QUIET_MS = 300;
const MAX_WAITS = 30;
const ROLES: Record<string, EarlierMessage["role"]> = { user_message_chunk: "user", agent_message_chunk: "assistant" };
/** gemini begins each conversation with a message of its own in the user's name. */
const OWN_MESSAGE = /^\s*<session_context>/;

/** Collects the messages that an agent replays when it loads a conversation. */
export class Replay {
  #messages: EarlierMessage[] = [];
  #open: { message: EarlierMessage; id: unknown } | null = null;
  #updates = 0;

  add(update: SessionUpdate): void {
    this.#updates++;
    const isMessage = update.sessionUpdate === "user_message_chunk" || update.sessionUpdate === "agent_message_chunk";
    if (!isMessage) return void (this.#open = null);
    const { content, messageId: id } = update;
    if (content.type !== "text" || OWN_MESSAGE.test(content.text)) return;
    const role = ROLES[update.sessionUpdate]!;
    if (this.#open?.message.role !== role || this.#open.id !== id) {
      this.#open = { message: { role, text: "" }, id };
      this.#messages.push(this.#open.message);
    }
    this.#open.message.text += content.text;
  }

  /** Resolves with the messages once the agent has stopped sending them. */
  async finished(): Promise<EarlierMessage[]> {
    for (let waits = 0, seen = -1; seen !== this.#updates && waits < MAX_WAITS; waits++) {
      seen = this.#updates;
      await delay(QUIET_MS);
    }
    return this.#messages;
  }
}
