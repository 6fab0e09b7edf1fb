// Recognises git commands that throw away work: uncommitted changes, stashes, or the last reference to some commits.
import { wordTable } from "../../../core/text/word_lists.ts";
import { type Arg, type Call, isKnown, literal, texts } from "../../shell/call.ts";
import { pathsOf } from "../../shell/scope.ts";
import { Options } from "../options.ts";

/** The options that take a value, so that a letter in the value is not read as another option. */
const VALUE_OPTIONS = wordTable({
  "checkout": "-b -B --orphan",
  "switch": "-c -C --create --force-create --orphan",
  "restore": "-s --source",
  "branch": "-u --set-upstream-to --format --sort",
  "stash update-ref": "-m --message",
  "worktree": "-b -B --reason",
});

/** Whether a name is a ref that matches one of these patterns in some folder where the command may run. */
function isRef({ findings, scope }: Call, patterns: string[], { inAll = false } = {}): boolean {
  const existsIn = (cwd: string | null): boolean =>
    cwd === null ? !inAll : Boolean(findings.git(cwd, ["for-each-ref", "--count=1", ...patterns]));
  return inAll ? scope.cwds.every(existsIn) : scope.cwds.some(existsIn) || findings.gitIncompleteReason !== null;
}

/** Whether setting a branch of this name would move one that exists. */
function overwritesBranch(name: Arg | undefined, call: Call): boolean {
  return name !== undefined && (!isKnown(name) || isRef(call, [`refs/heads/${name.text}`]));
}

/** `git checkout WORD` switches to a branch or a commit if there is one of that name, and otherwise restores files. */
function namesFiles(word: Arg, call: Call): boolean {
  const { findings, scope } = call;
  const looksLikeFiles = /[*?[]|^:|\/$/.test(word.text) ||
    // A name with an extension is a file, unless a branch of that name may just have been fetched.
    (/\.[a-wyz]\w{0,9}$/i.test(word.text) && !findings.parts.slice(-20).some(({ words }) => words[1] === "fetch")) ||
    pathsOf(word, scope).some((path) => findings.disk.exists(path));
  if (!looksLikeFiles) return false;
  const places = ["heads", "tags", "remotes", "remotes/*"];
  return /[*?[]/.test(word.text) ||
    !isRef(call, places.map((place) => `refs/${place}/${word.text.replace(/\/$/, "/.")}`), { inAll: true });
}

function checkoutDiscards(options: Options, call: Call): boolean {
  if (options.has("-f -p --force --patch --ours --theirs --pathspec-from-file")) return true;
  if (options.has("-b -B --orphan")) return overwritesBranch(options.values("-B")[0], call);
  const dashes = texts(call.args).indexOf("--");
  const [first, ...more] = options.operands;
  return (dashes >= 0 && dashes < call.args.length - 1) || more.length > 0 ||
    (first !== undefined && namesFiles(first, call));
}

const isForced = (options: Options): boolean => options.has("-f --force");

function branchDiscards(options: Options, call: Call): boolean {
  if (options.has("-D") || (isForced(options) && options.has("-d --delete"))) return !options.has("-r --remotes");
  if (!isForced(options) && !options.has("-M -C")) return false;
  const { operands } = options;
  const renames = options.has("-m -M -c -C --move --copy");
  const target = renames ? operands.at(-1) : operands[0];
  // `git branch -M main` is often run on main itself, where it changes nothing.
  const isCurrent = renames && operands.length === 1 && !call.findings.hasRun("git", ["add", "commit", "init"]) &&
    call.scope.cwds.every((cwd) =>
      cwd && call.findings.git(cwd, ["branch", "--show-current"])?.trim() === target!.text
    );
  return !isCurrent && overwritesBranch(target, call);
}

const verbIs = (verbs: RegExp) => ({ operands: [verb] }: Options): boolean => verbs.test(verb?.text ?? "");

const DISCARDS = wordTable<(options: Options, call: Call) => boolean>({
  "checkout": checkoutDiscards,
  "restore": (options) => !options.has("-S --staged") || options.has("-W --worktree --no-staged"),
  "switch": (options, call) =>
    options.has("-f --discard-changes") || options.given.some(({ name }) => name === "--force") ||
    overwritesBranch(options.values("-C --force-create")[0], call),
  "branch": branchDiscards,
  "stash": verbIs(/^(clear|drop)$/),
  "reflog": verbIs(/^(expire|delete|drop)$/),
  "worktree": (options, call) =>
    (verbIs(/^remove$/)(options) && isForced(options)) || overwritesBranch(options.values("-B")[0], call),
  "submodule": (options) => verbIs(/^(deinit|update)$/)(options) && isForced(options),
  "rm checkout-index": (options) => isForced(options) && !options.has("--cached"),
  "read-tree": (options) => options.has("--reset") && options.has("-u"),
  "update-ref": (options, call) =>
    options.has("-d --stdin") || (options.operands[0] !== undefined && isRef(call, [options.operands[0].text])),
  "gc": (options) => texts(options.values("--prune")).some((age) => age !== "never"),
  "reset": (options) => options.has("--merge"),
  // A patch in a file can be applied again, but one from a pipe is gone.
  "apply": (options, { input }) =>
    options.has("-R --reverse") && Boolean(input.piped) && !options.has("--check --cached --stat"),
  "fetch": (options, call) =>
    texts(options.operands.slice(1)).some((refspec) => {
      const [source = "", target] = refspec.split(":");
      return target !== undefined && (isForced(options) || source.startsWith("+")) &&
        !/^refs\/(?!heads\/)/.test(target) &&
        overwritesBranch(literal(target.replace(/^refs\/heads\//, "")), call);
    }),
  "prune filter-branch filter-repo": () => true,
});

/** `call.program` is the git subcommand. */
export function discardsWork(call: Call): boolean {
  const { program: verb, args, findings } = call;
  const check = DISCARDS.get(verb);
  if (!check) return false;
  const options = new Options(args, { valued: VALUE_OPTIONS.get(verb) });
  // A computed word could be a path or an option that discards. The names given to the other subcommands cannot.
  const hidesChoice = verb === "checkout" ? !options.operands.every(isKnown) : args.some(({ maySplit }) => maySplit);
  if (hidesChoice && /^(checkout|switch|branch|stash)$/.test(verb) && !options.has("-b -c")) {
    findings.markComputed("git");
  }
  return check(options, call);
}
