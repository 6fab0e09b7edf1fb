// Works out whether a `git push` would update the remote's default branch.
import { matchesWildcardPieces } from "../../../core/text/wildcard.ts";
import { type Call, isKnown, texts } from "../../shell/call.ts";
import { Options } from "../options.ts";

/** These are taken to be the default branch of a remote whose HEAD git has not recorded. */
const USUAL_DEFAULTS = ["main", "master"];

/** Records the branch that a command may switch to, or rename the current one to. `call.program` is the subcommand. */
export function noteBranchChange({ program: verb, args, findings }: Call): void {
  const options = new Options(args, { valued: verb === "branch" ? "" : "-b -B -c -C --create --orphan" });
  const [created] = options.values("-b -c --create --orphan");
  const renames = verb === "branch" && options.has("-m -M --move");
  const given = renames ? options.operands.at(-1) : created ?? options.values("-B -C")[0] ?? options.operands[0];
  if (!given || !(renames || verb === "checkout" || verb === "switch") || texts(args).includes("--")) return;
  // Tracking `origin/main` makes a branch called `main`.
  const name = !created && options.has("-t --track") ? given.text.replace(/^[^/]*\//, "") : given.text;
  findings.branchesEntered.push({
    name: isKnown(given) && !/^(-$|@\{)/.test(name) ? name : null,
    isNew: created !== undefined,
  });
}

function pushesToDefaultIn(cwd: string, options: Options, call: Call): boolean {
  const git = (...args: string[]): string => call.findings.realGit(cwd, args)?.trim() ?? "";
  const settings = new Map(
    git("config", "--get-regexp", "^(remote|branch|push)\\.").split("\n").map((line) => {
      const [key = "", value = ""] = line.split(/ (.*)/);
      return [key, value];
    }),
  );
  const [named, ...given] = texts(options.operands);
  const { branchesEntered: entered, budget } = call.findings;
  budget.spend(entered.length);
  const names = entered.flatMap(({ name }) => name ?? []);
  // In a confined session, the real worktree moves to the commands' branch only when the push is about to run.
  const checkedOut = (): string[] => [
    ...new Set([git("branch", "--show-current"), call.findings.git(cwd, ["branch", "--show-current"])?.trim() ?? ""]),
  ];
  const currents = entered.length === 1 && entered[0]!.isNew ? names : [...checkedOut(), ...names];
  const pushesCurrent = given.length === 0 || given.some((refspec) => /^(HEAD|@)$/.test(refspec));
  if (pushesCurrent && names.length < entered.length) call.findings.markComputed("git push");

  return (currents.length > 0 ? currents : [""]).some((current) => {
    const remote = named ?? texts(options.values("--repo"))[0] ?? settings.get(`branch.${current}.pushremote`) ??
      settings.get("remote.pushdefault") ?? settings.get(`branch.${current}.remote`) ?? "origin";
    // Without a remote, the push fails.
    if (
      named === undefined && !settings.has(`remote.${remote}.url`) && !call.findings.hasRun("git", ["add", "commit"])
    ) return false;
    const head = git("symbolic-ref", "-q", `refs/remotes/${remote}/HEAD`).slice(`refs/remotes/${remote}/`.length);
    const style = settings.get("push.default");
    const ownTarget = (branch: string): string =>
      /^(upstream|tracking)$/.test(style ?? "") ? settings.get(`branch.${branch}.merge`) ?? branch : branch;
    const implied = options.has("--all --branches") || style === "matching"
      ? ["*"]
      : options.has("--tags")
      ? []
      : [settings.get(`remote.${remote}.push`) ?? "HEAD"];
    const targets = (given.length > 0 ? given : implied).flatMap((refspec) => {
      const [source = "", target] = refspec.split(":");
      const branch = /^(HEAD|@)$/.test(source) ? current : source;
      return refspec === ":" ? ["*"] : target ? [target] : [branch, ownTarget(branch)];
    }).map((target) => target.replace(/^(refs\/)?heads\//, "").replace(/^refs\/\*$/, "*"));
    return (head ? [head] : USUAL_DEFAULTS).some((name) =>
      targets.some((target) => matchesWildcardPieces(target.split("*"), name))
    );
  });
}

/** `call.program` is `push`. */
export function pushesToDefaultBranch(call: Call): boolean {
  const { args, findings, scope } = call;
  const options = new Options(args, { valued: "-o --push-option --repo --receive-pack --exec" });
  // A computed name could be that of the default branch, unless it starts differently, as `fix/$name` does.
  const isComputed = options.operands.slice(1).some((arg) =>
    !isKnown(arg) && !/(^|:)(?!refs|heads)[\w-]+\/[^:]*$/.test(arg.text)
  );
  if (isComputed || scope.cwds.includes(null)) findings.markComputed("git push");
  const pushes = scope.cwds.some((cwd) => pushesToDefaultIn(cwd ?? "/", options, call));
  if (findings.gitIncompleteReason) findings.markComputed("git push");
  return pushes;
}
