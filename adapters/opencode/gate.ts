import type { HookResult, Report } from "../contract.ts";

const PASS: HookResult = { exitCode: 0 };
/** What a shell answers for a command that may not be run. */
const REFUSED = 126;

/**
 * Every command of opencode's bash tool stops here on its way to the shell. opencode asks only about the programs that
 * it finds in a line, so `> file` or `cd . > file` would empty a file unasked; and after "Allow always" in its terminal
 * it stops asking. Such a command becomes a request of its own.
 */
export class Gate {
  #report: (report: Report) => void;
  /** Commands that opencode asked about, by request. It runs them only when approved. */
  #tickets = new Map<string, string>();
  #held = new Map<string, (verdict: HookResult) => void>();
  #count = 0;

  constructor(report: (report: Report) => void) {
    this.#report = report;
  }

  expect(key: string, command: string): void {
    this.#tickets.set(key, command);
  }

  forget(key: string): void {
    this.#tickets.delete(key);
  }

  /** Resolves when the command may run, or may not. The signal aborts when opencode gives up on it. */
  admit(cwd: string, command: string, signal: AbortSignal): Promise<HookResult> {
    for (const [key, expected] of this.#tickets) {
      if (expected === command && this.#tickets.delete(key)) return Promise.resolve(PASS);
    }
    const key = `gate#${++this.#count}`;
    const { promise, resolve } = Promise.withResolvers<HookResult>();
    this.#held.set(key, resolve);
    signal.addEventListener("abort", () => {
      if (this.decide(key, "deny", "")) this.#report({ type: "permission.resolved", key, decision: "cancelled" });
    });
    const action = { kind: "command" as const, tool: "bash", command, cwd, paths: [], diff: null };
    this.#report({ type: "permission.asked", key, action });
    return promise;
  }

  /** Returns false when the request is not one that waits here. */
  decide(key: string, decision: "allow" | "deny", message: string): boolean {
    this.#held.get(key)?.(decision === "allow" ? PASS : { exitCode: REFUSED, stderr: message });
    return this.#held.delete(key);
  }

  refuseAll(message: string): void {
    this.#tickets.clear();
    for (const key of [...this.#held.keys()]) this.decide(key, "deny", message);
  }
}
