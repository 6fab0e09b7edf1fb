// Confines one session's commands. Each reaches the host through the launcher, and runs in the session's box unless it
// was approved to run outside.
import { basename, resolve } from "node:path";
import type { AgentConfinement, ShellWrapper } from "../../../adapters/contract.ts";
import { closeConfinement, saveGuard, undoneEvents } from "../../confine/close.ts";
import { type Folders, foldersOf } from "../../confine/folders.ts";
import { blockedNote, outsideNote } from "../../confine/launcher/blocked.ts";
import { type Scripts, scriptsIn } from "../../confine/launcher/scripts.ts";
import { type Launch, type LaunchRequest, serveLauncher } from "../../confine/launcher/server.ts";
import { Hosts } from "../../confine/network/hosts.ts";
import { probe } from "../../confine/probe.ts";
import { confinedEnv, DEFAULT_PATH, pathOutside } from "../../confine/view/environment.ts";
import { acceptChange, readOnlyPaths, undoChanges } from "../../confine/view/guarded_files.ts";
import { messageOf } from "../../core/async.ts";
import { randomHex } from "../../core/ids.ts";
import { isWithin } from "../../core/paths.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import type { DevServer, Request } from "../../core/session/session.ts";
import { shellQuote } from "../../core/text/escape.ts";
import { failure } from "../../i18n/failure.ts";
import { pathExists } from "../../os/files.ts";
import type { ConfinementFacts } from "../../policy/types.ts";
import { sessionEnv } from "../launch/launch_context.ts";
import type { SessionConfinement, SessionContext } from "../session_context.ts";
import { adaptWrapper } from "./agent_wrapper.ts";
import { type ApprovedCommand, Placements } from "./placements.ts";
import { prepareBox, type Prepared } from "../../confine/prepare.ts";

const TICKET_FLAG = "--ticket";
const MAX_TICKETS = 64;
/** A tool that runs its command in the background may finish before the command has reached the launcher. */
const LAUNCH_WAIT_MS = 2000;

export class Confinement implements SessionConfinement {
  readonly forAgent: AgentConfinement;
  #session: SessionContext;
  #wrapper: ShellWrapper;
  #folders: Folders;
  #scripts: Scripts;
  /** The session's environment without the folders of the tree on its PATH, for whatever runs outside. */
  #outsideEnv: Record<string, string>;
  #hosts: Hosts;
  #prepared!: Prepared;
  #placements = new Placements();
  #tickets = new Map<string, string>();
  #openRequests = new Map<string, Request>();
  #shellCalls = new Set<string>();
  #undone: string[] = [];
  #lastWarning = "";
  #resources = new DisposableStack();

  constructor(session: SessionContext, wrapper: ShellWrapper = {}) {
    const { spec, journal } = this.#session = session;
    this.#wrapper = wrapper;
    this.#folders = foldersOf(journal.paths);
    this.#scripts = scriptsIn(this.#folders);
    const env = sessionEnv(spec);
    this.#outsideEnv = { ...env, PATH: pathOutside(env.PATH, this.#tree) };
    this.#hosts = new Hosts(env, (action) => session.isApproved(action));
    const { shell } = this.#scripts;
    const launcher = `exec ${shellQuote(shell)} ${TICKET_FLAG} `;
    this.forAgent = {
      shell,
      withLauncher: (line) => `${launcher}${this.#issueTicket(line)}; ${line}`,
      withoutLauncher: (line) => {
        const [, ticket = "", rest] = line.startsWith(launcher) && /^(\w+); (.*)$/s.exec(line.slice(launcher.length)) ||
          [];
        return rest !== undefined && this.#tickets.get(ticket) === rest ? rest : null;
      },
    };
  }

