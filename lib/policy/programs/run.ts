import { wordSet } from "../../core/text/word_lists.ts";
import { baseName } from "../disk.ts";
import { shorten } from "../findings.ts";
import { looselyMatchesCommand, mayLooselyMatch } from "../pattern.ts";
import { isDownloaded, noteSecretArguments } from "../shell/access.ts";
import {
  type Arg,
  type Call,
  isKnown,
  literal,
  type Outcome,
  type ShellContext,
  type Stream,
  texts,
  unchangedOutcome,
} from "../shell/call.ts";
import { BUILTINS, type CommandEffect } from "./builtins.ts";
import { checkDangerous } from "./dangerous.ts";
import { checkDeletion } from "./deletion/mod.ts";
import { editsWorkspace } from "./file_edits.ts";
import { inspectFind } from "./find.ts";
import { checkGit, checkGitReadOnly } from "./git/git.ts";
import { checkInterpreter, unwrapShell } from "./interpreters.ts";
import { knownOutput } from "./known_output.ts";
import { mayLeaveUnseen, needsOutside } from "./outside.ts";
import { checkReadOnly, listsPaths } from "./read_only.ts";
import { READERS } from "./readers.ts";
import { checkRunner, unwrap } from "./wrappers.ts";
import { checkWrites } from "./writers.ts";

/** A program's name is trusted only if it is bare or in one of these folders. A program elsewhere could be anything. */
const SYSTEM_FOLDERS = ["", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"];
const DOWNLOADERS = wordSet("curl wget wget2 fetch http https xh aria2c nc ncat netcat socat lynx");
/** Homebrew adds this prefix to the names of the GNU tools. */
const GNU_PREFIX = /^g(?=(rm|cp|mv|ln|dd|chmod|chown|sed|tar|find|xargs|env|timeout|nice|tee|install)$)/;

/**
 * Normalises a program's name for the danger checks. macOS ignores case, zsh accepts `=rm`, and `npx` accepts
 * `name@version`.
 */
function programName(text: string): string {
  return baseName(text).toLowerCase().replace(/^=/, "").replace(/(?<=.)@[^@]*$|\.exe$/, "").replace(GNU_PREFIX, "");
}

function outputOf(call: Call, onlyReads: boolean): Stream {
  const { program, args, input } = call;
  if (program === "echo" || program === "printf") {
    const words = texts(args).filter((text, at) => at > 0 || !/^(-[neE]+|%[sb](\\n| )?)$/.test(text));
    return { text: words.join(" ").replaceAll("\\n", "\n") };
  }
  if (program === "tee" || (program === "cat" && args.length === 0)) return input;
  return { isPathList: onlyReads && listsPaths(call) };
}

function effectOf(call: Call): CommandEffect {
  const { program } = call;
  const builtin = BUILTINS.get(program)?.(call);
  if (builtin) return builtin;
  if (program === "git" || program === "hub") checkGit(call);
  checkInterpreter(call);
  checkRunner(call);
  const found = program === "git"
    ? checkGitReadOnly(call)
    : program === "find"
    ? inspectFind(call)
    : checkReadOnly(call);
  return { readCheck: found, outcome: unchangedOutcome(call.scope, outputOf(call, found === null)) };
}

function checkDenied({ program, args, findings }: Call, written: string[]): void {
  const words = [program, ...texts(args)];
  findings.checkDenyRules((pattern) =>
    looselyMatchesCommand(pattern, words) || looselyMatchesCommand(pattern, written)
  );
  if (args.every(isKnown)) return;
  // A computed word may turn out to be the one that a deny pattern matches.
  const verb = /^\w[\w-]*$/.exec(words[1] ?? "")?.[0];
  if (!findings.context.deny.some((pattern) => mayLooselyMatch(pattern, program, verb))) return;
  findings.markComputed(program);
  findings.mayBeDenied ??= { key: "computed", args: [shorten(program)] };
}

function inspectCall(name: Arg, args: Arg[], shell: ShellContext): Outcome {
  const { findings, assignments = [], inputArgs = [], withWrappers = [] } = shell;
  const [, gitVerb] =
    /^git-(push|reset|clean|config|checkout|restore|stash|branch|filter-repo)$/.exec(programName(name.text)) ?? [];
  if (gitVerb) findings.checkDangerOnly(() => inspectCommand([literal("git"), literal(gitVerb), ...args], shell));
  const program = programName(name.text);
  const call: Call = { ...shell, program, args };
  const words = [...assignments, ...[name, ...args, ...inputArgs].map(({ displayText }) => displayText)];
  for (const word of words) findings.budget.spendOn(word);
  const isSystemProgram = !findings.shellModified && SYSTEM_FOLDERS.some((folder) => name.text === folder + program);

  // A function of this name may or may not be what runs here.
  if (name.matches || !isKnown(name) || findings.functions.has(name.text)) {
    findings.markComputed(name.displayText);
  }
  if (name.source?.download || (name.text.includes("/") && isDownloaded(name, shell))) {
    findings.flagDanger("download-to-shell");
  }
  for (const text of name.matches ?? []) inspectCommand([{ text, displayText: text }, ...args], shell);
  if (DOWNLOADERS.has(program)) findings.downloadCount++;
  const { confinement } = findings.context;
  const exitsBefore = findings.exitCount;
  const isInSystemFolder = SYSTEM_FOLDERS.includes(name.text.replace(/[^/]*$/, ""));
  // A program in the tree is the project's own, whatever its name.
  if (confinement && isInSystemFolder && needsOutside(call)) {
    findings.exitCount++;
  }
  checkDangerous(call);
  checkDenied(call, words);
  if (!BUILTINS.has(program)) {
    checkDeletion(call, { isScript: !isInSystemFolder });
  }

  const inner = unwrapShell(call) ??
    unwrap({ ...call, withWrappers: program === "xargs" ? [] : [...withWrappers, words] });
  if (inner?.fullyJudged && isSystemProgram) return inner.outcome;
  const { outcome, readCheck: found } = inner ? { outcome: inner.outcome, readCheck: "more" as const } : effectOf(call);
  if (found !== null) checkWrites(call, { isReader: READERS.has(program) || (inner !== null && program !== "time") });
  const isUsual = isSystemProgram && assignments.length === 0;
  const askReason = isUsual && found !== "more"
    ? found
    : { key: "noRule" as const, args: [shorten(words.join(" "))] as [string] };
  const value = isUsual ? knownOutput(call) : undefined;
  const edits = isUsual && found === "more" && editsWorkspace(call);
  noteSecretArguments(call);
  const mayLeave = confinement && isUsual && !inner &&
    mayLeaveUnseen(call, { leaves: findings.exitCount > exitsBefore, onlyReads: askReason === null });
  findings.parts.push({ kind: "command", words, withWrappers, askReason, editsWorkspace: edits, mayLeave });
  return { ...outcome, output: { ...outcome.output, value } };
}

/** Inspects one simple command, and every command that it runs in turn. */
export function inspectCommand([name, ...args]: Arg[], shell: ShellContext): Outcome {
  const nothing = unchangedOutcome(shell.scope);
  if (!name) return nothing;
  const outcome = shell.findings.descend(() => inspectCall(name, args, shell), nothing);
  // A program that is run by its path cannot change the shell. For example, /usr/bin/cd on macOS changes only its own
  // folder.
  return name.text.includes("/") ? unchangedOutcome(shell.scope, outcome.output) : outcome;
}
