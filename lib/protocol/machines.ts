// The types of other machines, as frontends see them.
import type { WireError } from "../i18n/failure.ts";

export interface MachineStatus {
  name: string;
  /** The destination for ssh, or the command that reaches the machine. */
  target: string;
  state: "up" | "connecting" | "unreachable";
  /** Why the machine is unreachable, with the fix. */
  problem: WireError | null;
  /** The version of the daemon there. This and the next three are null until the machine has answered. */
  version: string | null;
  roundTripMs: number | null;
  /** The load average of the last minute. */
  load: number | null;
  cores: number | null;
  /** How many sessions are running, or were when the machine was last seen. */
  sessions: number;
  seenAt: string | null;
}
