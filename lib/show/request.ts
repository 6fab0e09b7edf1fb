// What the frontends show of a request. Nothing here is escaped.
import type { Request } from "../core/session/session.ts";
import { asFields, relativeTo, withRelativePaths } from "../core/text/fields.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import { reasonText } from "./reason.ts";

const DIFF_HEADER = /^(?:Index: |--- |\+\+\+ |diff --git )/;

export interface RequestText {
  /** What the agent wants, as in "wants to run a command". */
  wants: string;
  /** Why the policy asks. */
  reason: string;
  /** The folder of a command that does not run in the workspace's own. */
  cwd: string | null;
  paths: string[];
  /** The command, the plan, or a tool's arguments as fields. */
  body: string | null;
  diff: string | null;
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
    reason: withRelativePaths(workspace, reasonText(t, request)),
    cwd: cwd && cwd !== workspace && kind !== "tool" ? relativeTo(workspace, cwd) : null,
    paths: paths.map((path) => relativeTo(workspace, path)),
    body: plan || (kind === "tool" && command ? asFields(command) : command),
    diff: diff && withoutHeader(diff, paths),
  };
}
