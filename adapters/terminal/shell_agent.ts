import { randomHex } from "../../lib/core/ids.ts";
import { signalProcess } from "../../lib/os/processes.ts";
import type { Agent, LaunchContext, SettleOptions, Terminal } from "../contract.ts";
import { CUT, scrollbackOf } from "./scrollback.ts";

/** A shell is ready at its first prompt, which start-up files can delay. */
const FIRST_PROMPT: SettleOptions = { firstMs: 5000, quietMs: 50, limitMs: 5000 };
/** Any other program is ready at once, but gets a moment to draw itself. */
const FIRST_OUTPUT: SettleOptions = { firstMs: 150, quietMs: 20, limitMs: 150 };
const ECHO: SettleOptions = { firstMs: 100, quietMs: 30, limitMs: 1000 };
const REPLY: SettleOptions = { firstMs: 300, quietMs: 300, limitMs: 2000 };

const SHELLS = /\/(ba|da|z|k|fi|t?c|a)?sh$/;

function isInteractiveShell([program, ...args]: string[]): boolean {
  return SHELLS.test(program!) && args.every((arg) => /^(--[\w-]+|-[^cs\W]+)$/.test(arg));
}

/** A reply without the next prompt, which shares its last line. */
function withoutPrompt(reply: string, prompt: string): string {
  if (reply.endsWith(prompt)) return reply.slice(0, reply.length - prompt.length).trimEnd();
  return reply.slice(0, reply.lastIndexOf("\n") + 1).trimEnd();
}

/**
 * A plain program has no turns, so they are read off the terminal. A turn lasts while there is output, or while a job
 * that it started holds the keyboard. A job that takes single keys, such as an editor or a REPL, is waiting for more.
 */
async function turnEnd(terminal: Terminal, idleGroups: number[], isOver: () => boolean): Promise<void> {
  const jobRuns = (): boolean => !idleGroups.includes(terminal.foreground) && terminal.canonical;
  // Between two commands of one line the shell has the keyboard for an instant, so one look is not enough.
  for (let ranBefore = false; !isOver();) {
    const quiet = await terminal.settled(REPLY);
    const runs = jobRuns();
    if (!runs && !ranBefore && (quiet || terminal.alternate)) return;
    ranBefore = runs;
  }
}

export async function launchShell({ command, env, report, openTerminal }: LaunchContext): Promise<Agent> {
  const terminal = await openTerminal(command, env);
  const interactive = isInteractiveShell(command);
  const scrollback = scrollbackOf(terminal);
  let exited = false;
  let turn: Promise<void> | null = null;
  const exit = terminal.exited.finally(() => exited = true);
  await Promise.race([exit, terminal.settled(interactive ? FIRST_PROMPT : FIRST_OUTPUT)]);

  return {
    pid: terminal.pid,
    sessionId: null,
    restored: false,
    exited: exit.finally(() => turn),
    async send({ text }) {
      const idleGroups = [terminal.pid, terminal.foreground];
      const prompt = terminal.cursorLine();
      await terminal.paste(text);
      await terminal.settled(ECHO);
      const printed = terminal.mark();
      const entered = terminal.write("\r");
      turn = entered.then(() => turnEnd(terminal, idleGroups, () => exited)).then(() => {
        turn = null;
        const reply = exited || terminal.alternate ? printed().trimEnd() : withoutPrompt(printed(), prompt);
        // While the reply's start is kept, the line that was typed stands before it.
        const oldest = scrollback()?.trimEnd();
        const text = oldest && reply.startsWith(oldest) ? `${CUT}\n${reply}` : reply;
        if (text) report({ type: "message.assistant.done", messageId: `out_${randomHex(8)}`, text });
        report({ type: "turn.finished", status: "completed" });
      });
      await entered;
    },
    async abort() {
      if (turn) await terminal.write("\x03");
    },
    hangUp() {
      // An interactive shell ignores SIGTERM.
      if (interactive && !exited) signalProcess(terminal.pid, "SIGHUP");
    },
  };
}
