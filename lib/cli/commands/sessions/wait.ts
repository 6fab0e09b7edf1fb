import type { Session } from "../../../core/session/session.ts";
import type { Cli, Context } from "../../cli.ts";
import { deadlineSignal } from "../../deadline.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, option, seconds, SESSIONS } from "../../parsing/parameters.ts";

interface Flags {
  for?: "idle" | "approval" | "input" | "exit";
  text?: string;
  timeout?: number;
  any?: boolean;
}

const PAUSE_MS = 200;

/** Points out each request and question of these sessions once, unless it is what the command waits for. */
async function notePendingInput(cli: Cli, ids: string[], wanted: Flags["for"], signal: AbortSignal): Promise<void> {
  const noted = new Set<string>();
  const noteOnce = (key: string, text: string): void => {
    if (!noted.has(key)) cli.note(text);
    noted.add(key);
  };
  for await (const { sessions, requests } of cli.client.changes({ pauseMs: PAUSE_MS, signal })) {
    for (const { id, sessionId } of wanted === "approval" ? [] : requests) {
      if (ids.includes(sessionId)) noteOnce(id, cli.t.waitingForApproval(id));
    }
    for (const { id, question } of wanted === "input" ? [] : sessions) {
      if (question && ids.includes(id)) noteOnce(`${id} ${question.id}`, cli.t.waitingForAnswer(question.text));
    }
  }
}

async function wait(this: Context, { timeout, any, ...condition }: Flags, ...selectors: string[]): Promise<void> {
  const { cli } = this;
  cli.exitOnInterrupt();
  const timeoutSignal = deadlineSignal(timeout);
  // Look up the ids first. If a wait is repeated on a new daemon, a name could match a new session with the same name.
  const found = await Promise.all(selectors.map((session) => cli.client.call("status", { session })));
  const waits = found.map(({ id }) => cli.client.call("wait", { session: id, ...condition }, timeoutSignal));
  const finished = new AbortController();
  using _stopNoting = { [Symbol.dispose]: () => finished.abort() };
  if (!cli.json && Deno.stderr.isTerminal()) {
    notePendingInput(cli, found.map(({ id }) => id), condition.for, finished.signal)
      .catch(() => "the wait reports its own errors");
  }
  const line = ({ id, state }: Session): string => cli.t.sessionIs(id, cli.t.states[state]);
  if (any || waits.length === 1) {
    const session = await Promise.any(waits).catch((all: AggregateError) => Promise.reject(all.errors[0]));
    return cli.print(session, () => line(session));
  }
  // One session that ends early does not cut the wait for the others short.
  await Promise.allSettled(waits);
  const sessions = await Promise.all(waits);
  cli.print(sessions, () => sessions.map(line).join("\n"));
}

export const commands = {
  wait: command({
    docs: { brief: "Wait until sessions are idle, need a person, show some text, or end" },
    parameters: {
      flags: {
        for: {
          kind: "enum",
          values: ["idle", "approval", "input", "exit"],
          optional: true,
          brief: "What to wait for (default: idle, unless --text is given)",
        },
        text: option(String, "REGEX", "Wait for a match on the screen or in the reply"),
        any: booleanFlag("With several ids: only until the first of them"),
        timeout: option(seconds, "SECONDS", "Give up with exit code 4 (default: 0, no limit)"),
      },
      positional: SESSIONS,
    },
    func: wait,
  }),
};
