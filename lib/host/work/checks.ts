// Runs the project's check on the session's files: when a person asks for it, and with `--check` after each turn.
import { messageOf, SerialQueue } from "../../core/async.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import { SYSTEM_ACTOR } from "../../core/session/view.ts";
import { type CheckResult, type CheckSpec, UNFINISHED_CHECK } from "../../core/session/work.ts";
import { checkFailedMessage } from "../../landing/agent_notes.ts";
import { runCheck } from "../../landing/check/run_check.ts";
import { replaceFile } from "../../os/files.ts";
import { jobEnvironment } from "../background/job_environment.ts";
import type { SessionContext } from "../session_context.ts";

export class Checks {
  #session: SessionContext;
  /** The checks run one after another, because they work in the same files. */
  #queue = new SerialQueue();
  #automatic = new AbortController();
  /** How many turns the agent has had since a person's last message. */
  #turnsUsed = 0;

  constructor(session: SessionContext) {
    this.#session = session;
  }

  /** Runs a check. `then` is called just before its end is recorded. */
  run(
    spec: CheckSpec,
    { signal, turnId, then }: { signal: AbortSignal; turnId?: string; then?(result: CheckResult): Promise<void> },
  ): Promise<CheckResult> {
    return this.#queue.run(async () => {
      const { journal, turns } = this.#session;
      this.#session.assertLive();
      journal.record({ type: "check.started", command: spec.command, turnId });
      const result = await this.#runCommand(spec, signal);
      // The end of the session has ended the command, and is about to record that.
      this.#session.assertLive();
      journal.otherFiles.add(
        () => replaceFile(journal.paths.checkLog, result.output),
        (error) => this.#session.log(messageOf(error)),
      );
      await then?.(result);
      journal.record({ type: "check.finished", ...result, turnId });
      turns.startNext();
      return result;
    });
  }

  /** Stops the check that follows a turn, if one is running. */
  cancel(): void {
    this.#automatic.abort();
  }

  onEvent(event: SessionEvent): void {
    if (event.type === "message.user" && event.by !== SYSTEM_ACTOR.by) this.#turnsUsed = 0;
    // A person has typed into the agent's own terminal.
    if (event.type === "turn.started") this.cancel();
    if (event.type !== "turn.finished" || this.#session.journal.view.checking !== event.turnId) return;
    this.#turnsUsed++;
    const { spec: { dir, checkTimeout: timeout }, journal: { view: { session: { autoCheck } } } } = this.#session;
    const { signal } = this.#automatic = new AbortController();
    const then = (result: CheckResult): Promise<void> => this.#handBack(result, autoCheck!.attempts - this.#turnsUsed);
    this.run({ command: autoCheck!.command, dir, timeout }, { signal, turnId: event.turnId, then })
      .catch((error) => this.#session.ending || this.#session.log(messageOf(error)));
  }

  async #runCommand(spec: CheckSpec, signal: AbortSignal): Promise<CheckResult> {
    const { executor, checkpoints, spec: { killGraceMs: graceMs } } = this.#session;
    const tree = await checkpoints?.refresh() ?? null;
    try {
      this.#session.assertLive();
      const { env, secrets } = jobEnvironment(this.#session);
      const result = await runCheck(spec, { executor, env: { ...env, PWD: spec.dir }, graceMs, secrets, signal });
      await checkpoints?.refresh();
      return { ...result, tree };
    } catch (error) {
      return { ...UNFINISHED_CHECK, command: spec.command, tree, status: "failed", output: messageOf(error) };
    }
  }

  /** A message that is already waiting goes first, and is checked in its turn. */
  async #handBack(result: CheckResult, turnsLeft: number): Promise<void> {
    const { turns, journal: { view }, log } = this.#session;
    if (result.status !== "failed" || turnsLeft < 1 || view.queue.length || view.turn) return;
    const message = {
      text: checkFailedMessage(result, turnsLeft),
      attachments: [],
      isCommand: false,
      isNotification: true as const,
    };
    await turns.say(message, SYSTEM_ACTOR, { answersNothing: true }).catch((error) => log(messageOf(error)));
  }
}
