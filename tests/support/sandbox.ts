// A user's machine in miniature: a fresh home and project, in which the packed program runs with a bare environment.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "../../lib/client/client.ts";
import { connectIfRunning } from "../../lib/client/connect.ts";
import { LocalTransport } from "../../lib/client/local.ts";
import { typesMatching } from "../../lib/core/session/events.ts";
import { dial } from "../../lib/rpc/wire.ts";
import { Home } from "../../lib/store/home.ts";
import { linesOf } from "./lines.ts";
import { IS_LINUX } from "./platform.ts";
import { processTable } from "./processes.ts";
import { PACKED, ROOT, sharedCache } from "./shared_cache.ts";
import { realnessNow } from "./simulation/mod.ts";
import { simulateCommand } from "./simulation/program.ts";

export { ROOT };
export const BINARY = Deno.env.get("CODEMONKEY_TESTED") ?? PACKED;
/** CI names a folder here that has only what a fresh machine has. */
export const SYSTEM_PATH = Deno.env.get("CODEMONKEY_TEST_PATH") ?? "/usr/bin:/bin";
/** Far longer than anything takes. It turns a hang into a failure that names the command. */
const HANG_MS = 150_000;

export interface RunOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  stdin?: string | Uint8Array;
}

export class Sandbox {
  readonly root = Deno.realPathSync(
    Deno.makeTempDirSync({ dir: Deno.env.get("CODEMONKEY_TEST_ROOT") ?? "/tmp", prefix: "cm-" }),
  );
  readonly userHome = join(this.root, "home");
  readonly project = join(this.root, "project");
  env: Record<string, string>;
  #real = realnessNow();
  #cleanUps = [];

  constructor({ config = undefined, env = {} } = {}) {
    Deno.mkdirSync(this.userHome);
    Deno.mkdirSync(this.project);
    this.env = {
      HOME: this.userHome,
      XDG_CACHE_HOME: sharedCache(),
      PATH: SYSTEM_PATH,
      SHELL: "/bin/sh",
      USER: "tester",
      LANG: IS_LINUX ? "C.UTF-8" : "en_US.UTF-8",
      ...env,
    };
    if (config) this.configure(config);
  }

  get home() {
    return this.env.CODEMONKEY_HOME ?? join(this.userHome, ".codemonkey");
  }

  get daemonPid() {
    return Number(Deno.readTextFileSync(join(this.home, "daemon.pid")));
  }

  configure(config) {
    this.write(join(this.home, "config.json"), typeof config === "string" ? config : JSON.stringify(config));
  }

  /** A path in the project, unless it is absolute. */
  path(path: string) {
    return path.startsWith("/") ? path : join(this.project, path);
  }

  write(path: string, text: string, mode = 0o644) {
    Deno.mkdirSync(dirname(this.path(path)), { recursive: true });
    Deno.writeTextFileSync(this.path(path), text, { mode });
    return this.path(path);
  }

  read(path: string) {
    return Deno.readTextFileSync(this.path(path));
  }

  exists(path: string) {
    try {
      return Boolean(Deno.lstatSync(this.path(path)));
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return false;
      throw error;
    }
  }

  sessionFile(id: string, name: string) {
    return join(this.home, "sessions", id, name);
  }

