// meta.json is a checkpoint of the fold over events.jsonl. The event log is the source of truth: a lost checkpoint is
// rebuilt from it.
import type { Session } from "../core/session/session.ts";
import { applyEvent, initialView, type View } from "../core/session/view.ts";
import { failure } from "../i18n/failure.ts";
import { readStoredJson, replaceFile } from "../os/files.ts";
import type { SessionPaths } from "./home.ts";
import { eventsAfter } from "./read_events.ts";

/** The format version of all the files in a session's folder. */
const FORMAT = 1;

interface Meta extends Session {
  format: number;
  checkpoint: Omit<View, "session">;
}

export function saveView(paths: SessionPaths, { session, ...checkpoint }: View): void {
  replaceFile(paths.meta, `${JSON.stringify({ format: FORMAT, ...session, checkpoint } satisfies Meta, null, 2)}\n`);
}

function readCheckpoint(path: string): View | null {
  const meta = readStoredJson<Meta>(path);
  if (!meta) return null;
  const { format, checkpoint, ...session } = meta;
  if (format > FORMAT) throw failure("failed", "newerFormat", path, format);
  // A checkpoint written by version 0.1.0 lacks `unasked`, `leftOut` and `standIn`.
  const { unasked = [], leftOut = [] } = session;
  return checkpoint
    ? { ...checkpoint, standIn: checkpoint.standIn ?? null, session: { ...session, unasked, leftOut } }
    : null;
}

/** Loads a session's view from its checkpoint and event log. Returns null if the files contain no session. */
export function loadView(paths: SessionPaths): View | null {
  let view = readCheckpoint(paths.meta);
  for (const [event] of eventsAfter(paths.events, view?.seq ?? 0)) {
    if (view) applyEvent(view, event);
    else if (event.type === "session.created") view = initialView(event);
  }
  return view;
}
