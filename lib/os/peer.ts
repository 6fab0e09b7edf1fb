// Who is at the other end of a Unix socket, as the kernel knows it. Deno gives out no descriptor for a connection, so
// the one just accepted is found among the process's own: it has the listener's address, and was not there before.
import { ifPresent, namesIn } from "../store/files.ts";
import { libc } from "./libc.ts";

/** SOL_LOCAL and LOCAL_PEERPID on macOS; SOL_SOCKET and SO_PEERCRED, which begins with the pid, on Linux. */
const [LEVEL, OPTION, LENGTH] = Deno.build.os === "darwin" ? [0, 2, 4] : [1, 17, 12];
const PATH_OFFSET = 2;

/** Returns a function to call once after each accept on `path`. It gives that caller's pid, or null if it cannot tell. */
export function peerFinder(path: string): () => number | null {
  const wanted = new TextEncoder().encode(`${path}\0`);
  const address = new Uint8Array(128);
  const isConnection = (fd: number): boolean =>
    libc.getpeername(fd, address, new Uint32Array([address.length])) === 0 &&
    libc.getsockname(fd, address.fill(0), new Uint32Array([address.length])) === 0 &&
    wanted.every((byte, index) => address[PATH_OFFSET + index] === byte);

  // Descriptors are used again, so connections are told apart by their inodes.
  let known = new Map<number | null | undefined, number>();
  return () => {
    const fds = namesIn("/dev/fd").map(Number).filter(isConnection);
    const present = new Map(fds.map((fd) => [ifPresent(() => Deno.statSync(`/dev/fd/${fd}`))?.ino, fd]));
    const [fresh, ...others] = [...present].filter(([inode]) => !known.has(inode));
    known = present;
    if (!fresh || others.length) return null;
    const credentials = new Int32Array(3);
    return libc.getsockopt(fresh[1], LEVEL, OPTION, credentials, new Uint32Array([LENGTH])) === 0
      ? credentials[0]!
      : null;
  };
}
