import { isWithin } from "../core/paths.ts";
import type { Action } from "../core/session/session.ts";
import { tryGitSync } from "../os/git.ts";
import { hasCredentials, isGitConfigFile, isSecretFile } from "../secrets/files.ts";
import { DANGER_RULES, type DangerRule } from "./danger_rules.ts";
import { baseName, Disk } from "./disk.ts";
import { Budget, MAX_DEPTH, MAX_GIT_MS } from "./limits.ts";
import { ProtectedPaths } from "./protected_paths.ts";
import type { PolicyContext, Reason } from "./types.ts";

const CREDENTIAL_FILES = ["http.token", "config.json"];

/** A name that a glob turns into an option, a repository's HEAD, git hooks, and files that tools load at their start. */
const CHANGES_LATER_COMMANDS =
  /\/(-[^/]*|HEAD|\.husky|\.yarnrc(\.yml)?|\.pnpmfile\.cjs|\.mvn|\.bundle|\.poetry|composer\.json|rust-toolchain(\.toml)?)(\/|$)/i;

/** What these rules describe cannot be done in the box at all. */
const NEEDS_OUTSIDE: DangerRule[] = [
  "privilege",
  "publish",
  "startup-files",
  "format-disk",
  "shutdown",
  "self-approval",
];

/** One part of an action. Each part must be allowed separately. */
export interface ActionPart {
  kind: Action["kind"];
  /** The words of a command. For other kinds, a single word: the real path, the origin or the tool's name. */
  words: string[];
  /** The same command including its wrappers, such as `timeout 60`. A rule may match these forms too. */
  withWrappers?: string[][];
  /** Why this part needs a rule or a grant. It is null if the part only reads inside the workspace. */
  askReason: Reason | null;
  /** The part does nothing but change ordinary files inside the workspace. */
  editsWorkspace?: boolean;
  /** In a confined session: the command may be on a line that runs outside without a person's approval. */
  mayLeave?: boolean;
}

/** Shortens text from the agent so that a reason fits on one line. */
export function shorten(text: string): string {
  return (text.length > 120 ? `${text.slice(0, 120)}…` : text).replaceAll("\0", "…");
}

/** Collects what the inspection of one action has found. */
export class Findings {
  readonly budget = new Budget();
  readonly disk = new Disk(this.budget);
  readonly parts: ActionPart[] = [];
  danger: { rule: string; reason: Reason } | null = null;
  /** The danger that confinement does not remove: a deny rule, or a fork bomb. */
  dangerInBox: Findings["danger"] = null;
  /** Set if a computed word may turn out to match a deny rule. */
  mayBeDenied: Reason | null = null;
  /** Set if a command in a confined session names a secret in the tree. */
  secretReason: Reason | null = null;
  /** How many things have been found that can only be done outside confinement. */
  exitCount = 0;
  /** Why danger cannot be ruled out. If this is set, only a person can approve the action. */
  unknownReason: Reason | null = null;
  /** Set once a git command has been cut short. From then on, git's answers may have missed a secret. */
  gitIncompleteReason: Reason | null = null;
  /** Whether an earlier part may have changed which program a name refers to. */
  shellModified = false;
  /** The number of downloads seen so far. If it rises during a part, that part's output may be downloaded content. */
  downloadCount = 0;
  /** The last value assigned to each variable on any execution path. Null means that the value is unknown. */
  readonly lastAssigned = new Map<string, string | null>();
  /** Whether a value from the environment has been expanded. Such a value may be a secret. */
  expandedEnvironment = false;
  /** The real paths of the files that earlier parts download. */
  readonly downloadedPaths = new Set<string>();
  /** The real paths that stand for what earlier parts make with `mktemp`. */
  readonly temporaryPaths: string[] = [];
  /** How often each variable has been assigned, on any execution path. */
  readonly assignmentCounts = new Map<string, number>();
  /** The variables that have been given a value that may not be a number, on any execution path. */
  readonly textVariables = new Set<string>();
  /** The functions that the command defines, by name. Until one is called, its entry has the inspection of its body. */
  readonly functions = new Map<string, (() => void) | null>();
  /** The branches that earlier parts may have switched to. A null name is not known. */
  readonly branchesEntered: { name: string | null; isNew: boolean }[] = [];
  /** Inspections of code that runs when the shell exits. */
  readonly atExit: (() => void)[] = [];
  #protected: ProtectedPaths | undefined;
  #gitOutputs = new Map<string, string | null>();
  #depth = 0;
  #gitMsLeft = MAX_GIT_MS;

