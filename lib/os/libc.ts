const DARWIN = Deno.build.os === "darwin";

const FUNCTIONS = {
  read: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  write: { parameters: ["i32", "buffer", "usize"], result: "i32" },
  fdopen: { parameters: ["i32", "buffer"], result: "pointer" },
  setbuf: { parameters: ["pointer", "pointer"], result: "void" },
  clearerr: { parameters: ["pointer"], result: "void" },
  fread: { parameters: ["buffer", "usize", "usize", "pointer"], result: "i32", nonblocking: true },
  fclose: { parameters: ["pointer"], result: "i32" },
  // `select` is used because `poll` does not work on terminals on macOS.
  select: { parameters: ["i32", "buffer", "buffer", "pointer", "pointer"], result: "i32", nonblocking: true },
  selectSync: { name: "select", parameters: ["i32", "buffer", "pointer", "pointer", "buffer"], result: "i32" },
  open: { parameters: ["buffer", "i32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  pipe: { parameters: ["buffer"], result: "i32" },
  ioctl: { parameters: ["i32", "usize"], result: "i32" },
  ttyname: { parameters: ["i32"], result: "pointer" },
  tcgetattr: { parameters: ["i32", "buffer"], result: "i32" },
  tcgetpgrp: { parameters: ["i32"], result: "i32" },
  tcflush: { parameters: ["i32", "i32"], result: "i32" },
  getpgrp: { parameters: [], result: "i32" },
  socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
  connect: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  getsockname: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  getpeername: { parameters: ["i32", "buffer", "buffer"], result: "i32" },
  getsockopt: { parameters: ["i32", "i32", "i32", "buffer", "buffer"], result: "i32" },
  execv: { parameters: ["buffer", "buffer"], result: "i32" },
  prctl: { parameters: ["i32", "usize", "usize", "usize", "usize"], result: "i32", optional: true },
  sigaction: { parameters: ["i32", "pointer", "buffer"], result: "i32" },
  getsid: { parameters: ["i32"], result: "i32" },
  // Only macOS has the next five functions.
  proc_listallpids: { parameters: ["buffer", "i32"], result: "i32", optional: true },
  proc_pidinfo: { parameters: ["i32", "i32", "u64", "buffer", "i32"], result: "i32", optional: true },
  sysctlbyname: { parameters: ["buffer", "buffer", "buffer", "pointer", "usize"], result: "i32", optional: true },
  kqueue: { parameters: [], result: "i32", optional: true },
  kevent: { parameters: ["i32", "buffer", "i32", "buffer", "i32", "buffer"], result: "i32", optional: true },
  errno: { name: DARWIN ? "__error" : "__errno_location", parameters: [], result: "pointer" },
} as const;

let errno: Deno.UnsafePointerView;

/**
 * The C library's functions. Binding one takes a quarter of a millisecond and most processes call only a few, so each
 * is bound at its first use.
 */
export const libc = {} as Deno.DynamicLibrary<typeof FUNCTIONS>["symbols"];
for (const [name, signature] of Object.entries(FUNCTIONS)) {
  Object.defineProperty(libc, name, {
    configurable: true,
    get(): unknown {
      // Binding a function may change errno, so errno itself cannot wait until a call has failed.
      if (name !== "errno") errno ??= new Deno.UnsafePointerView(libc.errno()!);
      const value = Deno.dlopen(DARWIN ? "libSystem.B.dylib" : "libc.so.6", { [name]: signature }).symbols[name];
      Object.defineProperty(libc, name, { value });
      return value;
    },
  });
}

const EINTR = 4;
const EAGAIN = DARWIN ? 35 : 11;

/** Whether the call that just failed should simply be repeated later (EAGAIN or EINTR). */
export function shouldRetry(): boolean {
  const code = errno.getInt32();
  return code === EAGAIN || code === EINTR;
}

/** `count` is the first argument of `select`, which reads that many bits of every set. */
function fdSetOf(fds: number[], count: number): Int32Array<ArrayBuffer> {
  const set = new Int32Array(Math.max(32, (count >> 5) + 2));
  for (const fd of fds) set[fd >> 5]! |= 1 << (fd & 31);
  return set;
}

/**
 * Resolves when one of the descriptors can be read or written, or its other end is closed. Closing the descriptor itself
 * does not end the wait, which takes one of the 32 threads that Deno also needs for asynchronous file operations.
 */
export async function untilReady(readable: number[], writable: number[] = []): Promise<void> {
  const count = Math.max(...readable, ...writable) + 1;
  await libc.select(count, fdSetOf(readable, count), fdSetOf(writable, count), null, null);
}

export function isReadableWithin(fd: number, ms: number): boolean {
  const timeout = new BigInt64Array([0n, BigInt(ms * 1000)]);
  return libc.selectSync(fd + 1, fdSetOf([fd], fd + 1), null, null, timeout) > 0;
}

/** Keeps the programs that this process starts from inheriting a descriptor. */
export function closeOnExec(fd: number): void {
  const FIOCLEX = DARWIN ? 0x20006601n : 0x5451n;
  libc.ioctl(fd, FIOCLEX);
}

/** Opens a pipe whose ends are close-on-exec. */
export function openPipe(): { reader: number; writer: number } {
  const ends = new Int32Array(2);
  if (libc.pipe(ends) !== 0) throw new Error(`Cannot open a pipe: errno ${errno.getInt32()}`);
  for (const end of ends) closeOnExec(end);
  return { reader: ends[0]!, writer: ends[1]! };
}

/** Returns the path of the terminal that a descriptor refers to, or null if it is not a terminal. */
export function terminalName(fd: number): string | null {
  const name = libc.ttyname(fd);
  return name && Deno.UnsafePointerView.getCString(name);
}

/** Opens a terminal as non-blocking and close-on-exec, without making it this process's controlling terminal. */
export function openTerminal(path: string): number | null {
  const READ_WRITE = 2;
  const fd = libc.open(new TextEncoder().encode(`${path}\0`), READ_WRITE | (DARWIN ? 0x1020004 : 0x80900));
  if (fd < 0 || terminalName(fd) !== null) return fd < 0 ? null : fd;
  libc.close(fd);
  return null;
}

/** Whether a terminal is in canonical mode, in which its program receives whole lines rather than each key. */
export function isCanonical(fd: number): boolean {
  const termios = new Uint32Array(32);
  libc.tcgetattr(fd, termios);
  return (DARWIN ? termios[6]! & 0x100 : termios[3]! & 0x2) !== 0;
}

/** Whether this process is in the terminal's foreground process group, which receives the keyboard input. */
export function isForeground(fd: number): boolean {
  return libc.tcgetpgrp(fd) === libc.getpgrp();
}

/** Drops what has been typed into a terminal and not yet read. */
export function discardInput(fd: number): void {
  const TCIFLUSH = DARWIN ? 1 : 0;
  libc.tcflush(fd, TCIFLUSH);
}

/**
 * On Linux, makes this process a subreaper: orphaned descendants become its children instead of init's. The setting
 * survives `exec`.
 */
export function adoptOrphans(): void {
  const PR_SET_CHILD_SUBREAPER = 36;
  libc.prctl?.(PR_SET_CHILD_SUBREAPER, 1n, 0n, 0n, 0n);
}

/** Whether this process ignores SIGHUP, as it does under `nohup`. */
export function ignoresHangUp(): boolean {
  const [SIGHUP, SIG_IGN] = [1, 1n];
  // The handler is the first field of `struct sigaction`.
  const action = new BigUint64Array(32);
  libc.sigaction(SIGHUP, null, action);
  return action[0] === SIG_IGN;
}

/** Replaces this process with a program. */
export function exec(argv: string[]): never {
  const strings = argv.map((word) => new TextEncoder().encode(`${word}\0`));
  const pointers = strings.map((bytes) => Deno.UnsafePointer.value(Deno.UnsafePointer.of(bytes)));
  libc.execv(strings[0]!, new BigUint64Array([...pointers, 0n]));
  throw new Error(`Cannot run ${argv[0]} with ${strings.length - 1} arguments: errno ${errno.getInt32()}`);
}
