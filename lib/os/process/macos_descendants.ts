// Keeps a host's `Lineage` up to date on macOS by querying the kernel, and stores it in a file so that it outlasts the
// host.
import { delay } from "../../core/async.ts";
import { readStoredJson, replaceFile } from "../files.ts";
import { libc, untilReady } from "../libc.ts";
import { type Ancestors, type KernelProcess, Lineage } from "./lineage.ts";

/** macOS has no pid above 99,999. */
const MAX_PIDS = 100_000;
/** `struct proc_uniqidentifierinfo` has a UUID, the process's id and its parent's, and then 24 more bytes. */
const PROC_PIDUNIQIDENTIFIERINFO = 17;
const UNIQUE_INFO_BYTES = 56;
/** The size of `struct kevent`, which has the pid, the filter, the flags and the events, and then 16 more bytes. */
const KEVENT_BYTES = 32;
const EVFILT_PROC = -5;
const EV_ADD_AND_CLEAR = 0x21;
const NOTE_EXIT_AND_FORK = 0xc0000000;
const EVENTS_AT_ONCE = 64;

interface StoredLineage {
  /** Identifies the boot, because the kernel's unique ids start again at each boot. */
  boot: string;
  ancestors: Ancestors;
}

function bootId(): string {
  const uuid = new Uint8Array(64);
  const name = new TextEncoder().encode("kern.bootsessionuuid\0");
  if (libc.sysctlbyname!(name, uuid, new BigUint64Array([64n]), null, 0n) !== 0) {
    throw new Error("Cannot read the boot id");
  }
  return new TextDecoder().decode(uuid.subarray(0, uuid.indexOf(0)));
}

let pidBuffer: Int32Array<ArrayBuffer> | undefined;

function allPids(): number[] {
  pidBuffer ??= new Int32Array(MAX_PIDS);
  return [...pidBuffer.subarray(0, Math.max(0, libc.proc_listallpids!(pidBuffer, pidBuffer.byteLength)))];
}

/** Returns an array of one entry, or an empty array if the process has ended. */
function kernelProcess(pid: number): KernelProcess[] {
  const info = new BigUint64Array(UNIQUE_INFO_BYTES / 8);
  const length = libc.proc_pidinfo!(pid, PROC_PIDUNIQIDENTIFIERINFO, 0n, info, UNIQUE_INFO_BYTES);
  const session = pid > 0 && length === UNIQUE_INFO_BYTES ? libc.getsid(pid) : -1;
  return session < 0 ? [] : [{ pid, session, id: Number(info[2]), parentId: Number(info[3]) }];
}

function watchProcess(queue: number, pid: number): void {
  const change = new DataView(new ArrayBuffer(KEVENT_BYTES));
  change.setBigUint64(0, BigInt(pid), true);
  change.setInt16(8, EVFILT_PROC, true);
  change.setUint16(10, EV_ADD_AND_CLEAR, true);
  change.setUint32(12, NOTE_EXIT_AND_FORK, true);
  // This call fails for a process that has just ended. The next scan notices that it has ended.
  libc.kevent!(queue, change.buffer, 1, null, 0, null);
}

/**
 * Returns a function that updates a session's stored lineage with a new scan. A lineage from an earlier boot is treated
 * as empty.
 */
export function lineageScanner(file: string): () => Lineage {
  const stored = readStoredJson<StoredLineage>(file);
  const lineage = new Lineage(stored?.boot === bootId() ? stored.ancestors : []);
  return () => {
    lineage.update(allPids().flatMap(kernelProcess));
    return lineage;
  };
}

/** Scans the new processes whenever a descendant forks or ends, for as long as this process lives. */
export async function trackDescendants(file: string, onError: (error: unknown) => void): Promise<void> {
  const [self] = kernelProcess(Deno.pid);
  const queue = libc.kqueue!();
  // Unless the guardian leads this POSIX session, the user's other programs would be mistaken for descendants.
  if (!self || queue < 0 || self.session !== Deno.ppid) {
    throw new Error("Cannot track this host's descendant processes");
  }
  const [lineage, boot] = [new Lineage([[self.id, null]]), bootId()];
  const events = new Uint8Array(KEVENT_BYTES * EVENTS_AT_ONCE);
  const noWait = new BigInt64Array(2);
  let unrelatedPids = new Set<number>();
  let watched = new Set<number>();
  for (;;) {
    const pids = allPids();
    lineage.update(pids.filter((pid) => !unrelatedPids.has(pid)).flatMap(kernelProcess));
    const { living } = lineage;
    unrelatedPids = new Set(pids).difference(new Set(living.map(({ pid }) => pid)));
    const fresh = living.filter(({ id }) => !watched.has(id));
    watched = new Set(living.map(({ id }) => id));
    for (const { pid } of fresh) watchProcess(queue, pid);
    try {
      if (fresh.length) {
        replaceFile(file, JSON.stringify({ boot, ancestors: lineage.toJSON() } satisfies StoredLineage));
      }
    } catch (error) {
      onError(error);
    }
    // A new descendant may have forked before it was watched, so scan again at once.
    await (fresh.length ? delay(0) : untilReady([queue]));
    libc.kevent!(queue, null, 0, events, EVENTS_AT_ONCE, noWait);
  }
}
