import { Failure, failure } from "../../i18n/failure.ts";
import { wordNotice } from "../../i18n/notice.ts";
import { startService } from "../../os/self.ts";
import type { RunSpec } from "../../rpc/daemon_api.ts";
import { carryOut, type Ran } from "../../run/carry_out.ts";
import type { Detached, RunnerInput } from "../../run/runner.ts";
import { callerOf } from "../caller.ts";
import type { Cli, Context } from "../cli.ts";
import { type RunFlags, runOptions, runSpecOf } from "../run_flags.ts";
import { type FormatFlags, RunView } from "../run_view.ts";
import type { AgentFlags } from "../session_flags.ts";

interface Flags extends RunFlags, FormatFlags {
  detach?: boolean;
}

interface ReviewFlags
  extends AgentFlags, Pick<Flags, "timeout" | "fallback" | "output" | "detach" | keyof FormatFlags> {
  uncommitted?: boolean;
  base?: string;
}

/** Null once the run has a session, and goes on without us. */
async function detach(cli: Cli, spec: RunSpec): Promise<Ran | null> {
  const { dir: home, daemon: { log } } = cli.client.home;
  const input = JSON.stringify({ spec, caller: callerOf(cli) } satisfies RunnerInput);
  const line = await startService("run", { home, log, input });
  if (!line) throw failure("failed", "runnerDied", log);
  const detached: Detached = JSON.parse(line);
  if ("result" in detached) {
    return { result: detached.result, error: detached.error ? new Failure(detached.error) : null };
  }
  cli.tell(detached.session.notices);
  cli.print(detached.session, () => detached.session.id);
  return null;
}

async function runHere(cli: Cli, spec: RunSpec, view: RunView, stdinSpent: boolean): Promise<Ran> {
  const stop = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"] as const) {
    // The second does not wait. The host sees this process go, and clears up alone.
    Deno.addSignalListener(
      signal,
      () => stop.signal.aborted ? cli.fail(failure("interrupted", "interrupted")) : stop.abort(),
    );
  }
  const asker = Deno.stdin.isTerminal() || Deno.stderr.isTerminal()
    ? (await import("../asker.ts")).Asker.open(cli, { stdinSpent, cancel: () => stop.abort() })
    : null;
  return await carryOut(spec, {
    client: cli.client,
    caller: callerOf(cli),
    attended: asker !== null,
    signal: stop.signal,
    onStarted: ({ notices }) => notices.forEach((notice) => cli.warn(wordNotice(cli.t, notice))),
    onFallback({ error }, to) {
      view.endLine();
      cli.warn(cli.t.run.movingOn(error!.in(cli.t), to));
    },
    onEvents(events) {
      view.show(events);
      if (!spec.hold) return asker?.hear(events, () => view.endLine());
      view.tellWaits(events);
    },
  });
}

async function perform(cli: Cli, spec: RunSpec, flags: Flags, stdinSpent = false): Promise<void> {
  const view = new RunView(cli);
  const ran = await (flags.detach ? detach(cli, spec) : runHere(cli, spec, view, stdinSpent));
  if (!ran) return;
  if (spec.review && !ran.error && !ran.result.sessionId && !cli.json) {
    ran.result.text = cli.t.errors.nothingToReview(spec.review.base ?? "");
  }
  await view.end(ran);
  if (ran.result.branch) view.remark(cli.t.saved.onBranch(ran.result.branch));
}

export async function exec(this: Context, flags: Flags, first?: string, second?: string): Promise<void> {
  const { cli } = this;
  await perform(cli, await runSpecOf(cli, flags, first, second), flags, (flags.prompt ?? second ?? first) === "-");
}

export async function review(
  this: Context,
  flags: ReviewFlags,
  agent?: string,
): Promise<void> {
  const { cli } = this;
  if (flags.uncommitted && flags.base !== undefined) throw failure("usage", "onlyOneOf", "--uncommitted, --base");
  await perform(cli, { ...runOptions(cli, flags, agent), review: { base: flags.base ?? null } }, flags);
}
