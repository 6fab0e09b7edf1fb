// Finds out an agent's version, and refuses a release that is too old for the session's mode.
import type { Adapter, Agent, LaunchContext, ProgramContext } from "../../../adapters/contract.ts";
import { summarizeLastOutput } from "../../../adapters/last_output.ts";
import { runAndCapture } from "../../../adapters/program.ts";
import { messageOf, settlesWithin } from "../../core/async.ts";
import { isOlder } from "../../core/versions.ts";
import { failure } from "../../i18n/failure.ts";
import { fileStamp, readStoredJson, replaceFile } from "../../os/files.ts";
import type { Home } from "../../store/home.ts";

/** How long to wait for `--version`. A wrapper script may never answer it, and still start the agent correctly. */
const VERSION_TIMEOUT_MS = 15_000;

/** Cached versions, keyed by the program's path. `file` changes whenever the program is reinstalled. */
type VersionCache = Record<string, { file: string; version: string }>;

/** Runs the program with `--version`. Returns undefined if the program does not accept that flag. */
export async function askVersion(context: ProgramContext): Promise<string | undefined> {
  const { exitCode, output } = await runAndCapture(context, ["--version"]);
  if (exitCode !== 0) return undefined;
  // Skip warnings, because one that is printed before the version can contain a number too.
  const lines = output.split("\n").filter((line) => !/\bwarn/i.test(line));
  return /\d+\.\d+[\w.+-]*/.exec(lines.join("\n"))?.[0] ?? summarizeLastOutput(output).slice(0, 60);
}

/**
 * Throws if the agent is older than `needed`. A version that is new enough is cached, so that the program is asked only
 * once per installation. A program that is too old is asked every time, because a version manager's shim stays the same
 * file when the agent is upgraded.
 */
async function requireVersion(adapter: Adapter, context: LaunchContext, home: Home, needed: string): Promise<void> {
  const program = context.command[0]!;
  const path = `${home.dir}/versions.json`;
  const file = fileStamp(Deno.statSync(program));
  const cache = readStoredJson<VersionCache>(path) ?? {};
  if (cache[program]?.file === file && !isOlder(cache[program].version, needed)) return;

  const answer = askVersion(context);
  const version = await settlesWithin(answer, VERSION_TIMEOUT_MS) ? await answer : undefined;
  if (version === undefined) return;
  if (isOlder(version, needed)) {
    const install = adapter.fixes?.install ?? "";
    throw failure("agent_unavailable", "agentTooOld", context.agent, version, context.mode, needed, install);
  }
  try {
    replaceFile(path, JSON.stringify({ ...cache, [program]: { file, version } }));
  } catch (error) {
    context.log(`Cannot cache ${context.agent}'s version: ${messageOf(error)}`);
  }
}

/** Launches the agent and checks its version in parallel. The agent is sent no message until both have finished. */
export async function launchUnlessOutdated(adapter: Adapter, context: LaunchContext, home: Home): Promise<Agent> {
  const needed = adapter.oldestVersions?.[context.mode];
  if (!needed) return await adapter.launch(context);
  const checked = requireVersion(adapter, context, home, needed);
  // If an outdated release fails to start, the version error is the better explanation.
  const launched = adapter.launch(context).catch(async (error) => {
    await checked;
    throw error;
  });
  return (await Promise.all([launched, checked]))[0];
}
