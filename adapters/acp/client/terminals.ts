// ACP's client-side terminal methods, with which an agent asks us to run commands. The commands get no real terminal.
import { type CreateTerminalRequest, RequestError, type TerminalOutputResponse } from "@agentclientprotocol/sdk";
import { settlesWithin } from "../../../lib/core/async.ts";
import { MAX_TOOL_OUTPUT } from "../../../lib/core/limits.ts";
import { BLANK_ACTION, type Exit } from "../../../lib/core/session/session.ts";
import { shellQuote } from "../../../lib/core/text/escape.ts";
import { shellFor } from "../../../lib/executor/mod.ts";
import { signalProcess } from "../../../lib/os/process/processes.ts";
import type { ProgramContext } from "../../contract.ts";
import { LAST_OUTPUT_MS } from "../../program.ts";
import { type ApprovalGate, requireAbsolute } from "./files.ts";
import { OutputTail } from "./output_tail.ts";

const MAX_OUTPUT_BYTES = 1024 * 1024;
const MAX_TERMINALS = 64;
const KILL_GRACE_MS = 2000;
/** Agents set these variables for every command, and they do not change what the command does. */
const HARMLESS_VARIABLE = /^((GIT_)?PAGER=(cat)?|(NO_COLOR|FORCE_COLOR|CI|TERM)=[\w-]*)$/;
const SHELL = /^((\/usr)?\/bin\/)?(ba|z)?sh$/;

interface Command {
  pid: number;
  tail: OutputTail;
  exited: Promise<Exit>;
  exit?: Exit;
  /**
   * Whether any process of the command may still be running. Once this is false, the pid may belong to another program.
   */
  alive: boolean;
}

/**
 * Returns the shell line that is judged and run. When there are no `args`, agents pass a whole shell line as `command`.
 */
function shellLineOf({ command, args = [], env = [] }: CreateTerminalRequest): string {
  const exports = env.filter(({ name, value }) => !HARMLESS_VARIABLE.test(`${name}=${value}`)).map(
    ({ name, value }) => {
      if (/^[A-Za-z_]\w*$/.test(name)) return `export ${name}=${shellQuote(value)}; `;
      throw RequestError.invalidParams({ name }, "not the name of a variable");
    },
  );
  return exports.join("") + (args.length ? [command, ...args].map(shellQuote).join(" ") : command);
}

/** Returns the script if the request only passes a script to a shell, and otherwise an empty list. */
function scriptIn(request: CreateTerminalRequest): string[] {
  const { command, args = [] } = request;
  const wraps = SHELL.test(command) && args.length === 2 && /^-l?c$/.test(args[0]!);
  return wraps && shellLineOf(request) === shellLineOf({ ...request, env: [] }) ? [args[1]!] : [];
}

export class Terminals {
  #context: ProgramContext;
  #gate: ApprovalGate;
  #count = 0;
  #commands = new Map<string, Command>();
  #currentTurnIds = new Set<string>();
  #releasedOutput = new Map<string, string>();

  constructor(context: ProgramContext, gate: ApprovalGate) {
    this.#context = context;
    this.#gate = gate;
  }

  async create(request: CreateTerminalRequest, signal: AbortSignal): Promise<string> {
    const line = shellLineOf(request);
    const cwd = requireAbsolute(request.cwd ?? this.#context.dir);
    if (!this.#gate.priorApprovals.takeRun([line, ...scriptIn(request)], cwd)) {
      const action = { ...BLANK_ACTION, kind: "command", tool: "terminal/create", command: line, cwd } as const;
      await this.#gate.pending.requireApproval(action, signal);
    }
    this.#evictIfFull();
    const id = `term_${++this.#count}`;
    this.#commands.set(id, this.#start(line, cwd, request));
    this.#currentTurnIds.add(id);
    return id;
  }

  output(id: string): TerminalOutputResponse {
    const { tail, exit } = this.#find(id);
    return { ...tail.read(), exitStatus: exit };
  }

  /**
   * Returns the output for a tool call that shows a terminal. It works even if the agent has released that terminal.
   */
  peekOutput(id: string): string {
    return this.#commands.get(id)?.tail.read().output ?? this.#releasedOutput.get(id) ?? "";
  }

  exited(id: string): Promise<Exit> {
    return this.#find(id).exited;
  }

  async kill(id: string): Promise<void> {
    const command = this.#find(id);
    if (command.alive) signalProcess(-command.pid, "SIGTERM");
    await settlesWithin(command.exited, KILL_GRACE_MS);
    if (command.alive) signalProcess(-command.pid, "SIGKILL");
  }

  async release(id: string): Promise<void> {
    await this.kill(id);
    this.#releasedOutput.set(id, this.peekOutput(id).slice(-MAX_TOOL_OUTPUT).toWellFormed());
    this.#commands.delete(id);
  }

  beginTurn(): void {
    this.#currentTurnIds.clear();
    this.#releasedOutput.clear();
  }

  /** Kills the commands of the current turn. A command from an earlier turn, such as a server, keeps running. */
  async interrupt(): Promise<void> {
    await Promise.all([...this.#currentTurnIds].filter((id) => this.#commands.has(id)).map((id) => this.kill(id)));
  }

  #find(id: string): Command {
    const command = this.#commands.get(id);
    if (!command) throw RequestError.resourceNotFound(id);
    return command;
  }

  /**
   * At the limit, forgets the oldest command that has exited, because not every agent releases its finished terminals.
   */
  #evictIfFull(): void {
    if (this.#commands.size < MAX_TERMINALS) return;
    const [oldest] = this.#commands.entries().find(([, { exit }]) => exit) ?? [];
    if (!oldest) throw new RequestError(-32603, `${MAX_TERMINALS} commands are running already. Release one first.`);
    this.#commands.delete(oldest);
  }

  #start(line: string, cwd: string, { env = [], outputByteLimit }: CreateTerminalRequest): Command {
    const context = this.#context;
    context.signal.throwIfAborted();
    const harmless = env.filter(({ name, value }) => HARMLESS_VARIABLE.test(`${name}=${value}`));
    // Sending stderr into stdout's pipe keeps output and errors in order.
    const child = context.executor.spawn([shellFor(context.env), "-c", `exec 2>&1\n${line}`], {
      cwd,
      env: { ...context.env, PWD: cwd, ...Object.fromEntries(harmless.map(({ name, value }) => [name, value])) },
      stderr: "null",
    });
    const tail = new OutputTail(Math.min(outputByteLimit ?? MAX_OUTPUT_BYTES, MAX_OUTPUT_BYTES));
    const drained = child.stdout.pipeTo(new WritableStream({ write: (chunk) => tail.push(chunk) }));
    const exited = child.exited.then(async (exit) => {
      await settlesWithin(drained, LAST_OUTPUT_MS);
      return command.exit = exit;
    });
    const command: Command = { pid: child.pid, tail, exited, alive: true };
    Promise.allSettled([child.exited, drained]).then(() => command.alive = false);
    return command;
  }
}
