// Has the landing process carry out an operation on a session's work, and records what it did.
import { dirname, join, relative } from "node:path";
import { resolveConfig, type ResolvedConfig } from "../../config/resolve.ts";
import { abortable, KeyedQueue } from "../../core/async.ts";
import type { Actor, Session } from "../../core/session/session.ts";
import type { CheckSpec } from "../../core/session/work.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { readReceipt, writeReceipt } from "../../landing/receipt.ts";
import type { LandingOutcome, LandingSpec, OperationName, Operations } from "../../landing/spec.ts";
import { pathExists } from "../../os/files.ts";
import { repositoryRoot } from "../../os/repository_root.ts";
import { startService } from "../../os/self.ts";
import type { Home } from "../../store/home.ts";
import { recordEvents } from "../hosts/record.ts";
import type { Sessions } from "../hosts/sessions.ts";

export interface OperationCall {
  callId: string;
  env: Record<string, string>;
  umask: number;
  actor: Actor;
  signal: AbortSignal;
}

/** The operations on one session run one after another. */
const operations = new KeyedQueue();

function configOf(home: Home, { project, worktree }: Session): ResolvedConfig {
  return resolveConfig(home, pathExists(project) ? project : worktree?.repo ?? project);
}

/** Returns the session's own check, else the config's. That runs in the project file's folder, or at the top of the tree. */
export function checkSpecOf(home: Home, session: Session): CheckSpec | null {
  const { config: { check: command, checkTimeout: timeout }, settings, project } = configOf(home, session);
  const { autoCheck, worktree, dir } = session;
  if (autoCheck) return { command: autoCheck.command, dir, timeout };
  if (command === null) return null;
  const top = worktree?.repo ?? repositoryRoot(session.project) ?? session.project;
  const source = settings.findLast(({ path }) => path[0] === "check")!.source;
  const folder = source === project?.file ? relative(top, dirname(source)) : "";
  return { command, dir: join(worktree?.path ?? repositoryRoot(dir) ?? dir, folder), timeout };
}

/** Adds the events of the last receipt to the log. A daemon that died may have left some. */
async function recordReceipt(sessions: Sessions, id: string): Promise<void> {
  const paths = sessions.home.session(id);
  const receipt = readReceipt(paths);
  if (!receipt?.events.length) return;
  await recordEvents(sessions, id, receipt.events, new AbortController().signal);
  const now = readReceipt(paths)!;
  writeReceipt(paths, { ...now, events: now.events.slice(receipt.events.length) });
}

async function runLanding(sessions: Sessions, spec: LandingSpec, signal: AbortSignal): Promise<unknown> {
  const { home } = sessions;
  const { sessionId: id, name } = spec;
  const start = async (given: LandingSpec, signal?: AbortSignal): Promise<LandingOutcome> => {
    const place = { home: home.dir, log: home.daemon.log, signal };
    return JSON.parse(await startService("land", { ...place, args: [id], input: JSON.stringify(given) }) ?? "{}");
  };
  await recordReceipt(sessions, id);
  signal.throwIfAborted();
  const outcome = await start(spec, signal);
  const wasKilled = !("result" in outcome) && !outcome.error;
  if (wasKilled) await start({ ...spec, name: "recover", params: null });
  await recordReceipt(sessions, id);
  if (outcome.error) throw new Failure(outcome.error);
  if (!wasKilled) return outcome.result;
  const receipt = readReceipt(home.session(id));
  if (receipt?.callId === spec.callId) return receipt.result;
  throw failure("failed", "landingKilled", name);
}

export function operate<Name extends OperationName>(
  sessions: Sessions,
  session: Session,
  { signal, ...call }: OperationCall,
  name: Name,
  params: Operations[Name]["params"],
): Promise<Operations[Name]["result"]> {
  const { id: sessionId, confined, allowHosts = [] } = session;
  const { config: { worktree: { setup }, killGraceMs: graceMs, confine } } = configOf(sessions.home, session);
  const { callId, env, umask, actor } = call;
  const spec = {
    ...{ sessionId, callId, env, umask, actor, name, params, setup, graceMs },
    confine: confined ? { ...confine, hosts: [...confine.hosts, ...allowHosts] } : null,
  };
  const done = operations.run(sessionId, () => runLanding(sessions, spec, signal));
  return abortable(done, signal) as Promise<Operations[Name]["result"]>;
}
