// The ids of the calls that a session's hosts have begun. A host remembers its own calls in memory, but a call can be
// repeated after that host has died and the session has been resumed.
import { ifPresent, tryParseJson } from "../os/files.ts";
import type { SessionPaths } from "./home.ts";
import { appendLine } from "./line_file.ts";

export function recordCall(paths: SessionPaths, callId: string): void {
  appendLine(paths.calls, JSON.stringify(callId));
}

export function recordedCalls(paths: SessionPaths): Set<string> {
  const lines = ifPresent(() => Deno.readTextFileSync(paths.calls))?.split("\n") ?? [];
  return new Set(lines.flatMap((line) => tryParseJson<string>(line) ?? []));
}
