// This folder lets the agent run under Node. It has the part of Deno's API that the agent uses, written with Node's
// modules, and the newer JavaScript that Node 20 lacks. Only the npm package has it: its build binds the name `Deno` in
// the project's source to `denoRuntime`, and fails if the agent uses a member that is missing here.
import process from "node:process";
import { Command } from "./command.ts";
import * as files from "./files.ts";
import { webReadable, webWritable } from "./streams.ts";

/** Returns a value that `instanceof` accepts for Node's errors with one of these codes. */
function errorClass(...codes: string[]): object {
  return { [Symbol.hasInstance]: (error?: { code?: string }) => codes.includes(error?.code ?? "") };
}

export const denoOnNode = {
  ...files,
  Command,
  SeekMode: { Start: 0 },
  errors: {
    BrokenPipe: errorClass("EPIPE", "ERR_STREAM_DESTROYED"),
    NotADirectory: errorClass("ENOTDIR"),
    NotFound: errorClass("ENOENT", "ESRCH"),
    PermissionDenied: errorClass("EACCES", "EPERM"),
  },
  build: { os: process.platform, arch: process.arch === "arm64" ? "aarch64" : "x86_64", standalone: false },
  env: {
    get: (name: string): string | undefined => process.env[name],
    has: (name: string): boolean => name in process.env,
    toObject: (): Record<string, string | undefined> => ({ ...process.env }),
  },
  pid: process.pid,
  uid: (): number => process.getuid!(),
  execPath: (): string => process.execPath,
  kill: (pid: number, signal: string): void => void process.kill(pid, signal),
  addSignalListener: (signal: string, listener: () => void): void => void process.on(signal, listener),
  removeSignalListener: (signal: string, listener: () => void): void => void process.off(signal, listener),
  get stdin(): { readable: ReadableStream<Uint8Array> } {
    return { readable: webReadable(process.stdin) };
  },
  get stdout(): { writable: WritableStream<Uint8Array> } {
    return { writable: webWritable(process.stdout) };
  },
};

export const denoRuntime: object = globalThis.Deno ?? denoOnNode;
