// `Deno.Command` for a simulated process. The program's own background processes and its built-in agent are simulated
// as well, and any other program is real.
import { join, resolve } from "node:path";
import { pathExists } from "../../../lib/os/files.ts";
import { which } from "../../../lib/os/which.ts";
import { inOwnSession } from "../../../lib/startup/mod.ts";
import { SimulatedProcess } from "./process.ts";
import { isSimulated, starters } from "./process_table.ts";
import { runProgram } from "./program.ts";

const SERVICE_ROLES = ["__daemon", "__land", "__run", "__keep", "__probe"];

/** Does what the shell script of `guardianCommand` does. Unlike a real guardian, it adopts no orphans. */
async function guard(guardian: SimulatedProcess) {
  const run = (role) => {
    const { args: [id], ...options } = guardian.options;
    const shared = { parent: guardian.pid, group: guardian.pid, stdout: guardian.outputs.stdout };
    return new SimulatedProcess({ ...options, ...shared, args: [role, id] }, runProgram).status;
  };
  if (!(await run("__host")).success && guardian.isRunning) await run("__sweep");
}

/** A real host could not tell a simulated daemon from a person, so a home that has had a real daemon keeps to those. */
function hasHadRealDaemon(log: string) {
  return Deno.readTextFileSync(log).matchAll(/\(pid (\d+)\) listens/g).some(([, pid]) => !isSimulated(Number(pid)));
}

/** Recognises the command lines of `spawnService` and of the built-in agent. Returns null for any other. */
function ownProcessIn(program: string, args: string[], programDir: string) {
  if (program === join(programDir, "deno")) {
    const words = args.slice(args.indexOf(join(programDir, "main.ts")) + 1);
    return words[0] === "agent" ? { main: runProgram, args: words } : null;
  }
  const [, , log, ...words] = args;
  const guardianScript = words.findIndex((word) => word.includes(" sh __host "));
  if (program !== "/bin/sh" || !(guardianScript >= 0 || SERVICE_ROLES.includes(words[0]))) return null;
  Deno.writeTextFileSync(log, "", { append: true, mode: 0o600 });
  if (words[0] === "__daemon" && hasHadRealDaemon(log)) return null;
  return guardianScript < 0
    ? { main: runProgram, args: words, log }
    : { main: guard, args: [words[guardianScript + 1]], log };
}

function simulate(parent: SimulatedProcess, { main, args, log }, { env, cwd, signal }) {
  const stdin = new TransformStream({}, {}, { highWaterMark: Infinity });
  const options = { programDir: parent.options.programDir, simulatesServices: true, stdin: stdin.readable };
  const process = new SimulatedProcess({ ...options, args, env, cwd, log, parent: parent.pid }, main);
  signal?.addEventListener("abort", () => process.kill());
  return { ...process.asChild(), stdin: stdin.writable };
}

/** For a detached program Deno would fork the test's large process. `setsid` spares that, but would hide an error. */
function spawnReal(program: string, options) {
  const path = options.detached && pathExists(options.cwd) && which(program, options.env, options.cwd);
  if (!path) return new Deno.Command(program, options).spawn();
  const { command: [first, ...args], detached } = inOwnSession([program, ...options.args], pathExists);
  return new Deno.Command(first, { ...options, args, detached }).spawn();
}

export function commandClassFor(process: SimulatedProcess) {
  const { cwd, env, programDir, simulatesServices } = process.options;
  return class {
    #program: string;
    #options;

    constructor(program: string, options = {}) {
      this.#program = program;
      this.#options = {
        ...options,
        cwd: resolve(cwd, options.cwd ?? "."),
        clearEnv: true,
        env: { ...options.clearEnv ? {} : env, ...options.env },
      };
    }

    spawn() {
      process.assertRunning();
      const { args = [], stdin = "inherit", stdout = "inherit", stderr = "inherit" } = this.#options;
      const own = simulatesServices && ownProcessIn(this.#program, args, programDir);
      if (own) return simulate(process, own, this.#options);
      if ([stdin, stdout, stderr].includes("inherit")) {
        throw new Error(`${this.#program} cannot inherit the streams of a simulated process`);
      }
      const child = spawnReal(this.#program, this.#options);
      starters.set(child.pid, process.pid);
      return child;
    }

    async output() {
      this.#options = { stdin: "null", stdout: "piped", stderr: "piped", ...this.#options };
      return await this.spawn().output();
    }

    outputSync() {
      process.assertRunning();
      return new Deno.Command(this.#program, this.#options).outputSync();
    }
  };
}
