// This folder is the session host: the process that owns one session and runs its agent. `launch/` starts the agent,
// `turns/` sends it messages and routes its reports, `approvals/` handles its requests and questions, `terminal/` runs
// and records its terminal, `background/` manages its jobs and child sessions, `confinement/` confines its commands,
// and `work/` takes its checkpoints and runs its checks.
// This file is the host's entry point.
import { findAdapter } from "../../adapters/registry.ts";
import { messageOf } from "../core/async.ts";
import { localExecutor } from "../executor/mod.ts";
import { Failure } from "../i18n/failure.ts";
import { ifPresent, makePrivateDir, removeIfPresent } from "../os/files.ts";
import { killTree, lineageFile } from "../os/process/process_tree.ts";
import { signalProcess } from "../os/process/processes.ts";
import { reportStartOutcome, type StartOutcome } from "../os/self.ts";
import type { Caller } from "../protocol/access.ts";
import { identifyProcess } from "../rpc/identify.ts";
import { Server } from "../rpc/server.ts";
import type { HostSpec } from "../rpc/specs.ts";
import { Home } from "../store/home.ts";
import { createHeldLock } from "../store/lock.ts";
import { openLog } from "../store/log.ts";
import { HostedSession } from "./hosted_session.ts";
import { hostMethods } from "./methods.ts";

/** Hosts one session from start to end. If the host exits with any status but 0, the guardian cleans up. */
export async function runHost(): Promise<never> {
  const guardian = Deno.ppid;
  const input = await Deno.readTextFile("/dev/stdin");
  // This host was started early, for a session that was never requested.
  if (!input) Deno.exit(0);
  const spec: HostSpec = JSON.parse(input);
  const home = await Home.open();
  const paths = home.session(spec.id);
  // A repeated start can launch a second host. That host exits, and leaves the session to the first.
  using lock = createHeldLock(paths.lock);
  if (!lock) {
    reportStartOutcome({} satisfies StartOutcome);
    Deno.exit(0);
  }

  const log = openLog(paths.log);
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    log(`Unhandled: ${event.reason?.stack ?? event.reason}`);
  });

  let session: HostedSession | undefined;
  let server: Server | undefined;
  let error: Failure | undefined;
  try {
    makePrivateDir(paths.scratch);
    if (Deno.build.os === "darwin") {
      const { trackDescendants } = await import("../os/process/macos_descendants.ts");
      const logTrackingError = (error: unknown): void => log(`A detached process may be missed: ${messageOf(error)}`);
      trackDescendants(lineageFile({ home: home.dir, sessionId: spec.id }), logTrackingError).catch(logTrackingError);
    }
    const endProcesses = (): Promise<number[]> => {
      const ancestors = Deno.ppid === guardian ? [Deno.pid, guardian] : [Deno.pid];
      return killTree({ sessionId: spec.id, home: home.dir, ancestors }, spec.killGraceMs);
    };
    const adapter = findAdapter(spec.agent, spec.definition)!;
    session = new HostedSession(spec, { home, log, adapter, executor: localExecutor, endProcesses });
    const { view } = session.journal;
    const identify = (pid: number | null): Promise<Caller | null> => identifyProcess(home, pid, view.session);
    server = new Server(paths.socket, { handlers: hostMethods(session), identify, log });
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) {
      Deno.addSignalListener(signal, () => session!.end("killed"));
    }
    await session.start();
    reportStartOutcome({} satisfies StartOutcome);
  } catch (cause) {
    error = Failure.from(cause);
    if (!session?.ending) session?.journal.record({ type: "session.error", message: error.message, fatal: true });
    await session?.end("failed");
  }

  await session?.ended;
  removeIfPresent(paths.scratch, { recursive: true });
  // A session that failed to start has nothing worth keeping, and its last output is in the error. If `session` is
  // undefined, the folder may belong to another host that started and ended while this one was delayed.
  const neverRan = session && error && !spec.resumes && !error.is("killedWhileStarting");
  if (neverRan && !ifPresent(() => Deno.lstatSync(paths.worktree))) removeIfPresent(paths.dir, { recursive: true });
  if (error) reportStartOutcome({ error: error.wire } satisfies StartOutcome);
  await session?.closed;
  await server?.close();
  // Continue the guardian in case it was suspended, or it would be left behind.
  if (guardian > 1 && Deno.ppid === guardian) signalProcess(guardian, "SIGCONT");
  Deno.exit(0);
}
