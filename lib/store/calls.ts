// The ids of the calls that a session's hosts have begun. A host remembers its own calls in memory, but a call can be
// repeated after that host has died and the session has been resumed.
import type { SessionPaths } from "./home.ts";
import { appendLine, readBatch } from "./line_file.ts";

export function recordCall(paths: SessionPaths, callId: string): void {
  appendLine(paths.calls, JSON.stringify(callId));
}

export function recordedCalls(paths: SessionPaths): Set<string> {
  const ids = new Set<string>();
  for (let batch = readBatch<string>(paths.calls, 0); batch; batch = readBatch(paths.calls, batch.next)) {
    for (const id of batch.records) ids.add(id);
  }
  return ids;
}
