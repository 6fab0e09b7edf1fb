// What a simulated process sees in place of `Deno`, the timers, the console and the like.
import { createRequire } from "node:module";
import path from "node:path";
import nodeProcess from "node:process";
import { commandClassFor } from "./commands.ts";
import type { SimulatedProcess } from "./process.ts";
import { kill, procEntries, readText, starters } from "./process_table.ts";
import { socketFunctions } from "./sockets.ts";

const TAKES_ONE_PATH =
  /^(chmod|chown|create|lstat|mkdir|open|read(Dir|File|Link|TextFile)|realPath|remove|stat|utime|write(Text)?File)(Sync)?$/;
const TAKES_TWO_PATHS = /^(copyFile|link|rename)(Sync)?$/;
/** For each function that takes a path, how many of its first arguments are paths to resolve. */
const FILE_FUNCTIONS = [
  ...Object.keys(Deno).filter((name) => TAKES_ONE_PATH.test(name)).map((name) => [name, 1]),
  ...Object.keys(Deno).filter((name) => TAKES_TWO_PATHS.test(name)).map((name) => [name, 2]),
  ["symlinkSync", 0],
];

/** Opening a library takes a while, and its functions hold nothing that belongs to one process. */
const libraries = new Map();

function fileFunctions(process: SimulatedProcess) {
  const { cwd, stdin } = process.options;
  const absolute = (given) => typeof given === "string" && /^[^/]/.test(given) ? `${cwd}/${given}` : given;
  const files = Object.fromEntries(FILE_FUNCTIONS.map(([name, paths]) => [name, (...args) => {
    process.assertRunning();
    return Deno[name](...args.map((arg, index) => index < paths ? absolute(arg) : arg));
  }]));
  return {
    ...files,
    open: async (...args) => process.own(await files.open(...args)),
    openSync: (...args) => process.own(files.openSync(...args)),
    createSync: (...args) => process.own(files.createSync(...args)),
    watchFs: (...args) => process.own(Deno.watchFs(...args)),
    readDirSync: (dir) => dir === "/proc" ? procEntries() : files.readDirSync(dir),
    readTextFileSync: (file) => (process.assertRunning(), readText(absolute(file))),
    readTextFile: (file) => file === "/dev/stdin" ? new Response(stdin).text() : Promise.try(readText, absolute(file)),
    // Stdout and stderr are two pipes.
    statSync: (file) => /^\/dev\/fd\/[12]$/.test(file) ? { isFifo: true, ino: file } : files.statSync(file),
  };
}

function signalFunctions(process: SimulatedProcess) {
  const { signalListeners } = process;
  return {
    addSignalListener: (signal, listener) =>
      signalListeners.set(signal, new Set(signalListeners.get(signal)).add(listener)),
    removeSignalListener: (signal, listener) => signalListeners.get(signal)?.delete(listener),
    kill: (pid, signal) => (process.assertRunning(), kill(pid, signal)),
  };
}

function denoFor(process: SimulatedProcess) {
  const { args, cwd, env, stdin } = process.options;
  const output = (name) => ({
    isTerminal: () => false,
    writeSync: (bytes) => process.write(name, bytes),
    write: (bytes) => Promise.try(() => process.write(name, bytes)),
    get writable() {
      return new WritableStream({ write: (bytes) => void process.write(name, bytes) });
    },
  });
  const own = {
    ...fileFunctions(process),
    ...signalFunctions(process),
    ...socketFunctions(process),
    Command: commandClassFor(process),
    args,
    pid: process.pid,
    get ppid() {
      return process.ppid;
    },
    cwd: () => cwd,
    env: { get: (name) => env[name], has: (name) => name in env, toObject: () => ({ ...env }) },
    stdin: { isTerminal: () => false, readable: stdin },
    stdout: output("stdout"),
    stderr: output("stderr"),
    exit(code = 0) {
      process.exit(code);
      process.assertRunning();
    },
    umask(mask = Deno.umask()) {
      if (mask !== Deno.umask()) throw new Error("A simulated process cannot have a umask of its own");
      return mask;
    },
    dlopen(library, symbols) {
      // These two would act on the test's own process. A simulated process adopts no orphans.
      if ("execv" in symbols) throw new Error("A simulated process cannot be replaced by a program");
      if ("prctl" in symbols) return { symbols: {} };
      const key = `${library} ${Object.keys(symbols)}`;
      return libraries.get(key) ?? libraries.set(key, Deno.dlopen(library, symbols)).get(key);
    },
    serve: (options, handler) =>
      Deno.serve({ ...options, signal: AbortSignal.any([process.signal, options.signal ?? process.signal]) }, handler),
  };
  return Object.setPrototypeOf(own, Deno);
}

function timersFor(process: SimulatedProcess) {
  const timeout = (action, ms, ...args) => process.own(setTimeout(action, ms, ...args));
  class OwnAbortSignal extends AbortSignal {
    static [Symbol.hasInstance] = (value) => value instanceof AbortSignal;
    static timeout(ms) {
      const controller = new AbortController();
      timeout(() => controller.abort(new DOMException("The operation timed out.", "TimeoutError")), ms).unref();
      return controller.signal;
    }
  }
  return {
    setTimeout: timeout,
    setInterval: (...args) => process.own(setInterval(...args)),
    AbortSignal: OwnAbortSignal,
  };
}

export function globalsFor(process: SimulatedProcess) {
  const print = (name) => (...values) => process.print(name, ...values);
  const { cwd, env } = process.options;
  const deno = denoFor(process);
  const globals = {
    Deno: deno,
    ...timersFor(process),
    console: { log: print("stdout"), info: print("stdout"), warn: print("stderr"), error: print("stderr") },
    fetch(input, init = {}) {
      process.assertRunning();
      const signal = AbortSignal.any([process.signal, init.signal ?? input.signal ?? process.signal]);
      return fetch(input, { ...init, signal });
    },
    // An open port would keep all of the process's modules in memory.
    MessageChannel: class extends MessageChannel {
      constructor() {
        super();
        for (const port of [this.port1, this.port2]) process.own(port);
      }
    },
    addEventListener: (...args) => process.events.addEventListener(...args),
    process: Object.create(nodeProcess, { env: { value: env }, cwd: { value: () => cwd }, exit: { value: deno.exit } }),
  };
  const ownGlobal = new Proxy({ ...globals }, {
    get: (own, name) => name in own ? own[name] : globalThis[name],
    has: (own, name) => name in own || name in globalThis,
  });
  return { ...globals, globalThis: ownGlobal };
}

/** The modules of Node that depend on the process that calls them. */
export function builtInsFor(process: SimulatedProcess) {
  const resolve = (...parts) => path.resolve(process.options.cwd, ...parts);
  // The program requires only node-pty's native module.
  const requirePty = (from, name) => {
    const native = createRequire(from)(name);
    const fork = (...args) => {
      const child = native.fork(...args);
      starters.set(child.pid, process.pid);
      return child;
    };
    return { ...native, fork };
  };
  return {
    "node:path": { ...path, resolve, relative: (from, to) => path.relative(resolve(from), resolve(to)) },
    "node:module": { createRequire: (from) => (name) => requirePty(from, name) },
  };
}
