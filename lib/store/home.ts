// lib/store reads and writes the files in CodeMonkey's home folder: each session's event log, checkpoint and recording,
// the audit log, the grants, the queue of runs, and the locks. `derived/` has the files that save reading a whole log.
// This file finds the home folder and defines the paths inside it.
import { isSessionId } from "../core/ids.ts";
import { failure } from "../i18n/failure.ts";
import { ifPresent, makePrivateDir, namesIn } from "../os/files.ts";

/** macOS allows 104 bytes for a socket's path, including the terminating NUL. Linux allows 108. */
const MAX_SOCKET_PATH = 103;
const STICKY = 0o1000;

export interface SessionPaths {
  dir: string;
  meta: string;
  events: string;
  cast: string;
  screen: string;
  log: string;
  attachments: string;
  jobs: string;
  worktree: string;
  /** The folder to which the worktree's git-ignored files are moved when the worktree is removed. */
  ignored: string;
  snapshots: string;
  /** The output of the last check. */
  checkLog: string;
  /** What the last merge, undo, sync or the like did, until and after the daemon has recorded it. */
  receipt: string;
  calls: string;
  /** This file exists from the host's start until the host's end has been noticed. The host holds a lock on it. */
  lock: string;
  /** The process that owns a run holds a lock on this file. */
  owner: string;
  socket: string;
  /** The folder for the adapter's files, which last only as long as the host. */
  scratch: string;
}

/** CodeMonkey's home folder, where all its state is kept. */
export class Home {
  readonly config: string;
  readonly trust: string;
  readonly terminalColours: string;
  readonly grants: string;
  readonly audit: string;
  readonly consoleLock: string;
  readonly sessions: string;
  readonly run: string;
  readonly queue: string;
  readonly schedules: string;
  readonly httpToken: string;
  /** What is stored about other machines, and the repositories that hold the code which other machines have sent. */
  readonly machines: string;
  readonly repos: string;
  /** `pidLink` is a symbolic link whose target is the pid. Unlike the `pid` file, it can be made on a full disk. */
  readonly daemon: { pid: string; pidLink: string; lock: string; log: string; socket: string; stopped: string };
  /** The paths of the env holder, the process that keeps the environments of waiting runs. */
  readonly envHolder: { lock: string; socket: string };
  /** The folder for the sockets if the home's path is too long for them. */
  #shortDir: string | null = null;
  #socketPrefix: string;

  private constructor(readonly dir: string) {
    this.config = `${dir}/config.json`;
    this.trust = `${dir}/trust.json`;
    this.terminalColours = `${dir}/colours.json`;
    this.grants = `${dir}/grants.json`;
    this.audit = `${dir}/audit.jsonl`;
    this.consoleLock = `${dir}/console.lock`;
    this.sessions = `${dir}/sessions`;
    this.run = `${dir}/run`;
    this.queue = `${dir}/queue`;
    this.schedules = `${dir}/schedules`;
    this.httpToken = `${dir}/http.token`;
    this.machines = `${dir}/machines`;
    this.repos = `${dir}/repos`;
    this.#socketPrefix = `${this.run}/`;
    let socket = `${dir}/daemon.sock`;
    if (new TextEncoder().encode(`${this.run}/cm_000000000000.sock`).length > MAX_SOCKET_PATH) {
      // $TMPDIR is not used, because every caller has to compute the same path. The inode distinguishes different
      // homes.
      const { dev, ino } = Deno.statSync(dir);
      this.#shortDir = `/tmp/codemonkey-${Deno.uid()}`;
      this.#socketPrefix = `${this.#shortDir}/${dev}-${ino}-`;
      socket = `${this.#socketPrefix}daemon.sock`;
    }
    this.daemon = {
      pid: `${dir}/daemon.pid`,
      pidLink: `${dir}/daemon.link`,
      lock: `${dir}/daemon.lock`,
      log: `${dir}/daemon.log`,
      socket,
      stopped: `${dir}/daemon.stopped`,
    };
    this.envHolder = { lock: `${this.run}/keeper.lock`, socket: `${this.#socketPrefix}keeper.sock` };
  }

  /** Finds the home folder, and creates it on first use. */
  static async open(given?: string): Promise<Home> {
    const dir = given || Deno.env.get("CODEMONKEY_HOME") ||
      `${Deno.env.get("HOME") || (await import("node:os")).userInfo().homedir}/.codemonkey`;
    const home = new Home(ensureOwnedDir(dir, Deno.statSync));
    // In a shared folder such as /tmp, another user could have put their own link or socket at this path.
    if (home.#shortDir) ensureOwnedDir(home.#shortDir, Deno.lstatSync);
    return home;
  }

  /** Returns the ids of the sessions that have a host, or had one whose end nobody has noticed yet. */
  hostedIds(): string[] {
    return namesIn(this.run).flatMap((name) => /^(.*)\.lock$/.exec(name)?.[1] ?? []).filter(isSessionId);
  }

  session(id: string): SessionPaths {
    const dir = `${this.sessions}/${id}`;
    return {
      dir,
      meta: `${dir}/meta.json`,
      events: `${dir}/events.jsonl`,
      cast: `${dir}/stream.cast`,
      screen: `${dir}/screen.txt`,
      log: `${dir}/host.log`,
      attachments: `${dir}/attachments`,
      jobs: `${dir}/jobs`,
      worktree: `${dir}/worktree`,
      ignored: `${dir}/ignored`,
      snapshots: `${dir}/snapshots`,
      checkLog: `${dir}/check.log`,
      receipt: `${dir}/receipt.json`,
      calls: `${dir}/calls.jsonl`,
      lock: `${this.run}/${id}.lock`,
      owner: `${this.run}/${id}.owner`,
      socket: `${this.#socketPrefix}${id}.sock`,
      scratch: `${this.run}/${id}`,
    };
  }
}

/** Makes sure that `dir` is a folder that this user owns and no other user can access. Returns its real path. */
function ensureOwnedDir(dir: string, stat: (path: string) => Deno.FileInfo): string {
  let info: Deno.FileInfo;
  try {
    if (!ifPresent(() => stat(dir))) makePrivateDir(dir);
    info = stat(dir);
  } catch (error) {
    throw failure("config", "homeUnusable", dir, (error as Error).message);
  }
  if (!info.isDirectory || info.uid !== Deno.uid() || info.mode! & STICKY) throw failure("config", "homeNotOurs", dir);
  if (info.mode! & 0o077) Deno.chmodSync(dir, info.mode! & 0o700);
  return Deno.realPathSync(dir);
}
