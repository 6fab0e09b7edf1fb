import type { Adapter, Invocation } from "../../adapters/contract.ts";
import { ADAPTERS, findAdapter } from "../../adapters/registry.ts";
import { resolveConfig } from "../config/resolve.ts";
import type { Config } from "../config/schema.ts";
import { isValidName } from "../core/ids.ts";
import { hasEnded } from "../core/session.ts";
import { Failure, failure } from "../i18n/failure.ts";
import { startService } from "../os/self.ts";
import { which } from "../os/which.ts";
import type { Params } from "../rpc/connection.ts";
import type { DaemonApi, Started } from "../rpc/daemon_api.ts";
import type { HostSpec } from "../rpc/host_api.ts";
import type { StartOutcome } from "../rpc/wire.ts";
import { ifPresent } from "../store/files.ts";
import { checkMessage } from "./check_message.ts";
import type { Sessions } from "./sessions.ts";

type StartParams = Params<DaemonApi, "start">;

/** The names of sessions whose hosts have not shown themselves yet. */
const reservedNames = new Set<string>();

interface Resolved extends Required<Invocation> {
  /** Null when the program is not installed. */
  path: string | null;
}

/** The command and the environment that an agent would be started with. */
export function invocationOf(
  adapter: Adapter,
  config: Config,
  caller: Pick<StartParams, "dir" | "env" | "args">,
): Resolved {
  const own = config.agents[adapter.name] ?? {};
  const env = { ...config.env, ...caller.env, ...own.env };
  const [program, ...args] = adapter.command({ program: own.command, args: [...own.args ?? [], ...caller.args], env });
  return { program: program!, path: which(program!, env, caller.dir), args, env };
}

function checkedDir(dir: string): string {
  if (!ifPresent(() => Deno.statSync(dir))?.isDirectory) throw failure("usage", "noSuchDir", dir);
  return Deno.realPathSync(dir);
}

/** Checks everything that can be checked before anything is made. */
function specOf(params: StartParams, adapter: Adapter, config: Config): HostSpec {
  const { id, agent, dir, umask, actor, name = null, model = null, prompt = null } = params;
  const mode = params.mode ?? config.agents[agent]?.mode ?? adapter.defaultMode;
  const capabilities = adapter.modes[mode];
  if (!capabilities) throw failure("usage", "noSuchMode", agent, mode, Object.keys(adapter.modes).join(", "));
  if (model !== null && !capabilities.model) throw failure("usage", "takesNoModel", agent);
  if (name !== null && !isValidName(name)) throw failure("usage", "badName", name);
  if (prompt !== null) checkMessage(prompt);
  const { program, path, args, env } = invocationOf(adapter, config, params);
  if (!path) throw failure("agent_unavailable", "programMissing", program, agent);
  const { cols, rows, killGraceMs, recording } = config;
  const limits = { cols, rows, killGraceMs, recordingMaxBytes: recording.maxBytes };
  return { id, name, agent, mode, model, dir, command: [path, ...args], env, umask, prompt, actor, ...limits };
}

async function launch(sessions: Sessions, spec: HostSpec): Promise<void> {
  const { home } = sessions;
  const { id, name } = spec;
  const taken = name !== null && (await sessions.live()).some(({ session }) => session.name === name);
  if (name !== null && (taken || reservedNames.has(name))) throw failure("usage", "nameTaken", name);
  try {
    if (name !== null) reservedNames.add(name);
    sessions.log(`Starting ${id}: ${spec.agent} in ${spec.dir}`);
    const line = await startService("guard", {
      home: home.dir,
      log: home.daemon.log,
      args: [id],
      input: JSON.stringify(spec),
    });
    const { error }: StartOutcome = line
      ? JSON.parse(line)
      : { error: failure("failed", "hostDied", home.daemon.log).wire };
    if (!error) return;
    const link = sessions.discover().find((link) => link.id === id);
    await link?.changes.until(() => link.gone);
    throw new Failure(error);
  } finally {
    if (name !== null) reservedNames.delete(name);
  }
}

/** Resolves once the agent is ready. */
export async function start(sessions: Sessions, params: StartParams, signal: AbortSignal): Promise<Started> {
  const adapter = findAdapter(params.agent);
  if (!adapter) throw failure("usage", "noSuchAgent", params.agent, ADAPTERS.map(({ name }) => name).join(", "));
  const dir = checkedDir(params.dir);
  const { config, project } = resolveConfig(sessions.home, dir);
  const spec = specOf({ ...params, dir }, adapter, config);

  // When a daemon died under this call, its host is there already.
  if (!await sessions.get(spec.id)) await launch(sessions, spec);
  const found = await sessions.get(spec.id);
  const link = found?.link;
  await link?.changes.until(() => link.gone || link.view?.session.state !== "starting", signal);
  const session = (link ? link.view : found?.view)?.session;
  if (!session || (hasEnded(session) && session.pid === null)) {
    throw failure("failed", "hostDied", sessions.home.daemon.log);
  }

  if (!project?.ignored.length) return session;
  return { ...session, untrusted: { file: project.file, keys: project.ignored.map(({ path }) => path.join(".")) } };
}
