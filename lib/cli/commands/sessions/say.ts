import type { SessionEvent } from "../../../core/session/events.ts";
import { Failure, failure } from "../../../i18n/failure.ts";
import type { Receipt } from "../../../protocol/results.ts";
import { Outcome } from "../../../run/outcome.ts";
import { type FinishedRun, resultOf } from "../../../run/run.ts";
import { callerParams } from "../../caller.ts";
import type { Cli, Context } from "../../cli.ts";
import { deadlineSignal } from "../../deadline.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, FILE_FLAGS, FORMAT_FLAGS, ID, option, positionalArg, seconds } from "../../parsing/parameters.ts";
import { attachmentsOf, type FileFlags } from "../../parsing/session_flags.ts";
import { type FormatFlags, RunView } from "../../show/run_view.ts";
import { messageFrom } from "../../stdin.ts";
import type { TerminalPrompter } from "../../terminal_prompts.ts";

interface Following {
  view: RunView;
  /** Null if there is no terminal to ask on. */
  prompter: TerminalPrompter | null;
  /** Ends the wait, with its reason as the error. */
  signal: AbortSignal;
}

/** Opens the terminal's prompts. Cancelling at one interrupts the running turn, and then calls `onCancelled`. */
async function openPrompter(
  cli: Cli,
  { sessionId: session, status }: Receipt,
  { stdinConsumed, onCancelled }: { stdinConsumed: boolean; onCancelled(error: Failure): void },
): Promise<TerminalPrompter | null> {
  if (!Deno.stdin.isTerminal() && !Deno.stderr.isTerminal()) return null;
  const cancel = (): void =>
    void cli.client.call("abort", { session, ...cli.actorParams() })
      .then(() => failure("interrupted", "turnAborted"), Failure.from).then(onCancelled);
  const prompter = (await import("../../terminal_prompts.ts")).TerminalPrompter.open(cli, { stdinConsumed, cancel });
  // A request from before the message holds up its turn too.
  if (prompter && status !== "accepted") prompter.addWaiting(await cli.client.call("perms", { session }));
  return prompter;
}

/** Prompts for the requests and questions among the events. What cannot be answered here is only pointed out. */
function askOrNote({ view, prompter }: Following, events: SessionEvent[]): void {
  const canAsk = (event: SessionEvent): boolean =>
    prompter !== null && !(event.type === "input.needed" && event.question.needsKeys);
  view.notePendingInput(events.filter((event) => !canAsk(event)));
  prompter?.onEvents(events.filter(canAsk), () => view.endLine());
}

/** Shows the turn that a message started or joined, until that turn ends. */
async function followTurn(
  cli: Cli,
  { sessionId, turnId, after, status }: Receipt,
  following: Following,
): Promise<FinishedRun> {
  const { view, prompter, signal } = following;
  const began = performance.now();
  const session = await cli.client.call("status", { session: sessionId });
  const outcome = new Outcome();
  // Without a turn id, the message answered a question asked outside any turn, so there is no turn to wait for.
  if (turnId === null) outcome.turn = { status: "completed" };
  let waiting = status === "queued" || status === "interrupted";
  try {
    for await (const batch of outcome.turn ? [] : cli.client.events(sessionId, { after, follow: true, signal })) {
      const events: SessionEvent[] = [];
      for (const event of batch) {
        const isOurs = "turnId" in event ? event.turnId === turnId : !waiting;
        if (isOurs && event.type === "message.withdrawn") throw failure("interrupted", "withdrawn");
        if (isOurs && event.type === "turn.started") waiting = false;
        if (!isOurs || outcome.turn) continue;
        // The text format prints the reply as it comes, and need not keep it.
        if (cli.format !== "text" || !("messageId" in event)) outcome.add(event);
        events.push(event);
      }
      const shown = view.show(events);
      if (!outcome.turn) askOrNote(following, batch);
      await shown;
      if (outcome.turn) break;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  prompter?.close();
  if (outcome.turn) await cli.markRead(sessionId);
  const error = signal.aborted && !outcome.turn
    ? Failure.from(signal.reason)
    : outcome.turnFailure(session.agent, sessionId);
  const durationMs = Math.round(performance.now() - began);
  return {
    result: resultOf([{ agent: session.agent, session, outcome, error, durationMs, workedMs: durationMs }], error),
    error,
  };
}

async function say(
  this: Context,
  flags: FileFlags & FormatFlags & { now?: boolean; wait?: boolean; timeout?: number },
  session: string,
  text: string,
): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  if (flags.timeout !== undefined && !flags.wait) throw failure("usage", "timeoutNeedsWait");
  const message = { text: await messageFrom(text), attachments: attachmentsOf(flags), now: flags.now };
  const receipt = await cli.client.call("say", { session, ...message, ...cli.actorParams(), ...callerParams(cli) });
  cli.printNotices(receipt.notices);
  if (!flags.wait) return cli.print(receipt, () => t.receipts[receipt.status]);

  cli.exitOnInterrupt();
  if (receipt.status === "queued") cli.progress(t.receipts.queued);
  const view = new RunView(cli);
  const { timeout = 0 } = flags;
  const cancelled = new AbortController();
  const deadline = deadlineSignal(timeout, failure("timeout", "turnGoesOn", timeout, receipt.sessionId));
  const signal = AbortSignal.any([cancelled.signal, deadline]);
  signal.addEventListener("abort", () => view.limitDrainWait());
  const prompter = await openPrompter(cli, receipt, {
    stdinConsumed: text === "-",
    onCancelled: (error) => cancelled.abort(error),
  });
  await view.end(await followTurn(cli, receipt, { view, prompter, signal }), {
    turnId: receipt.turnId,
    notices: receipt.notices,
  });
}

export const commands = {
  say: command({
    docs: { brief: "Send a message, or answer the agent's question; resumes an ended session" },
    parameters: {
      flags: {
        now: booleanFlag("Reach the agent during its turn, or interrupt the turn if it cannot take that"),
        wait: booleanFlag("Wait for the turn to end, and print its reply"),
        timeout: option(seconds, "SECONDS", "Stop waiting with exit code 4; the turn goes on (default: 0, no limit)"),
        ...FILE_FLAGS,
        ...FORMAT_FLAGS,
      },
      positional: { kind: "tuple", parameters: [ID, positionalArg("text", "The message, or - to read it from stdin")] },
    },
    func: say,
    formats: "with --wait",
    completesEndedSessions: true,
  }),
};
