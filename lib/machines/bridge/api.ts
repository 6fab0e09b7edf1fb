// The calls that a bridge answers besides the daemon's. They travel only from the person's machine to the other one.
import type { Signature } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { Home } from "../../store/home.ts";

/** Increase this when a bridge of the previous version could misread a call. */
export const BRIDGE_VERSION = 1;
/** Both ends send something this often, so silence means that the link is broken. */
export const HEARTBEAT_MS = 2000;
/** Files travel in pieces of this size, so that other calls get their turn. */
export const CHUNK_BYTES = 192 * 1024;

export interface BridgeHello {
  bridge: number;
  version: string;
  /** See `identityOf`. */
  home: string;
}

/** A commit, and the full name of the branch that is at it. */
export interface SentRef {
  commit: string;
  ref: string | null;
}

/** An ignored file that `.worktreeinclude` lists. `stamp` changes when the file does. */
export interface IncludedFile {
  path: string;
  stamp: string;
  mode: number;
  link: string | null;
}

export interface CodeUpdate {
  project: string;
  /** The uploaded pack, if the machine lacked anything. */
  transfer: string | null;
  /** The commits at which a shallow clone's history stops. */
  shallow: string[];
  /** The first one is checked out. */
  refs: SentRef[];
  /** The person's name and address for commits. */
  identity: Record<string, string>;
  included: IncludedFile[];
}

export interface BridgeCalls {
  ping: Signature<object, { load: number; cores: number; version: string }>;
  replaceDaemon: Signature<object, null>;
  runDoctor: Signature<{ args: string[] }, { exitCode: number; report: unknown }>;
  /** Returns the absolute path of a folder that is named from the home folder. */
  findDir: Signature<{ dir: string }, string>;
  upload: Signature<{ transfer: string; offset: number; data: string }, null>;
  /** An empty answer is the end of the file. */
  download: Signature<{ transfer: string; offset: number }, string>;
  /** Creates a project's repository if there is none, and returns the commits that its refs are at. */
  openProject: Signature<{ project: string; objectFormat: string }, string[]>;
  /** `names` has the name that each ref goes by there, and `wanted` the included files that have to be uploaded. */
  updateProject: Signature<CodeUpdate, { dir: string; names: string[]; wanted: string[] }>;
  placeFile: Signature<{ project: string; transfer: string; file: IncludedFile }, null>;
  /** Makes a checkout of `head` that has the files of `snapshot` as uncommitted changes, and returns its folder. */
  openReview: Signature<{ project: string; review: string; head: string; snapshot: string }, string>;
  packCommit: Signature<{ project: string; transfer: string; commit: string; known: string[] }, null>;
}

export type BridgeApi = DaemonApi & BridgeCalls;

/** Tells a home folder apart from those of other users, machines and containers. */
export function identityOf({ dir }: Home): string {
  const { ino, birthtime } = Deno.statSync(dir);
  return [Deno.hostname(), dir, ino, birthtime?.getTime()].join(":");
}