  constructor(readonly context: PolicyContext) {}

  get protectedPaths(): ProtectedPaths {
    return this.#protected ??= new ProtectedPaths(this.context, this.disk);
  }

  flagDanger(rule: DangerRule | null | undefined): void {
    if (!rule) return;
    const danger: Findings["danger"] = { rule, reason: { key: DANGER_RULES[rule], args: [] } };
    this.danger ??= danger;
    if (rule === "fork-bomb") this.dangerInBox ??= danger;
    if (NEEDS_OUTSIDE.includes(rule)) this.exitCount++;
  }

  checkDenyRules(matches: (pattern: string) => boolean): void {
    const rule = this.context.deny.find(matches);
    if (rule === undefined) return;
    this.dangerInBox ??= { rule, reason: { key: "denied", args: [rule] } };
    this.danger ??= this.dangerInBox;
  }

  /** Whether a confined command cannot write to this real path. */
  isOutsideBox(real: string): boolean {
    const { tmp, writable, guarded, tree } = this.context.confinement!;
    if (real.includes("\0") || isWithin(real, tmp) || this.protectedPaths.isHarmlessDevice(real)) return false;
    if (isWithin(real, tree)) {
      const rule = this.protectedPaths.ruleFor(real);
      return rule === "agent-settings" || rule === "codemonkey-files" || guarded.some((path) => isWithin(real, path));
    }
    if (writable.some((folder) => isWithin(real, folder))) return false;
    // On Linux the box has a /tmp of its own, but a folder that exists in the real one is meant as that.
    const [, top] = Deno.build.os === "linux" && /^((?:\/var)?\/tmp(?:$|\/[^/]+))/.exec(real) || [];
    return top === undefined || !top.endsWith("/tmp") && this.disk.isFolder(top);
  }

  /** Notes, in a confined session, that a command changes a path. */
  noteWrite(path: string): void {
    const { confinement } = this.context;
    if (!confinement) return;
    const real = this.disk.realPath(path);
    if (this.isOutsideBox(real)) this.exitCount++;
    else if (isWithin(real, confinement.tree) && isSecretFile(real.slice(confinement.tree.length))) {
      this.secretReason ??= { key: "writes", args: [shorten(real)] };
    }
  }

  markComputed(subject: string): void {
    this.unknownReason ??= { key: "computed", args: [shorten(subject)] };
  }

  /**
   * Runs `look` one nesting level deeper. Beyond the depth limit it returns `fallback` instead of throwing, so that
   * later parts are still inspected.
   */
  descend<Result>(look: () => Result, fallback: Result): Result {
    this.budget.spend();
    if (this.#depth >= MAX_DEPTH) {
      this.unknownReason ??= { key: "tooComplex", args: [] };
      return fallback;
    }
    this.#depth++;
    const result = look();
    this.#depth--;
    return result;
  }

  /**
   * Runs `look` to find danger, and discards the parts that it adds. This is for code that is approved or denied
   * together with the command that contains it.
   */
  checkDangerOnly(look: () => void): void {
    const count = this.parts.length;
    look();
    this.parts.length = count;
  }

  /** Whether a variable can only hold a number, as a loop's counter does. Arithmetic on it then runs no code. */
  isNumber(name: string): boolean {
    return this.lastAssigned.has(name) && !this.textVariables.has(name) && !this.shellModified &&
      !Object.hasOwn(this.context.env, name);
  }

  /** Whether an earlier part that does more than read runs this program. */
  hasRun(program: string, exceptVerbs: string[] = []): boolean {
    this.budget.spend(this.parts.length);
    return this.parts.some(({ askReason, words }) =>
      askReason && words.some((word, at) => baseName(word) === program && !exceptVerbs.includes(words[at + 1] ?? ""))
    );
  }

  /** Whether a real path is in a folder where the session's own agent keeps its notes or its tasks' output. */
  isWorkingFile(real: string): boolean {
    const { agent } = this.context;
    return agent !== undefined && this.protectedPaths.isWorkingFile(real, agent) && !isSecretFile(real);
  }

