import { RequestError } from "@agentclientprotocol/sdk";
import type { Action, Question } from "../../../lib/core/session/session.ts";
import type { Report } from "../../contract.ts";
import type { ToolCallState } from "../translate/tool_call.ts";

export interface Verdict {
  decision: "allow" | "deny";
  reason?: string;
}

/** Called with each action that is sent to the policy. */
type RequestListener = (
  action: Action,
  call: ToolCallState | undefined,
  verdict: Promise<Verdict | null>,
) => void;

/** The requests and questions that the agent is waiting on. Each resolves with null if either side withdraws it. */
export class PendingRequests {
  /**
   * While this is false, nothing is sent to the host, which cannot answer before the agent is ready or during an abort.
   */
  isAccepting = false;
  #report: (report: Report) => void;
  #onRequest: RequestListener;
  #count = 0;
  #waiting = new Map<string, (result: Verdict | string[] | null) => void>();

  constructor(report: (report: Report) => void, watch: RequestListener) {
    this.#onRequest = watch;
    this.#report = report;
  }

  /**
   * Asks the host for a verdict. `call` is the tool call that the agent asks about, and is absent for a client-side
   * method.
   */
  requestVerdict(action: Action, signal: AbortSignal, call?: ToolCallState): Promise<Verdict | null> {
    const key = `${++this.#count}`;
    const withdrawn: Report = { type: "permission.resolved", key, decision: "cancelled" };
    const verdict = this.#wait<Verdict>({ type: "permission.asked", key, action }, withdrawn, signal);
    this.#onRequest(action, call, verdict);
    return verdict;
  }

  /**
   * Gets approval for an action that we carry out for the agent. Unless it is approved, throws the error to send the
   * agent.
   */
  async requireApproval(action: Action, signal: AbortSignal): Promise<void> {
    const verdict = await this.requestVerdict(action, signal);
    if (!verdict || !this.isAccepting) throw RequestError.requestCancelled();
    if (verdict.decision === "allow") return;
    throw new RequestError(-32603, `Permission denied by the user${verdict.reason ? `: ${verdict.reason}` : ""}`);
  }

  /** Asks the questions one after another. */
  async askQuestions(questions: Omit<Question, "id">[], signal: AbortSignal): Promise<string[][] | null> {
    const answers: string[][] = [];
    for (const question of questions) {
      const key = `${++this.#count}`;
      const withdrawn: Report = { type: "input.resolved", key, answer: null };
      const answer = await this.#wait<string[]>({ type: "input.needed", key, question }, withdrawn, signal);
      if (!answer) return null;
      answers.push(answer);
    }
    return answers;
  }

  settle(key: string, result: Verdict | string[]): void {
    this.#waiting.get(key)?.(result);
  }

  cancelAll(): void {
    for (const finish of [...this.#waiting.values()]) finish(null);
  }

  #wait<T>(asked: Report & { key: string }, withdrawn: Report, signal: AbortSignal): Promise<T | null> {
    if (!this.isAccepting || signal.aborted) return Promise.resolve(null);
    return new Promise((resolve) => {
      const finish = (result: unknown): void => {
        if (!this.#waiting.delete(asked.key)) return;
        if (result === null) this.#report(withdrawn);
        resolve(result as T | null);
      };
      this.#waiting.set(asked.key, finish);
      signal.addEventListener("abort", () => finish(null), { once: true });
      this.#report(asked);
    });
  }
}
