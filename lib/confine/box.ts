// This folder confines a session's commands with the operating system's help, for `--auto`. `view/` decides which files
// and variables a command gets, `system/` has the code for Linux and macOS, `git/` gives commands a repository of their
// own, `network/` has their proxy, and `launcher/` is how an agent's commands get in.
// This file defines the box, which is the confined environment that all the commands of one session share.
import type { Executor } from "../executor/mod.ts";
import type { DevServer } from "../core/session/session.ts";
import type { Connect } from "./network/proxy.ts";
import type { Folders } from "./folders.ts";
import type { Layout } from "./view/layout.ts";

export interface BoxOptions {
  layout: Layout;
  folders: Folders;
  /** The session's environment, in which the system's programs are looked up. */
  env: Record<string, string>;
  executor: Executor;
  /** Opens a connection for a confined command, if the policy allows it. */
  connect: Connect;
  /** The ports of the machine's own loopback that commands may ask to reach. */
  forwardedPorts: number[];
  /** How long the box's processes get to end by themselves when it is closed. */
  graceMs: number;
}

export interface WrapOptions {
  cwd: string;
  /** Paths in the writable folders that this command must not change. */
  readOnly: string[];
  /** Folders that this command can write in, but cannot move or replace. */
  pinned?: string[];
  /** Whether to take the command out of its caller's process group, and away from its terminal. */
  detached?: boolean;
}

export interface Box {
  /** The variables that a command needs in order to work in this box. */
  env: Record<string, string>;
  /** The port of the proxy, on the loopback interface that commands see. */
  proxyPort: number;
  /** Resolves if the box stops working before it is closed. */
  failed: Promise<void>;
  /** Returns the command line that runs `command` in the box. */
  wrap(command: string[], options: WrapOptions): string[];
  /** Returns the ports that confined commands listen on, each with a URL that works outside the box. */
  servers(): DevServer[];
  close(): void;
}

/** The files that one command of CodeMonkey's own may use, besides the system's. It gets no network. */
export interface Access {
  readable: string[];
  writable: string[];
}

export interface System {
  openBox(options: BoxOptions): Promise<Box>;
  /** Returns the failure for a confined command that could not start, given what was printed. It names the fix. */
  explainFailure(output: string): Error;
  /** Returns the command line that runs `command` confined, without a session's box. */
  wrapAlone(command: string[], access: Access, env: Record<string, string>): string[];
}
