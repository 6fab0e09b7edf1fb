// digest.json holds what searches and totals need from a session's log, so that they need not read the log. It is made
// when first needed, and extended when the log has grown.
import { addUsage, emptyUsage, type Usage } from "../../core/session/session.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import { ifPresent, readStoredJson, replaceFile } from "../../os/files.ts";
import { isDiskFull } from "../disk_full.ts";
import type { SessionPaths } from "../home.ts";
import { eventsAfter } from "../read_events.ts";

const MINUTE_MS = 60_000;

export interface Digest {
  /** The size of the log that was read, and its last event. */
  size: number;
  seq: number;
  project: string;
  /** The messages and the replies, in lower case. */
  text: string;
  files: string[];
  /** The usage in each minute that had any, by the minute's start. That with and without a cost are kept apart. */
  usage: [at: number, Usage][];
}

function add(digest: Digest, event: SessionEvent, files: Set<string>): void {
  digest.seq = event.seq;
  if (event.type === "session.created") digest.project = event.project;
  else if (event.type === "message.user" || event.type === "message.assistant.done") {
    digest.text += `${event.text.toLowerCase()}\n`;
  } else if (event.type === "file.changed") files.add(event.path);
  else if (event.type === "work.changed") event.paths?.forEach((path) => files.add(path));
  else if (event.type === "usage.added") {
    const at = Math.floor(Date.parse(event.ts) / MINUTE_MS) * MINUTE_MS;
    const [lastAt, last] = digest.usage.at(-1) ?? [];
    if (lastAt !== at || (last!.cost === null) !== (event.usage.cost === null)) digest.usage.push([at, emptyUsage()]);
    addUsage(digest.usage.at(-1)![1], event.usage);
  }
}

/** `size` is that of the session's log. */
export function digestOf(paths: SessionPaths, size: number): Digest {
  const path = `${paths.dir}/digest.json`;
  const stored = readStoredJson<Digest>(path);
  if (stored?.size === size) return stored;
  const digest = stored && stored.size < size ? stored : { size, seq: 0, project: "", text: "", files: [], usage: [] };
  const files = new Set(digest.files);
  for (const [event] of eventsAfter(paths.events, digest.seq)) add(digest, event, files);
  Object.assign(digest, { size, files: [...files] });
  try {
    ifPresent(() => replaceFile(path, JSON.stringify(digest)));
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
  return digest;
}

/** Returns the size of a session's log, or null if nothing was added to it since the time `since`. */
export function logSizeSince(paths: SessionPaths, since: number): number | null {
  const info = ifPresent(() => Deno.statSync(paths.events));
  return info && info.mtime!.getTime() >= since ? info.size : null;
}
