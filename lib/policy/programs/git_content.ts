// Whether a git command that only reads would print a secret. Git is asked for the names of the files that it would
// show, and is given the command's revisions and paths for that, but never an option that is not listed here.
import { repositoryRoot } from "../../os/repository_root.ts";
import { normalize } from "../disk.ts";
import { brief, type Findings } from "../findings.ts";
import { hasCredentials, isSecret } from "../secrets.ts";
import { type Call, isKnown, texts } from "../shell/call.ts";
import { set } from "../table.ts";
import type { Reason } from "../types.ts";
import { Options } from "./options.ts";

const NAMES = "--name-only -z --no-renames --no-ext-diff --no-textconv --no-relative".split(" ");
const HISTORY = [...NAMES, "--format=", "-m", "--no-show-signature"];
const COMPARES = set("diff diff-files diff-index");
const SHOWS_COMMITS = set("show log whatchanged reflog stash diff-tree");

const PATCH = `-p -u -U -c --patch --unified --patch-with-stat --patch-with-raw --binary --check --cc --dd
  --diff-merges --remerge-diff`;
const SUMMARY = "-s --stat --numstat --shortstat --name-only --name-status --raw --summary --quiet --no-patch";
/** They change how commits look, or leave files out, and never bring in other commits. */
const LOOKS = `${PATCH} ${SUMMARY} -n -w -b -M --max-count --oneline --format --pretty --date --decorate --no-decorate
  --color --no-color --abbrev-commit --word-diff --no-ext-diff --find-renames --ignore-all-space`;
const COUNTS = "-n --max-count";
const VALUED = `-e ${COUNTS}`;
const PICKS_SIDES = "--cached --staged --merge-base";
const GREP_MEANING = "-e -E -F -G -P -i -w -v --cached --extended-regexp --fixed-strings --perl-regexp --ignore-case";
const GREP_LOOKS = "-n -h -H -I -o -p -W -A -B -C --line-number --color --no-color --heading --break --full-name";

/** The options among `names`, spelt out again. A value that git would not take as one could be any option. */
function passed({ given }: Options, names: string): string[] {
  return given.filter(({ name }) => set(names).has(name))
    .flatMap(({ name, value }) => set(VALUED).has(name) ? [name, value?.text ?? ""] : [name]);
}

/** The revisions, then the paths, with the `--` between them where the command has one. */
function operandsOf({ args }: Call, operands: Options["operands"]): string[] {
  const dashes = args.findIndex(({ text }) => text === "--");
  return args.flatMap((arg, at) =>
    at === dashes || operands.includes(arg) ? arg.matches?.length ? arg.matches : [arg.text] : []
  );
}

/** The command that names the files from which this one prints. Null when it prints from none, and empty when unsure. */
function namingCommand(call: Call): string[] | null {
  const { program: verb, args } = call;
  if (verb === "grep") {
    const options = new Options(args, { valued: "-e -A -B -C" });
    if (options.given.some(({ name }) => /^(-[lLcq]|--(name-only|files-with(out-match|-matches)|count))$/.test(name))) {
      return null;
    }
    if (!options.only(`${GREP_MEANING} ${GREP_LOOKS}`)) return [];
    return ["grep", "-l", "-z", ...passed(options, GREP_MEANING), ...operandsOf(call, options.operands)];
  }
  if (!COMPARES.has(verb) && !SHOWS_COMMITS.has(verb)) return null;
  const options = new Options(args, { valued: `${COUNTS} -S -G -L` });
  const summary = options.given.some(({ name }) => set(SUMMARY).has(name));
  if (!options.has(PATCH) && (summary || (verb !== "diff" && verb !== "show"))) return null;
  const operands = operandsOf(call, options.operands);
  if (COMPARES.has(verb)) {
    // With these, a new file is shown as a change to another.
    return options.has("-C --find-copies --find-copies-harder")
      ? []
      : [verb, ...NAMES, ...passed(options, PICKS_SIDES), ...operands];
  }
  if (verb === "stash" && operands[0] === "show") return ["stash", "show", "-u", ...NAMES, ...operands.slice(1)];
  if ((verb !== "show" && verb !== "log") || !options.only(LOOKS)) return [];
  const counts = texts(args).slice(0, operands.includes("--") ? texts(args).indexOf("--") : undefined);
  // `git show REV:PATH` prints the file itself, and has been judged by that name.
  const commits = operands.filter((word) => verb === "log" || !/^[^:]*:(?!\/)/.test(word) || word.startsWith(":("));
  if (commits.length === 0 && operands.length > 0) return null;
  return [
    verb,
    ...HISTORY,
    ...counts.filter((word) => /^-\d+$/.test(word)),
    ...passed(options, COUNTS),
    ...commits,
  ];
}

/** Git lists paths from `folder`, and `git grep` puts a revision before them. */
function secretIn(listing: string | null, folder: string, { context: { isGuarded } }: Findings): Reason | null {
  const path = listing?.split("\0").map((line) => line.trim().split(":").at(-1)!)
    .find((path) => path && (isGuarded ? isGuarded(normalize(`${folder}/${path}`)) : isSecret(path)));
  return path === undefined ? null : { key: "readsSecret", args: [brief(path)] };
}

/** A file that is named by its hash, or by a tag, may be any file. */
function namelessFile(cwd: string, { args, findings }: Call): Reason | null {
  const words = texts(args).filter((word) => /^[^-:\n][^:\n]*$/.test(word));
  if (words.length === 0) return null;
  const types = findings.git(
    cwd,
    ["cat-file", "--batch-check=%(objecttype)"],
    words.map((word) => `${word}^{}\n`).join(""),
  );
  const word = words[types?.split("\n").indexOf("blob") ?? -1];
  return word === undefined ? null : { key: "readsSecret", args: [brief(word)] };
}

function obstacleIn(cwd: string, call: Call): Reason | null {
  const { program: verb, args, findings } = call;
  if (verb === "remote" || verb === "config") {
    const addresses = verb === "remote" ? args.length > 0 : texts(args).some((word) => /url$/i.test(word));
    const leaks = addresses && hasCredentials(findings.git(cwd, ["remote", "-v"]) ?? "");
    return leaks ? { key: "readsSecret", args: [".git/config"] } : null;
  }
  if (verb === "cat-file") return namelessFile(cwd, call);
  const command = namingCommand(call);
  if (!command) return null;
  // An earlier `git add` or `git pull` changes the answer.
  const stale = findings.needs.some(({ obstacle, words }) => obstacle && words[0] === "git");
  const exact = command.length > 0 && !stale && args.every(isKnown);
  const nameless = namelessFile(cwd, call);
  const named = exact && !nameless ? findings.git(cwd, command) : null;
  const top = repositoryRoot(cwd) ?? cwd;
  if (nameless || named !== null) return nameless ?? secretIn(named, verb === "grep" ? cwd : top, findings);
  const present = ["ls-files", "-z", "-c", ...stale ? ["-o", "--exclude-standard"] : []];
  return secretIn(findings.git(top, present), top, findings) ??
    secretIn(findings.git(top, ["log", "--all", "--reflog", ...HISTORY]), top, findings);
}

/** What stands against printing what the command would. `call.program` is git's subcommand. */
export function gitContentObstacle(call: Call): Reason | null {
  return call.scope.cwds.map((cwd) => obstacleIn(cwd!, call)).find(Boolean) ?? call.findings.unchecked;
}
