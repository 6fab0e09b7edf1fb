// Runs the user's own git, gh or glab, with their login and their hooks.
import { abortable } from "../../core/async.ts";
import { localExecutor } from "../../executor/mod.ts";
import { failure } from "../../i18n/failure.ts";
import { gitCauseOf } from "../../os/git_cause.ts";
import { signalProcess } from "../../os/process/processes.ts";
import { which } from "../../os/which.ts";
import { redact } from "../../secrets/detect.ts";

const ERROR_LINES = 4;
const WITHOUT_PROMPTS = {
  ...{ GIT_TERMINAL_PROMPT: "0", GH_PROMPT_DISABLED: "1", NO_PROMPT: "1", NO_COLOR: "1" },
  ...{ GH_NO_UPDATE_NOTIFIER: "1", GLAB_CHECK_UPDATE: "false" },
};
/** These would point the program at another repository, or put colour codes in its JSON. */
const UNWANTED_VARIABLE = /^(GIT_(DIR|WORK_TREE|INDEX_FILE)|CLICOLOR_FORCE|GH_FORCE_TTY)$/;

export interface ProgramPlace {
  /** The user's checkout. */
  dir: string;
  env: Record<string, string>;
  signal: AbortSignal;
}

/** Returns what the program printed. With `orNullIf`, a failure whose message matches it gives null. */
export async function runProgram(
  [name, ...args]: string[],
  { dir, env: given, signal }: ProgramPlace,
  orNullIf?: RegExp,
): Promise<string | null> {
  const program = which(name!, given, "/");
  if (!program) throw failure("failed", "needsForgeProgram", name!);
  const env = {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !UNWANTED_VARIABLE.test(name))),
    ...WITHOUT_PROMPTS,
  };
  const child = localExecutor.spawn([program, ...args], { cwd: dir, env });
  const ended = Promise.all([child.exited, new Response(child.stdout).text(), new Response(child.stderr).text()]);
  const [{ exitCode }, output, errors] = await abortable(ended, signal).catch((error) => {
    signalProcess(-child.pid, "SIGTERM");
    throw error;
  });
  if (exitCode === 0) return output;
  if (orNullIf?.test(errors)) return null;
  if (name === "git") throw failure("failed", "pushFailed", ...gitCauseOf(redact(errors), exitCode));
  const lines = (errors || output).split("\n").map((line) => line.trim()).filter((line) =>
    line && !line.startsWith("hint:")
  );
  const command = [name, ...args.slice(0, 2)].join(" ");
  throw failure("failed", "programFailed", command, redact(lines.slice(-ERROR_LINES).join(" ")));
}
