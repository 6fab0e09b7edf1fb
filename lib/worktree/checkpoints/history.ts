// The list of a session's checkpoints. A checkpoint is a snapshot of its files before or after a turn or an undo.
import { join } from "node:path";
import { tryParseJson } from "../../os/files.ts";
import { appendLine } from "../../store/line_file.ts";
import { readLines } from "../git/disk.ts";
import type { Snapshot } from "../types.ts";

/** A line of the file. An undo has one line, with both snapshots and a null `turn`. */
export interface Checkpoint {
  turn: number | null;
  before?: Snapshot;
  after?: Snapshot;
}

/** A turn or an undo. `after` is missing while the turn runs. */
export interface Step extends Checkpoint {
  before: Snapshot;
}

export function checkpointsFile(store: string): string {
  return join(store, "checkpoints.jsonl");
}

export function addCheckpoint(store: string, checkpoint: Checkpoint): void {
  appendLine(checkpointsFile(store), JSON.stringify(checkpoint));
}

/** Returns the steps in order. A turn whose start has no checkpoint is left out. */
export function readSteps(store: string): Step[] {
  const steps: Step[] = [];
  for (const line of readLines(checkpointsFile(store))) {
    const { turn = null, before, after } = tryParseJson<Checkpoint>(line) ?? {};
    const last = steps.at(-1);
    if (last && (before || last.turn === turn)) last.after ??= before ?? after;
    // The home folder may have been moved since.
    if (before) steps.push({ turn, before, after });
  }
  return steps.map(({ turn, before, after }) => ({
    turn,
    before: { ...before, store },
    after: after && { ...after, store },
  }));
}