  #envWith(changes = {}) {
    return Object.fromEntries(Object.entries({ ...this.env, ...changes }).filter(([, value]) => value !== undefined));
  }

  /** Starts any program as this user. */
  spawn([program, ...args]: string[], { env = {}, cwd = this.project, stdin }: RunOptions = {}) {
    const child = new Deno.Command(program, {
      args,
      cwd,
      clearEnv: true,
      env: this.#envWith(env),
      stdin: stdin === undefined ? "null" : "piped",
      stdout: "piped",
      stderr: "piped",
      signal: AbortSignal.timeout(HANG_MS),
    }).spawn();
    // A command that refuses its input stops reading it.
    if (stdin !== undefined) new Blob([stdin]).stream().pipeTo(child.stdin).catch(() => "refused");
    return child;
  }

  exec(command: string[], options?: RunOptions) {
    return outputOf(this.spawn(command, options));
  }

  /** Starts codemonkey, as a simulated process where it can be one. */
  #start(args: string[], options: RunOptions = {}) {
    // `run` hands its own streams to another program, and the internal roles act on their own process.
    if (this.#real === "all" || /^(run$|__)/.test(args[0])) return this.spawn([BINARY, ...args], options);
    const child = simulateCommand({
      args,
      env: this.#envWith(options.env),
      cwd: options.cwd ?? this.project,
      stdin: new Blob([options.stdin ?? ""]).stream(),
      simulatesServices: this.#real === "none",
    });
    const hang = setTimeout(child.kill, HANG_MS);
    child.status.then(() => clearTimeout(hang));
    return child;
  }

  /** Runs codemonkey. A last argument that is an object holds the options. */
  run(...args) {
    const options = typeof args.at(-1) === "object" ? args.pop() : {};
    return outputOf(this.#start(args.map(String), options));
  }

  async ok(...args) {
    const { code, stdout, stderr } = await this.run(...args);
    assert.equal(code, 0, `codemonkey ${args.join(" ")} exited with ${code}: ${stderr}${stdout}`);
    return stdout;
  }

  async json(command, ...args) {
    return JSON.parse(await this.ok(command, "--json", ...args));
  }

  /** Checks for the exit code, one line on stderr that matches, and nothing else. */
  async fails(code: number, pattern: RegExp, ...args) {
    const result = await this.run(...args);
    assert.match(result.stderr, /^codemonkey: [^\n]+\n$/);
    assert.match(result.stderr, pattern);
    assert.deepEqual({ code: result.code, stdout: result.stdout }, { code, stdout: "" });
  }

  /** Starts a shell line in a session. */
  shell(line: string, options: RunOptions = {}) {
    return this.json("start", "shell", "--", line, options);
  }

  /** Returns what `logs --json` prints with these flags. */
  async logs(id: string, ...flags) {
    return jsonLines(await this.ok("logs", id, "--json", ...flags));
  }

  /** Connects to the daemon from this process, so that looking at a session does not cost a process each time. */
  async #connect() {
    const home = await Home.open(this.home);
    const connect = async () => {
      while (true) {
        const daemon = await connectIfRunning(home);
        if (daemon) return daemon;
        // Any command starts a daemon.
        await this.ok("list", { cwd: this.root });
      }
    };
    const client = new Client(new LocalTransport(home, connect));
    return Object.assign(client, { [Symbol.dispose]: () => client.close() });
  }

  /** Yields a session's events, or those of one type or family. With `follow`, it goes on until the session ends. */
  async *#eventsOf(id: string, type: string | undefined, follow: boolean) {
    const types = type?.split(",").flatMap(typesMatching);
    assert.notDeepEqual(types, [], `no event has the type ${type}`);
    using client = await this.#connect();
    for await (const batch of client.events(id, { types, follow, signal: AbortSignal.timeout(HANG_MS) })) yield* batch;
  }

  events(id: string, type?: string) {
    return Array.fromAsync(this.#eventsOf(id, type, false));
  }

  /** Waits for the session's nth event of this type. */
  async event(id: string, type: string, count = 1) {
    for await (const event of this.#eventsOf(id, type, true)) if (!--count) return event;
    assert.fail(`the session ended without ${type}`);
  }

  /** Waits until the session has this many requests pending, and returns them. */
  async requests(id: string, count = 1) {
    using client = await this.#connect();
    for await (const _ of this.#eventsOf(id, "permission.asked", true)) {
      const pending = await client.call("perms", { session: id });
      if (pending.length >= count) return pending;
    }
    assert.fail("the session ended");
  }

  /** Runs codemonkey, and reads its output line by line as it comes. */
  follow(...args: string[]) {
    const child = this.#start(args.map(String));
    const lines = linesOf(child.stdout);
    const stderr = new Response(child.stderr).text();
    let ended = false;
    child.status.then(() => ended = true);
    return {
      child,
      stderr,
      next: async () => (await lines.next()).value,
      rest: () => Array.fromAsync(lines),
      async [Symbol.asyncDispose]() {
        if (!ended) child.kill("SIGKILL");
        await Promise.all([child.status, stderr, Array.fromAsync(lines)]);
      },
    };
  }

  async git(...args: string[]) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    const { code, stdout, stderr } = await this.exec(["git", ...identity, ...args]);
    assert.equal(code, 0, stderr);
    return stdout.trimEnd();
  }

  /** Makes the project a repository with one commit. */
  async initRepository() {
    this.write("README.md", "demo\n");
    await this.git("init", "-q", "-b", "main");
    await this.git("add", ".");
    await this.git("commit", "-qm", "Start");
  }

  defer(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  /** Prints the logs and the processes, which are gone by the time that a hang has failed the test. */
  #reportHang() {
    for (const log of globSync([`${this.home}/daemon.log`, `${this.home}/sessions/*/host.log`])) {
      console.error(`== ${log}\n${this.read(log).slice(-4000)}`);
    }
    console.error(processTable().map((info) => Object.values(info).join(" ").slice(0, 300)).join("\n"));
  }

  /** Calls a daemon that answers directly, which spares a process. The command handles a dead or stopped one. */
  async #stopEverything() {
    using _report = setTimeout(() => this.#reportHang(), HANG_MS / 2);
    try {
      using daemon = await dial(join(this.home, "daemon.sock"), AbortSignal.timeout(1000));
      await daemon.call("shutdown", { endSessions: true }, AbortSignal.timeout(HANG_MS));
      await daemon.closed;
    } catch {
      if (this.exists(this.home)) await this.run("stop-daemon", { cwd: this.root });
    }
  }

  async [Symbol.asyncDispose]() {
    await this.#stopEverything();
    for (const cleanUp of this.#cleanUps.reverse()) await cleanUp();
    Deno.removeSync(this.root, { recursive: true });
  }
}

async function outputOf(child) {
  const texts = [child.stdout, child.stderr].map((stream) => new Response(stream).text());
  const [{ code }, stdout, stderr] = await Promise.all([child.status, ...texts]);
  return { code, stdout, stderr };
}

export function jsonLines(text: string) {
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}
