// Recognises the commands that can only work outside confinement, because they need the user's login or a service of
// the machine, and those that are safe to let out without a person.
import { wordSet, wordTable } from "../../core/text/word_lists.ts";
import { repositoryRoot } from "../../os/repository_root.ts";
import { type Call, isKnown, texts } from "../shell/call.ts";
import { onlyAsksForHelp } from "./dry_run.ts";
import { splitGlobalOptions } from "./git/git.ts";
import { Options } from "./options.ts";

/** These programs run none of the project's code on this machine, unless an option tells them to. */
const CLIENTS = wordSet("gh glab docker podman docker-compose ssh scp sftp rsync kubectl aws gcloud gsutil az");
const MACHINE_PROGRAMS = wordSet(
  `hub ssh-add mosh systemctl journalctl launchctl service open xdg-open pbcopy pbpaste osascript notify-send codemonkey`,
);
const INSTALLERS = wordSet("apt apt-get dnf yum zypper apk snap brew port");
/** Matches an option that names a program or a settings file, which could be one that a confined command has written. */
const LOCAL_PROGRAM_OPTION = wordTable<RegExp>({
  "ssh scp sftp": /^-\w*[FoSID]/,
  "rsync": /^(-\w*e|--rsh)/,
  "docker podman docker-compose": /^--config/,
  "kubectl": /^--kubeconfig/,
  "gh glab": /^(extensions?|ext|alias|config)$/,
  "gcloud": /^--flags-file/,
});
const PLAIN_WRITERS = wordSet("mkdir rmdir touch cp mv rm ln tee");
/** How many operands each of these takes before the first file. */
const FILTERS = wordTable<number>({
  "cat head tail wc sort uniq cut": 0,
  "grep jq": 1,
  "tr cd echo printf true :": Infinity,
});
const FILTER_SYNTAX = { valued: "-n -c -d -A -B -C -m -k" };
const REMOTE_VERBS = /^(push|fetch|pull|ls-remote)$/;

function gitNeedsOutside(call: Call): boolean {
  const { program: verb, args } = splitGlobalOptions(call).inner;
  const words = texts(args);
  if (verb === "clone") return words.some((word) => /^(ssh:\/\/|[\w.-]+@[\w.-]+:)/.test(word));
  if (verb === "lfs" || verb === "subtree") return REMOTE_VERBS.test(words[0] ?? "");
  if (verb === "remote") return words[0] === "update" || words[0] === "prune";
  // A public repository can be read through the proxy.
  return verb === "push" || REMOTE_VERBS.test(verb) && !words.some((word) => /^https?:\/\//.test(word));
}

export function needsOutside(call: Call): boolean {
  const { program, args } = call;
  const words = texts(args);
  if (onlyAsksForHelp(call)) return false;
  if (program === "git") return gitNeedsOutside(call);
  if (program === "rsync") return words.some((word) => /^[^-/][^/]*:/.test(word));
  if (INSTALLERS.has(program)) {
    return words.some((word) => /^(install|add|remove|uninstall|upgrade|update)$/.test(word));
  }
  return CLIENTS.has(program) || MACHINE_PROGRAMS.has(program);
}

/** Whether git would talk to one of the user's own remotes, and not to a repository or a program that the line names. */
function usesOwnRemote(call: Call): boolean {
  const { global, inner: { program: verb, args } } = splitGlobalOptions(call);
  const options = new Options(args, { valued: "-o --push-option --depth" });
  const [remote] = texts(options.operands);
  const tree = call.findings.context.confinement!.tree;
  const isConfigured = (name: string): boolean =>
    Boolean(call.findings.realGit(tree, ["config", `remote.${name}.url`]));
  return REMOTE_VERBS.test(verb) && !global.given.length &&
    !options.has("--exec --receive-pack --upload-pack --repo --recurse-submodules --multiple --strategy -s") &&
    (remote === undefined || isConfigured(remote));
}

function readsNoFile({ program, args, inputArgs = [] }: Call): boolean {
  const options = new Options(args, program === "jq" || program === "grep" ? { valued: "-A -B -C -m" } : FILTER_SYNTAX);
  const namesFile = /^(grep|jq|sort|wc)$/.test(program) &&
    options.has("-f -e -L -o -R --file --regexp --from-file --rawfile --slurpfile --files0-from --output --recursive");
  const searches = program === "grep" && options.has("-r -d --directories --dereference-recursive");
  return options.operands.length <= (FILTERS.get(program) ?? -1) && !namesFile && !searches &&
    !options.mayHideOptions && inputArgs[0]?.text !== "<";
}

/**
 * Whether a command may be on a line that runs outside on the strength of a rule or a grant. It must run nothing that a
 * confined command could have written, and must have a reason of its own to be outside, or else touch nothing.
 */
export function mayLeaveUnseen(call: Call, { leaves, onlyReads }: { leaves: boolean; onlyReads: boolean }): boolean {
  const { program, args, scope, findings } = call;
  if (!leaves) return onlyReads && readsNoFile(call);
  const { tree } = findings.context.confinement!;
  if (!scope.cwds.every((cwd) => cwd && repositoryRoot(findings.disk.realPath(cwd)) === tree)) return false;
  // A file can be named like an option.
  if (args.some(({ matches }) => matches?.length)) return false;
  if (!/^(gh|glab)$/.test(program) && !args.every(isKnown)) return false;
  if (program === "git") return usesOwnRemote(call);
  const localProgram = LOCAL_PROGRAM_OPTION.get(program);
  return PLAIN_WRITERS.has(program) || CLIENTS.has(program) && !texts(args).some((word) => localProgram?.test(word));
}
