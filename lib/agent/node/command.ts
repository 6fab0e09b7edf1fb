// `Deno.Command`, for Node.
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import { Socket } from "node:net";
import { constants, tmpdir } from "node:os";
import process from "node:process";
import { failure } from "../../i18n/failure.ts";
import { webReadable, webWritable } from "./streams.ts";

const STDIO = { piped: "pipe", null: "ignore", inherit: "inherit" } as const;

type Child = Pick<Deno.ChildProcess, "pid" | "status"> & {
  stdin: WritableStream<Uint8Array> | null;
  stdout: ReadableStream<Uint8Array> | null;
  stderr: ReadableStream<Uint8Array> | null;
};

interface Pipe {
  reader: Socket;
  writer: number;
}

/**
 * Makes the pipes for a child's stdout and stderr. What Node calls a pipe is a socket, which Linux does not let a
 * command open by name, as `echo failed >/dev/stderr` does.
 */
function outputPipes(): Pipe[] {
  const dir = fs.mkdtempSync(`${tmpdir()}/codemonkey-`);
  try {
    const paths = [`${dir}/stdout`, `${dir}/stderr`];
    execFileSync("mkfifo", paths, { env: { PATH: `/usr/bin:/bin:${process.env.PATH}` } });
    return paths.map((path) => {
      const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
      return { writer: fs.openSync(path, "w"), reader: new Socket({ fd, readable: true, writable: false }) };
    });
  } finally {
    fs.rmSync(dir, { recursive: true });
  }
}

function statusOf(code: number | null, signal: NodeJS.Signals | null): Deno.CommandStatus {
  return { success: code === 0, code: code ?? 128 + constants.signals[signal!], signal: signal as Deno.Signal | null };
}

export class Command {
  constructor(readonly program: string, readonly options: Deno.CommandOptions = {}) {}

  spawn(): Child {
    const { args = [], cwd, clearEnv, env, detached, stdin, stdout, stderr } = this.options;
    const pipes = process.platform === "linux" && stdout === "piped" && stderr === "piped" ? outputPipes() : [];
    using writers = new DisposableStack();
    for (const { writer } of pipes) writers.defer(() => fs.closeSync(writer));
    const stdio = [stdin, stdout, stderr].map((kind = "inherit", fd) => pipes[fd - 1]?.writer ?? STDIO[kind]);
    const child = spawn(this.program, args, { cwd, env: { ...clearEnv ? {} : process.env, ...env }, detached, stdio });
    if (child.pid === undefined) {
      // Node gives the reason only later, in an event that would end the process if nothing listened.
      child.on("error", () => {});
      throw failure("failed", "cannotSpawn", this.program);
    }
    const [output, errors] = [pipes[0]?.reader ?? child.stdout, pipes[1]?.reader ?? child.stderr];
    return {
      pid: child.pid,
      status: new Promise((resolve) => child.on("exit", (code, signal) => resolve(statusOf(code, signal)))),
      stdin: child.stdin && webWritable(child.stdin),
      stdout: output && webReadable(output),
      stderr: errors && webReadable(errors),
    };
  }
}
