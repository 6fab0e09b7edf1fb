// Works out which approved command a call to the launcher is for, and so whether it may run outside. Agents wrap a
// command in shell code of their own, so the match is not exact. That is safe, because what runs outside is always the
// approved text itself, once, and never the code that matched it.
import { ChangeNotifier } from "../../core/async.ts";
import type { SessionEvent } from "../../core/session/events.ts";

const MAX_REMEMBERED = 64;
/** An answer given in the agent's own terminal can reach the host just after the command does. */
const ANSWER_WAIT_MS = 5000;

export interface ApprovedCommand {
  line: string;
  cwd: string | null;
  confined: boolean;
  /** Null while the request is pending. */
  approvedBy: "person" | "policy" | null;
}

/** Drops what agents add when they wrap a command: quoting, spacing and an empty stdin. */
function withoutWrapping(text: string): string {
  return text.replace(/[\s'"\\]+/g, "").replaceAll("</dev/null", "");
}

export class Placements {
  /** Whether any approved command has reached the launcher. */
  hasLaunched = false;
  #commands = new Map<string, ApprovedCommand>();
  #changes = new ChangeNotifier();

  /** Whether a command has been approved in this turn, and has not reached the launcher. */
  get hasUnlaunched(): boolean {
    return this.#commands.values().some(({ approvedBy }) => approvedBy);
  }

  onEvent(event: SessionEvent): void {
    if (event.type === "permission.asked") {
      const { id, command: line, cwd, confined } = event.request;
      if (confined !== undefined && line) this.#commands.set(id, { line, cwd, confined, approvedBy: null });
      if (this.#commands.size > MAX_REMEMBERED) this.#commands.delete(this.#commands.keys().next().value!);
    } else if (event.type === "permission.resolved") {
      const command = this.#commands.get(event.requestId);
      if (command && event.decision === "allow") command.approvedBy = event.frontend === "policy" ? "policy" : "person";
      else this.#commands.delete(event.requestId);
      this.#changes.notify();
    } else if (event.type === "turn.finished") {
      for (const [id, { approvedBy }] of this.#commands) if (approvedBy) this.#commands.delete(id);
    }
  }

  /** Uses up the approval of the command in this shell code. Returns that command if it is to run outside. */
  async takeOutsideCommand(code: string): Promise<ApprovedCommand | null> {
    const [id, command] = this.#find(withoutWrapping(code)) ?? [];
    if (!id || !command) return null;
    await this.#changes.within(command.confined ? 0 : ANSWER_WAIT_MS, () => {
      return command.confined || command.approvedBy !== null || !this.#commands.has(id);
    });
    if (!command.approvedBy || !this.#commands.delete(id)) return null;
    this.hasLaunched = true;
    return command.confined ? null : command;
  }

  #find(code: string): [string, ApprovedCommand] | undefined {
    const longestFirst = [...this.#commands].sort(([, a], [, b]) =>
      b.line.length - a.line.length || Number(!a.approvedBy) - Number(!b.approvedBy)
    );
    // Some agents add their name to the message of a commit or a pull request, so the start alone may have to match.
    const beforeQuotes = (line: string): string => /^[^'"]{8,}(?=['"])/.exec(line)?.[0] ?? line;
    return longestFirst.find(([, { line }]) => code.includes(withoutWrapping(line))) ??
      longestFirst.find(([, { line }]) => code.includes(withoutWrapping(beforeQuotes(line))));
  }
}
