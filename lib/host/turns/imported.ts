import type { Agent, EarlierMessage } from "../../../adapters/contract.ts";
import { latestMessages } from "../../../adapters/earlier_messages.ts";
import { newTurnId } from "../../core/ids.ts";
import { failure } from "../../i18n/failure.ts";
import type { HostSpec } from "../../rpc/specs.ts";
import type { SessionContext } from "../session_context.ts";

/** Makes a new session continue a conversation that began outside CodeMonkey, and puts its messages in the log. */
export class ImportedConversation {
  #session: SessionContext;
  #id: string;
  #messages: EarlierMessage[];

  constructor(session: SessionContext, { id, messages = [] }: NonNullable<HostSpec["conversation"]>) {
    [this.#session, this.#id, this.#messages] = [session, id, messages];
    session.journal.record({ type: "session.imported", agentSessionId: id });
  }

  readonly onReplayed = (messages: EarlierMessage[]): void => {
    this.#messages = latestMessages(messages);
  };

  /** Throws if the agent has begun a new conversation instead. The messages get no turns, since there is none to undo. */
  finish({ restored }: Agent): void {
    const { journal, spec: { agent } } = this.#session;
    if (!restored) throw failure("not_found", "conversationNotLoaded", agent, this.#id);
    let turnId = newTurnId();
    for (const [index, { role, text }] of this.#messages.entries()) {
      if (role === "user") turnId = newTurnId();
      journal.record(
        role === "user"
          ? { type: "message.user", turnId, text, queued: false, by: agent, frontend: "import" }
          : { type: "message.assistant.done", turnId, text, messageId: `imported_${index}` },
      );
    }
  }
}
