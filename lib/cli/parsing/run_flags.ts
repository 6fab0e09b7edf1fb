// Builds a `RunSpec` from the arguments of `exec`, `review`, `queue add` and `schedule add`.
import { absolutePath } from "../../client/own_process.ts";
import { UNATTENDED_TIMEOUT } from "../../core/session/run.ts";
import { failure } from "../../i18n/failure.ts";
import { callerEnv } from "../../os/self.ts";
import type { RunSpec } from "../../protocol/params.ts";
import type { Cli } from "../cli.ts";
import { promptWithStdin } from "../stdin.ts";
import {
  booleanFlag,
  FILE_FLAGS,
  FORMAT_FLAGS,
  option,
  parseAgentNames,
  positionalArg,
  seconds,
  SESSION_FLAGS,
} from "./parameters.ts";
import { attachmentsOf, type FileFlags, type SessionFlags, sessionOptions } from "./session_flags.ts";

export interface RunFlags extends SessionFlags, FileFlags {
  prompt?: string;
  timeout?: number;
  fallback?: string[];
  hold?: boolean;
  output?: string;
  outputSchema?: string;
}

export function runOptions(cli: Cli, flags: RunFlags, agent?: string): RunSpec {
  const { timeout, fallback, hold, output } = flags;
  if (output === "-") throw failure("usage", "outputIsDash");
  return {
    ...sessionOptions(flags, agent, cli.agentArgs),
    ...{ timeout, fallback, hold },
    output: output === undefined ? undefined : absolutePath(output),
  };
}

/** `words` holds the positional arguments: either the prompt alone, or an agent and the prompt. */
export async function runSpecOf(cli: Cli, flags: RunFlags, ...words: (string | undefined)[]): Promise<RunSpec> {
  const given = [...words, flags.prompt].filter((word) => word !== undefined);
  if (given.length > 2) throw failure("usage", "onlyOneOf", "<prompt>, --prompt");
  const prompt = given.pop();
  if (prompt === undefined) throw failure("usage", "noPrompt");
  const spec = runOptions(cli, flags, given[0]);
  // If the prompt was forgotten or was an unset variable, the only word left is the agent's name. That name must not be
  // sent as a prompt to another agent.
  if ((spec.agent ?? spec.line ?? flags.prompt) === undefined && /^[\w-]{2,32}$/.test(prompt)) {
    const agents = await cli.client.call("adapters", { cwd: spec.dir, env: callerEnv() });
    if (agents.some(({ name }) => name === prompt)) throw failure("usage", "promptIsAgent", prompt);
  }
  if (flags.outputSchema !== undefined) {
    spec.outputSchema = (await import("./schema_file.ts")).readSchemaFile(flags.outputSchema);
  }
  const limit = spec.timeout ?? (Deno.stdin.isTerminal() ? 0 : UNATTENDED_TIMEOUT);
  return { ...spec, prompt: await promptWithStdin(cli, prompt, limit), attachments: attachmentsOf(flags) };
}

export const LIMIT_FLAGS = {
  timeout: option(seconds, "S", "Stop the whole run (default: 3600 without a terminal, else none)"),
  fallback: option(
    parseAgentNames,
    "A,B",
    "The agents to try after a usage limit, auto or none (default: the config's)",
  ),
  output: option(String, "FILE", "Write the final answer to this file"),
};
export const RUN_FLAGS = {
  ...SESSION_FLAGS,
  ...FILE_FLAGS,
  ...LIMIT_FLAGS,
  outputSchema: option(String, "FILE", "Answer with JSON that is valid against this JSON Schema, or fail"),
  prompt: option(String, "TEXT", "In place of <prompt>, for one that begins with a dash"),
  hold: booleanFlag("Wait for the console or a chat to answer, rather than ask here or refuse"),
};
export const FOREGROUND_FLAGS = {
  ...FORMAT_FLAGS,
  detach: booleanFlag("Print the session's id, and continue the run in the background"),
};
export const PROMPT = { ...positionalArg("prompt", "What to do, or - to read it from stdin"), optional: true } as const;
