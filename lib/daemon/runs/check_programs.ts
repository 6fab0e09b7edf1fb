// Checks that the programs of a queued or scheduled run exist. This is done when the run is added, because nobody is
// watching when it starts.
import { canonicalName } from "../../../adapters/registry.ts";
import { resolveConfig } from "../../config/resolve.ts";
import type { LaunchSpec } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { which } from "../../os/which.ts";
import type { RunSpec } from "../../protocol/params.ts";
import type { Home } from "../../store/home.ts";
import {
  type AgentLookupContext,
  DEFAULT_LAUNCH,
  headlessMode,
  locateProgram,
  requireInstalled,
  resolveAgent,
} from "../agents/configured_agent.ts";
import { requireDir } from "../sessions/launch.ts";

const FIRST_LINE_BYTES = 256;

/**
 * Returns the program that a script's `#!/usr/bin/env` line looks up on the PATH, such as `node` for npm's commands.
 */
function interpreterOf(program: string): string | undefined {
  const head = new Uint8Array(FIRST_LINE_BYTES);
  try {
    using file = Deno.openSync(program);
    file.readSync(head);
  } catch (error) {
    // A file that is executable but not readable is not a script.
    if (!(error instanceof Deno.errors.PermissionDenied)) throw error;
  }
  return /^#! *\/usr\/bin\/env +(?:-S +)?(\w[\w.+-]*)\s/.exec(new TextDecoder().decode(head))?.[1];
}

/**
 * Checks that a command line's program exists, if the line begins with a plain word. For any other line, the only way
 * to find out what it runs is to run it.
 */
function checkCommandLine(line: string, { dir, env }: Pick<AgentLookupContext, "dir" | "env">): void {
  const [, word] = /^\s*(?:exec\s+)?([\w./][\w./+-]*)(?:\s+[^\s(]|\s*$)/.exec(line) ?? [];
  if (!word) return;
  // Ask the shell, because the word may be a shell builtin or keyword.
  const options = { args: ["-c", 'command -v "$0"', word], cwd: dir, clearEnv: true, env };
  const { success, signal } = new Deno.Command("/bin/sh", options).outputSync();
  // A shell that was killed has not said that the program is missing.
  if (!success && !signal) {
    throw failure("agent_unavailable", "notOnRunPath", word, env.PATH ?? "");
  }
}

function checkAgent(name: string, launch: LaunchSpec, wanted: RunSpec["mode"], context: AgentLookupContext): void {
  const known = resolveAgent(context.config, name, launch);
  const mode = wanted ?? headlessMode(known);
  const { command: [program], env, dir } = requireInstalled(known, locateProgram(known, mode, launch, context));
  if (launch.line !== null) return checkCommandLine(launch.line, { dir, env });
  const interpreter = interpreterOf(program!);
  if (interpreter && !which(interpreter, env, dir)) {
    throw failure("agent_unavailable", "noInterpreter", program!, interpreter);
  }
}

/** Throws unless a run with this environment will find its agent and every agent named in its fallback list. */
export function checkPrograms(home: Home, spec: RunSpec, env: Record<string, string>): void {
  const dir = requireDir(spec.dir);
  const context = { config: resolveConfig(home, dir).config, dir, env };
  const launch = { program: spec.program ?? null, line: spec.line ?? null, args: spec.args ?? [] };
  checkAgent(spec.agent ?? "acp", launch, spec.mode, context);
  for (const name of spec.fallback ?? []) {
    if (name !== "auto") checkAgent(canonicalName(name), DEFAULT_LAUNCH, undefined, context);
  }
}
