// This folder takes a session's work from the agent's last turn to a merged change. `check/` runs the project's check,
// and `pull_request/` pushes the work and opens a pull request for it.
// This file is the entry point of the landing process, which carries out one operation. A merge or an undo writes to a
// checkout, so it must go on even if the daemon dies.
import { Failure, failure } from "../i18n/failure.ts";
import { makePrivateDir } from "../os/files.ts";
import { reportStartOutcome } from "../os/self.ts";
import { Home } from "../store/home.ts";
import { withFolderLock } from "../worktree/git/folder_lock.ts";
import { Landing } from "./context.ts";
import { closeTree, openTree } from "./ended_tree.ts";
import { merge, record, recover, sync, undo } from "./operations.ts";
import { readReceipt } from "./receipt.ts";
import type { LandingOutcome, LandingSpec, OperationName, Operations } from "./spec.ts";

const OPERATIONS: {
  [Name in OperationName]: (
    landing: Landing,
    params: Operations[Name]["params"],
  ) => Promise<Operations[Name]["result"]>;
} = {
  ...{ merge, undo, sync, openTree, closeTree, recover, record },
  proposePr: async (landing) => (await import("./pull_request/publish.ts")).propose(landing),
  check: async (landing, check) => (await import("./check/ended_session.ts")).checkEndedSession(landing, check),
  publish: async (landing, params) => (await import("./pull_request/publish.ts")).publish(landing, params),
};

function carryOut<Name extends OperationName>(
  home: Home,
  spec: LandingSpec<Name>,
  signal: AbortSignal,
): Promise<unknown> {
  const paths = home.session(spec.sessionId);
  // The lock keeps a repeated call waiting for the first, whose receipt it then finds.
  const lockFolder = `${paths.dir}/landing`;
  makePrivateDir(lockFolder);
  return withFolderLock(lockFolder, async () => {
    const landing = new Landing(home, spec, signal);
    if (readReceipt(paths)?.callId !== spec.callId) await recover(landing, null, { closesTree: false });
    const receipt = readReceipt(paths);
    return receipt?.callId === spec.callId ? receipt.result : await OPERATIONS[spec.name](landing, spec.params);
  }, { waitsUntil: signal });
}

export async function runLanding(): Promise<never> {
  // The signal ends a wait or a check. Files that are being written are finished first.
  const cancelled = new AbortController();
  Deno.addSignalListener("SIGTERM", () => cancelled.abort(failure("interrupted", "interrupted")));
  const spec: LandingSpec = await new Response(Deno.stdin.readable).json();
  Deno.umask(spec.umask);
  const outcome = await carryOut(await Home.open(), spec, cancelled.signal).then(
    (result) => ({ result }),
    (error) => ({ error: Failure.from(error).wire }),
  );
  reportStartOutcome(outcome satisfies LandingOutcome);
  Deno.exit(0);
}
