// One simulated process, from its start to its exit.
import { AsyncLocalStorage } from "node:async_hooks";
import { format } from "node:util";
import { newPid, pidOrInit, running } from "./process_table.ts";

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGKILL: 9, SIGTERM: 15 };

/** The process whose code is running, which lets an error that nothing catches be traced to it. */
const current = new AsyncLocalStorage();

for (const type of ["error", "unhandledrejection"]) {
  addEventListener(type, (event) => {
    if (!current.getStore()) return;
    event.preventDefault();
    current.getStore().onUncaught(type, event.error ?? event.reason);
  });
}

/** A pipe that never fills up. */
class Output {
  #controller;
  #isOpen = true;
  readable = new ReadableStream({
    start: (controller) => void (this.#controller = controller),
    cancel: () => void (this.#isOpen = false),
  });

  write(bytes: Uint8Array) {
    if (!this.#isOpen) throw new Deno.errors.BrokenPipe("nobody reads this");
    this.#controller.enqueue(bytes.slice());
  }

  close() {
    if (this.#isOpen) this.#controller.close();
    this.#isOpen = false;
  }
}

export interface ProcessOptions {
  /** The folder of the unpacked program. */
  programDir: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
  stdin: ReadableStream<Uint8Array>;
  /** A file to which stderr is appended. */
  log?: string;
  /** The pid of its simulated parent. By default, the test is the parent. */
  parent?: number;
  /** By default, the process leads a group of its own. */
  group?: number;
  /** Its parent's stdout, if it shares that. */
  stdout?: Output;
  /** Whether the daemon, hosts and other background processes that this one starts are simulated too. */
  simulatesServices: boolean;
}

export class SimulatedProcess {
  readonly pid = newPid();
  readonly group: number;
  readonly signalListeners = new Map();
  events = new EventTarget();
  readonly outputs: Record<"stdout" | "stderr", Output>;
  isRunning = true;
  #exit = Promise.withResolvers();
  readonly status = this.#exit.promise;
  #ended = new AbortController();
  /** Aborts when the process ends. */
  readonly signal = this.#ended.signal;
  #resources = new Set();

  constructor(readonly options: ProcessOptions, main: (process: SimulatedProcess) => Promise<unknown>) {
    this.group = options.group ?? this.pid;
    this.outputs = { stdout: options.stdout ?? new Output(), stderr: new Output() };
    running.set(this.pid, this);
    this.later(() => main(this).then(() => this.exit(0), (error) => this.#crash(error)));
  }

  /** Returns what its parent gets from starting it. */
  asChild() {
    const { pid, status, outputs: { stdout, stderr } } = this;
    return { pid, status, stdout: stdout.readable, stderr: stderr.readable, kill: this.kill.bind(this), unref() {} };
  }

  get ppid() {
    return this.options.parent ? pidOrInit(this.options.parent) : Deno.pid;
  }

  /** Code cannot be stopped from outside, so an ended process is cut off from everything instead. */
  assertRunning() {
    if (!this.isRunning) throw new Error(`The simulated process ${this.pid} has ended`);
  }

  /** Has a file, a socket or the like closed when this process ends, as the kernel would. */
  own(resource) {
    this.#resources.add(resource);
    if (!this.isRunning) this.#closeResources();
    return resource;
  }

  write(name: "stdout" | "stderr", bytes: Uint8Array) {
    this.assertRunning();
    const { log } = this.options;
    if (name === "stderr" && log) Deno.writeFileSync(log, bytes, { append: true, mode: 0o600 });
    else this.outputs[name].write(bytes);
    return bytes.length;
  }

  print(name: "stdout" | "stderr", ...values) {
    this.write(name, new TextEncoder().encode(`${format(...values)}\n`));
  }

  /** Calls a function as this process's own code, on a later turn of the event loop. */
  later(action: () => void) {
    current.run(this, () => setImmediate(() => this.isRunning && action()));
  }

  kill(signal = "SIGTERM") {
    if (signal === "SIGCONT") return;
    if (!SIGNAL_NUMBERS[signal]) throw new Error(`A simulated process cannot be sent ${signal}`);
    const listeners = this.signalListeners.get(signal);
    if (!listeners?.size) return this.exit(128 + SIGNAL_NUMBERS[signal], signal);
    for (const listener of listeners) this.later(listener);
  }

  exit(code: number, signal = null) {
    if (!this.isRunning) return;
    this.isRunning = false;
    running.delete(this.pid);
    current.run(this, () => this.#ended.abort());
    this.#closeResources();
    this.signalListeners.clear();
    this.events = null;
    if (!this.options.stdout) this.outputs.stdout.close();
    this.outputs.stderr.close();
    this.#exit.resolve({ success: code === 0, code, signal });
  }

  onUncaught(type: string, error: unknown) {
    if (!this.isRunning) return;
    const event = Object.assign(new Event(type, { cancelable: true }), { error, reason: error });
    if (this.events.dispatchEvent(event)) this.#crash(error);
  }

  #crash(error: unknown) {
    if (this.isRunning) this.print("stderr", "error: Uncaught", error);
    this.exit(1);
  }

  #closeResources() {
    for (const resource of this.#resources) {
      try {
        resource.close();
      } catch (error) {
        // The program has closed it already.
        if (!(error instanceof Deno.errors.BadResource)) throw error;
      }
    }
    this.#resources.clear();
  }
}
