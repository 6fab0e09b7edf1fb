// What the frontends show of a request. Nothing here is escaped.
import type { Request } from "../core/session/session.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import { tryParseJson } from "../os/files.ts";

const DIFF_HEADER = /^(?:Index: |--- |\+\+\+ |diff --git )/;

export interface RequestText {
  /** What the agent wants, as in "wants to run a command". */
  wants: string;
  /** The folder of a command that does not run in the workspace's own. */
  cwd: string | null;
  paths: string[];
  /** The command, the plan, or a tool's arguments as fields. */
  body: string | null;
  diff: string | null;
}

/** Returns a path in the workspace relative to it, and any other path as it is. */
export function relativeTo(workspace: string | undefined, path: string): string {
  const rest = workspace && path.startsWith(`${workspace}/`) ? path.slice(workspace.length + 1) : "";
  return rest && !/^[/~]|(^|\/)\.\.(\/|$)/.test(rest) ? rest : path;
}

/** Shows a JSON object with a line for each field. Further lines of a value are indented, so they pass for no field. */
export function asFields(text: string): string {
  const parsed = tryParseJson<object>(text);
  // JSON that is written another way may hold more than its parse does, such as a repeated key.
  if (!text.startsWith("{") || !parsed || JSON.stringify(parsed) !== text || text === "{}") return text;
  return Object.entries(parsed).map(([key, value]) => {
    const shown = typeof value === "string" && value ? value : JSON.stringify(value);
    const name = /^[\w.-]+$/.test(key) ? key : JSON.stringify(key);
    return shown.includes("\n") ? `${name}:\n${shown.replace(/^/gm, "  ")}` : `${name}: ${shown}`;
  }).join("\n");
}

/** Leaves out the lines before the first hunk, if they only name the one file again. */
function withoutHeader(diff: string, [path, ...others]: string[]): string {
  const end = diff.search(/^@@/m);
  const namesFile = (line: string): boolean =>
    /^=+$/.test(line) || (DIFF_HEADER.test(line) && (line.includes(path!.slice(1)) || line.endsWith("/dev/null")));
  return path && !others.length && end > 0 && diff.slice(0, end - 1).split("\n").every(namesFile)
    ? diff.slice(end)
    : diff;
}

export function requestText(t: Catalogue, request: Request): RequestText {
  const { kind, tool, command, cwd, paths, diff, plan, workspace } = request;
  return {
    wants: plan !== undefined
      ? t.overview.wantsToLeavePlan
      : kind === "tool"
      ? `${t.wants.tool}: ${tool}`
      : t.wants[kind],
    cwd: cwd && cwd !== workspace && kind !== "tool" ? relativeTo(workspace, cwd) : null,
    paths: paths.map((path) => relativeTo(workspace, path)),
    body: plan || (kind === "tool" && command ? asFields(command) : command),
    diff: diff && withoutHeader(diff, paths),
  };
}