  get agentEnv(): Record<string, string> {
    const { bin, shell } = this.#scripts;
    return { ...this.#outsideEnv, PATH: `${bin}:${this.#outsideEnv.PATH}`, SHELL: shell };
  }

  get facts(): ConfinementFacts {
    const { layout, hooksInTree } = this.#prepared;
    return {
      tree: layout.tree,
      tmp: this.#folders.tmp,
      writable: layout.writable.map((path) => Deno.realPathSync(path)),
      guarded: hooksInTree,
      gitEnv: { PATH: this.#scripts.gitBin },
    };
  }

  /** Builds the box, and proves that it works. */
  async open(): Promise<void> {
    const { journal, executor, spec, home } = this.#session;
    const [folders, env] = [this.#folders, this.#outsideEnv];
    if (pathExists(folders.root) || pathExists(folders.tmp)) {
      journal.record(...await closeConfinement(journal.paths, env));
    }
    const connect = (url: URL): ReturnType<Hosts["connect"]> => this.#hosts.connect(url);
    const { box, guard, layout } = this.#prepared = await prepareBox({
      ...{ confinement: spec.confinement!, agent: spec.agent, dir: spec.dir, graceMs: spec.killGraceMs },
      ...{ codemonkeyHome: home.dir, folders, env, executor, connect },
      attachments: home.session(spec.id).attachments,
    });
    if (this.#resources.disposed) return box.close();
    this.#resources.defer(() => box.close());
    this.#resources.use(serveLauncher(folders.sockets.launcher, (request) => this.#launch(request)));
    this.#watch(this.#resources.use(Deno.watchFs(guard.folders, { recursive: false })));
    box.failed.then(() => this.#failSession(failure("failed", "confinementEnded").message));

    const outside = [folders.root, ...[layout.userHome].filter((dir) => layout.hidden.includes(dir))];
    const options = { executor, env: { ...this.agentEnv, PWD: spec.dir } };
    await probe((script) => [this.#scripts.shell, ...script], { inside: folders.tmp, outside }, options);
  }

  async settled(): Promise<void> {
    await this.#prepared?.repository.settled;
  }

  servers(): DevServer[] {
    return this.#prepared && !this.#resources.disposed ? this.#prepared.box.servers() : [];
  }

  /** Lets no more commands start, and has the box end those that run. */
  stop(): void {
    this.#resources.dispose();
  }

  /** The session's processes must have ended. */
  async close(): Promise<void> {
    const { journal } = this.#session;
    // An export that is under way has to end first. The last one is repeated, and reports its own failure.
    await this.#prepared?.repository.settled;
    journal.record(...await closeConfinement(journal.paths, this.#outsideEnv));
  }

  onEvent(event: SessionEvent): void {
    this.#placements.onEvent(event);
    if (event.type === "turn.started") this.#hosts.forgetRefusals();
    else if (event.type === "permission.asked") this.#openRequests.set(event.request.id, event.request);
    else if (event.type === "permission.resolved") {
      const request = this.#openRequests.get(event.requestId);
      this.#openRequests.delete(event.requestId);
      if (request && event.decision === "allow" && event.frontend !== "policy") this.#acceptChangesBy(request);
    } else if (event.type === "tool.started" && event.kind === "execute") this.#shellCalls.add(event.callId);
    else if (event.type === "tool.finished" && this.#shellCalls.delete(event.callId) && event.ok) {
      this.#checkLauncherUsed();
    }
  }

  get #tree(): string {
    return this.#session.spec.confinement!.worktree.path;
  }

  /** Stops the session if the agent runs its commands in some other way, as a new version of it might. */
  #checkLauncherUsed(): void {
    const placements = this.#placements;
    if (placements.hasLaunched || !placements.hasUnlaunched) return;
    const { message } = failure("failed", "confinementBypassed", this.#session.spec.agent);
    setTimeout(() => placements.hasLaunched || this.#failSession(message), LAUNCH_WAIT_MS);
  }

  #failSession(message: string): void {
    if (this.#session.ending) return;
    this.#session.journal.record({ type: "session.error", message, fatal: true });
    this.#session.end("killed");
  }

  #issueTicket(line: string): string {
    const ticket = randomHex(12);
    this.#tickets.set(ticket, line);
    if (this.#tickets.size > MAX_TICKETS) this.#tickets.delete(this.#tickets.keys().next().value!);
    return ticket;
  }

  #warnOfSync = (error: unknown): void => {
    const { message } = failure("failed", "commitsNotCarried", messageOf(error));
    if (message !== this.#lastWarning && !this.#session.ending) {
      this.#session.journal.record({ type: "session.error", message, fatal: false });
    }
    this.#lastWarning = message;
  };

  /** Lets the guarded files that a person has approved a change to be created. */
  #acceptChangesBy({ kind, paths, command, confined }: Request): void {
    const { guard } = this.#prepared;
    const isChanged = (path: string): boolean =>
      kind === "edit"
        ? paths.some((one) => isWithin(one, path))
        : confined === false && command!.includes(basename(path));
    const accepted = [...guard.missing, ...Object.keys(guard.links)].filter(isChanged);
    for (const path of accepted) acceptChange(guard, path);
    if (accepted.length) this.#session.journal.otherFiles.add(() => saveGuard(this.#folders, guard), this.#warnOfSync);
  }

  #undoGuardedChanges(): void {
    const undone = undoChanges(this.#prepared.guard, this.#folders.blocked);
    this.#undone.push(...undone);
    if (undone.length) this.#session.journal.record(...undoneEvents(undone, this.#folders));
  }

  async #watch(watcher: Deno.FsWatcher): Promise<void> {
    const { guard } = this.#prepared;
    for await (const { paths } of watcher) {
      if (paths.some((path) => guard.missing.includes(path) || path in guard.links)) this.#undoGuardedChanges();
    }
  }

  async #launch(request: LaunchRequest): Promise<Launch> {
    this.#session.assertLive();
    if (request.kind === "hook") return this.#launchConfined(request.args, request, { exports: false });
    const { shell, repository } = this.#prepared;
    const isTicket = request.args[0] === TICKET_FLAG;
    const line = isTicket ? this.#tickets.get(request.args[1] ?? "") : "";
    if (line === undefined) throw new Error("This command has expired. Run it again.");
    // A login shell would reset the PATH, and the user's own start-up files are not in the box.
    const args = isTicket ? ["-c", line] : request.args.filter((word) => !/^(-l|--login)$/.test(word));
    const codeAt = /^-\w*c$/.test(args[0] ?? "") ? (args[1] === "--" ? 2 : 1) : -1;
    const outside = codeAt > 0 && await this.#placements.takeOutsideCommand(args[codeAt] ?? "");
    if (outside) return await this.#launchOutside(outside, request);

    await repository.import().catch(this.#warnOfSync);
    const named = Object.entries(request.env).filter(([name]) => name.endsWith("TMPDIR")).map(([, dir]) =>
      resolve(dir)
    );
    const places = { tmp: this.#folders.tmp, tree: this.#tree, agentTmp: ["/tmp", ...named] };
    const wrapper = adaptWrapper(args[codeAt] ?? "", this.#wrapper, places);
    const command = [shell, ...codeAt in args ? args.with(0, "-c").with(codeAt, wrapper.code) : args];
    return this.#launchConfined(command, request, { exports: true, finish: wrapper.finish });
  }

  /** Returns the environment that a launcher was started with, without what was added for the launcher's sake. */
  #withoutLauncher({ PERL_BADLANG: _, ...env }: Record<string, string>): Record<string, string> {
    const { bin, shell } = this.#scripts;
    // The agent may have started a login shell, which resets the PATH.
    const folders = [this.#session.spec.env.PATH ?? DEFAULT_PATH, env.PATH ?? []].flat().join(":").split(":");
    const PATH = [...new Set(folders)].filter((dir) => dir !== bin).join(":");
    const others = Object.entries(env).filter(([, value]) => value !== shell);
    return { SHELL: this.#outsideEnv.SHELL ?? this.#prepared.shell, ...Object.fromEntries(others), PATH };
  }

  #launchConfined(
    command: string[],
    { cwd, env: given }: LaunchRequest,
    { exports, finish }: { exports: boolean; finish?: () => void },
  ): Launch {
    const { box, layout, guard, repository, commandEnv } = this.#prepared;
    this.#undoGuardedChanges();
    const env = confinedEnv(this.#withoutLauncher(given), this.#session.spec.confinement!.env);
    const guarded = readOnlyPaths(guard);
    const pinned = guard.folders.filter((folder) => folder !== layout.tree);
    const refusedBefore = this.#hosts.refusals.length;
    return {
      cwd: "/",
      command: box.wrap(command, { cwd, readOnly: guarded, pinned }),
      env: { ...env, ...commandEnv },
      onEnded: async (suspectLines) => {
        if (this.#session.ending) return "";
        this.#undoGuardedChanges();
        finish?.();
        const mustWait = exports && repository.hasNewRefs;
        const exported = exports && repository.export().catch(this.#warnOfSync);
        if (mustWait) await exported;
        const refusedHosts = this.#hosts.refusals.slice(refusedBefore);
        const blocked = { suspectLines, refusedHosts, undone: this.#undone.splice(0) };
        return blockedNote(blocked, { layout, tmp: this.#folders.tmp, guarded });
      },
    };
  }

  async #launchOutside({ line, cwd, approvedBy }: ApprovedCommand, request: LaunchRequest): Promise<Launch> {
    const { shell, repository, layout } = this.#prepared;
    const words = line.split(/[\s:'";&|+]+/);
    // A rule must not be led to push a branch that only has the name of one of the remote's.
    await repository.publish((name, { isCurrent, isOnRemote }) =>
      (isCurrent || words.includes(name) || /--(follow-)?tags|--all/.test(line) && approvedBy === "person") &&
      (approvedBy === "person" || !isOnRemote)
    ).catch(this.#warnOfSync);
    const env = this.#withoutLauncher(request.env);
    const settings = ["core.fsmonitor=", `core.hooksPath=${this.#scripts.hooks}`];
    const quoted = settings.map((setting) => `'${setting.replaceAll("'", "'\\''")}'`);
    return {
      cwd: cwd ?? request.cwd,
      command: [shell, "-c", line],
      env: {
        ...env,
        PATH: pathOutside(env.PATH, this.#tree),
        GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS ?? [], quoted].flat().join(" "),
        // Nobody has seen this command, so it must not find a repository that a confined one has left in the tree.
        ...approvedBy === "policy" && { GIT_DIR: layout.gitDir, GIT_WORK_TREE: layout.tree },
      },
      onEnded: async (suspectLines) => {
        if (!this.#session.ending) await repository.import({ afterOutsideCommand: true }).catch(this.#warnOfSync);
        return outsideNote(suspectLines, this.#folders.tmp);
      },
    };
  }
}
