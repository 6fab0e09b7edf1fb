const DARWIN = Deno.build.os === "darwin";

export const libc = Deno.dlopen(DARWIN ? "libSystem.B.dylib" : "libc.so.6", {
  read: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  write: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  fdopen: { parameters: ["i32", "buffer"], result: "pointer" },
  setbuf: { parameters: ["pointer", "pointer"], result: "void" },
  clearerr: { parameters: ["pointer"], result: "void" },
  fread: { parameters: ["buffer", "usize", "usize", "pointer"], result: "i32", nonblocking: true },
  fclose: { parameters: ["pointer"], result: "i32" },
  poll: { parameters: ["buffer", "usize", "i32"], result: "i32", nonblocking: true },
  tcgetattr: { parameters: ["i32", "buffer"], result: "i32" },
  tcgetpgrp: { parameters: ["i32"], result: "i32" },
  getsockname: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  getpeername: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  getsockopt: { parameters: ["i32", "i32", "i32", "buffer", "buffer"], result: "i32" },
  execv: { parameters: ["buffer", "buffer"], result: "i32" },
  prctl: { parameters: ["i32", "usize", "usize", "usize", "usize"], result: "i32", optional: true },
  errno: { name: DARWIN ? "__error" : "__errno_location", parameters: [], result: "pointer" },
}).symbols;

const errno = new Deno.UnsafePointerView(libc.errno()!);
const EINTR = 4;
const EAGAIN = DARWIN ? 35 : 11;

/** Whether the call that just failed only has to be made again later. */
export function shouldRetry(): boolean {
  const code = errno.getInt32();
  return code === EAGAIN || code === EINTR;
}

/** Resolves when the descriptor can be read or written, or its other end is closed. It waits off the main thread. */
export async function ready(fd: number, direction: "read" | "write"): Promise<void> {
  const pollfd = new Int32Array([fd, direction === "read" ? 1 : 4]);
  await libc.poll(pollfd, 1n, -1);
}

/** Whether a terminal hands its program whole lines, rather than each key. */
export function isCanonical(fd: number): boolean {
  const termios = new Uint32Array(32);
  libc.tcgetattr(fd, termios);
  return (DARWIN ? termios[6]! & 0x100 : termios[3]! & 0x2) !== 0;
}

/** On Linux, makes orphans among our descendants our children instead of init's. It lasts through `exec`. */
export function adoptOrphans(): void {
  const PR_SET_CHILD_SUBREAPER = 36;
  libc.prctl?.(PR_SET_CHILD_SUBREAPER, 1n, 0n, 0n, 0n);
}

/** Replaces this process with a program. */
export function exec(argv: string[]): never {
  const strings = argv.map((word) => new TextEncoder().encode(`${word}\0`));
  const pointers = strings.map((bytes) => Deno.UnsafePointer.value(Deno.UnsafePointer.of(bytes)));
  libc.execv(strings[0]!, new BigUint64Array([...pointers, 0n]));
  throw new Error(`Cannot run ${argv[0]} with ${strings.length - 1} arguments: errno ${errno.getInt32()}`);
}