  /** Whether a real path is inside the workspace, and is neither a secret nor one of git's own files. */
  isOrdinaryFile(real: string): boolean {
    const inside = real.slice(this.context.workspace.length);
    return isWithin(real, this.context.workspace) && !isSecretFile(inside) && !/\/\.git(\/|$)/i.test(inside);
  }

  /**
   * Like `isOrdinaryFile`, for a change that a command makes. The rest of the command is judged by the disk as it is now,
   * so the file must not be one that changes what a harmless command does.
   */
  isOrdinaryShellEdit(real: string): boolean {
    return this.isOrdinaryFile(real) && !CHANGES_LATER_COMMANDS.test(real.slice(this.context.workspace.length));
  }

  /** Adds the part for a write to a real path. */
  addEdit(real: string, editsWorkspace: boolean): void {
    const askReason: Reason | null = this.isWorkingFile(real) ? null : { key: "writes", args: [shorten(real)] };
    this.parts.push({ kind: "edit", words: [real], askReason, editsWorkspace });
  }

  /** Runs git and returns its output, or null if it fails. */
  git(
    dir: string,
    args: string[],
    input = "",
    env = this.context.confinement?.gitEnv ?? this.context.env,
  ): string | null {
    const key = JSON.stringify([dir, args, input, env.PATH]);
    if (!this.#gitOutputs.has(key)) this.#gitOutputs.set(key, this.#runGit(dir, args, input, env));
    return this.#gitOutputs.get(key)!;
  }

  /** Like `git`, but never confined, so it sees what a command outside would. Use it only to read config and refs. */
  realGit(dir: string, args: string[]): string | null {
    return this.git(dir, args, "", this.context.env);
  }

  #runGit(dir: string, args: string[], input: string, env: Record<string, string>): string | null {
    if (this.gitIncompleteReason) return null;
    const began = performance.now();
    const { code, stdout, cut } = tryGitSync(dir, args, {
      env,
      input,
      timeoutMs: Math.max(1, Math.ceil(this.#gitMsLeft)),
    });
    this.#gitMsLeft -= performance.now() - began;
    if (cut) this.gitIncompleteReason = { key: "tooManyFiles", args: [shorten(dir)] };
    // Exit code 1 is not a failure: `git grep` uses it for no matches, and `git diff` for differences.
    return code === 0 || code === 1 ? stdout : null;
  }

  /**
   * Returns why reading an absolute path needs approval, or null if it does not. Names, sizes and dates are not secret,
   * so secrets are only checked for when `content` is true.
   */
  askReasonForPath(path: string, { content = true } = {}): Reason | null {
    const { workspace, codemonkeyHome, attachments, isGuarded } = this.context;
    const real = this.disk.realPath(path);
    if (real === "/dev/null" || real === "/dev/stdin") return null;
    // With the HTTP token or a bot's secret, an agent could answer requests in the user's name.
    if (content && CREDENTIAL_FILES.some((name) => real === `${codemonkeyHome}/${name}`)) {
      this.flagDanger("codemonkey-files");
    }
    if (!isWithin(real, workspace)) {
      const wasSent = attachments !== undefined && isWithin(real, attachments) &&
        !isSecretFile(real.slice(attachments.length));
      return wasSent || this.isWorkingFile(real) ? null : { key: "readsOutside", args: [shorten(real)] };
    }
    if (!content) return null;
    const reason: Reason = { key: "readsSecret", args: [shorten(real)] };
    if (isGuarded) return isGuarded(real) ? reason : null;
    const inCodemonkeyHome = isWithin(real, codemonkeyHome) && isWithin(codemonkeyHome, workspace);
    // A folder named `credentials` is not a secret itself. The files in it are judged by their own names.
    const inside = this.disk.isFolder(real) ? "/" : "";
    const secret = inCodemonkeyHome || isSecretFile(real.slice(workspace.length) + inside) ||
      isSecretFile(path.split("/").at(-1) + inside) ||
      (isGitConfigFile(real) && hasCredentials(this.disk.readText(real) ?? ""));
    return secret ? reason : null;
  }
}
