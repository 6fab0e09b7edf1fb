// The steps that starting and resuming a session share: launching a new host, and waiting for its agent.
import type { ResolvedConfig } from "../../config/resolve.ts";
import { matchesEveryCommand, ruleNotices } from "../../config/rule_syntax.ts";
import type { Config } from "../../config/schema.ts";
import { messageOf, settlesWithin } from "../../core/async.ts";
import { hasEnded, type LaunchSpec, type Session } from "../../core/session/session.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { type Notice, notice } from "../../i18n/notice.ts";
import { ifPresent } from "../../os/files.ts";
import type { StartOutcome } from "../../os/self.ts";
import type { HostSpec } from "../../rpc/specs.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { startHost } from "../hosts/start_host.ts";

const DISCOVER_MS = 200;

/** Maps names to ids for sessions that are starting, and whose hosts have not been discovered yet. */
const reservedNames = new Map<string, string>();

export function requireDir(dir: string): string {
  if (!ifPresent(() => Deno.statSync(dir))?.isDirectory) throw failure("usage", "noSuchDir", dir);
  try {
    Deno.openSync(dir).close();
    return Deno.realPathSync(dir);
  } catch (error) {
    throw failure("usage", "dirUnusable", dir, messageOf(error));
  }
}

export function hostSpecFromConfig(
  { cols, rows, killGraceMs, recording, worktree, watchdog, mcp, checkTimeout }: Config,
  { limits: own }: LaunchSpec,
  run = 0,
): Pick<
  HostSpec,
  "cols" | "rows" | "killGraceMs" | "recordingMaxBytes" | "setup" | "limits" | "injectsMcp" | "checkTimeout"
> {
  const limits = { idle: own?.idle ?? watchdog.idleTimeout, tool: own?.tool ?? watchdog.toolTimeout, run };
  return {
    cols,
    rows,
    killGraceMs,
    recordingMaxBytes: recording.maxBytes,
    setup: worktree.setup,
    limits,
    checkTimeout,
    injectsMcp: mcp.inject,
  };
}

/** Returns the notices that the user should see about the settings that a session started with. */
export function configNotices(
  { config, project }: ResolvedConfig,
  { leftOut, permissionMode, allow, confined }: Session,
): Notice[] {
  const ignoresRules = permissionMode === "read-only" || permissionMode === "deny-all";
  const ignored = project?.ignored.map(({ path }) => path.join(".")).join(", ");
  return [
    ...ignored ? [notice("untrusted", project!.file, ignored)] : [],
    ...leftOut.length && confined ? [notice("leftOutConfined", leftOut.join(", "))] : [],
    ...leftOut.length && !confined ? [notice("leftOut", leftOut.join(", "), permissionMode === "read-only")] : [],
    ...config.permission.timeoutPolicy === "allow" ? [notice("timeoutAllows", config.permission.timeoutMs / 1000)] : [],
    ...ruleNotices(config.permission),
    ...allow && ignoresRules ? [notice("allowUnused", permissionMode)] : [],
    ...ignoresRules ? [] : allow?.filter(matchesEveryCommand).map((pattern) => notice("everyCommand", pattern)) ?? [],
  ];
}

export async function launchHost(sessions: Sessions, spec: HostSpec, name: string | null): Promise<void> {
  const { home } = sessions;
  const { id } = spec;
  const holder = name === null ? undefined : (await sessions.live()).find(({ session }) => session.name === name);
  if (name !== null && (holder?.session.id ?? reservedNames.get(name) ?? id) !== id) {
    throw failure("usage", "nameTaken", name);
  }
  try {
    if (name !== null) reservedNames.set(name, id);
    sessions.log(`Starting ${id}: ${spec.agent} in ${spec.dir}`);
    const outcome = startHost(home, id, JSON.stringify(spec));
    // Starting can take a while, and clients that watch the session list should see the session during that time.
    while (!await settlesWithin(outcome, DISCOVER_MS) && !sessions.discover().some((link) => link.id === id));
    const line = await outcome;
    const { error }: StartOutcome = line
      ? JSON.parse(line)
      : { error: failure("failed", "hostDied", home.daemon.log).wire };
    if (!error) return;
    const link = sessions.discover().find((link) => link.id === id);
    await link?.changes.until(() => link.gone || link.closeError !== null);
    throw new Failure(error);
  } finally {
    if (name !== null) reservedNames.delete(name);
  }
}

export async function whenReady(sessions: Sessions, id: string, signal: AbortSignal): Promise<Session> {
  const link = sessions.discover().find((link) => link.id === id);
  // A host that has not answered yet has no view, or still has the view from before the session was resumed.
  await link?.changes.until(() => link.gone || (link.running && link.view!.session.state !== "starting"), signal);
  const session = (link ? link.view : (await sessions.get(id))?.view)?.session;
  if (!session || (hasEnded(session) && session.pid === null)) {
    throw failure("failed", "hostDied", sessions.home.daemon.log);
  }
  sessions.onStarted([id]);
  return session;
}
