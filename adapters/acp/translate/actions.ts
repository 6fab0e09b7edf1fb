// Converts a tool call to the action that the policy judges.
import type { Diff } from "@agentclientprotocol/sdk";
import { type Action, BLANK_ACTION } from "../../../lib/core/session/session.ts";
import { ifPresent } from "../../../lib/os/files.ts";
import { fieldsOf, firstString, stringsIn } from "../../fields.ts";
import { currentText, fileDiff } from "../../file_diff.ts";
import { actionInTitle } from "./gemini_titles.ts";
import { absolutePath, commandOf, diffsOf, pathsOf, textOf, type ToolCallState, toolNameOf } from "./tool_call.ts";

/** These tools search the session's folder by default. Other tools of kind "search" may be searching the web. */
const LOCAL_SEARCH_TOOLS = ["grep_search", "glob"];
const LISTING_TOOLS = /^(glob|ls|list(_directory)?)$/i;

/** Some agents present every write as a new file, so missing old text is read from the disk. */
function renderDiff({ path, oldText, newText }: Diff, dir: string): string {
  const file = absolutePath(path, dir);
  return fileDiff(file, oldText || currentText(file), newText);
}

function editActionOf(call: ToolCallState, tool: string, dir: string): Action {
  const paths = pathsOf(call, dir);
  const diff = diffsOf(call).map((diff) => renderDiff(diff, dir)).join("") || null;
  const removes = call.kind === "delete" || call.kind === "move";
  // An action that removes or moves a folder is incomplete, because the request does not list the folder's contents.
  const incomplete = (call.kind === "move" && paths.length < 2) ||
    (removes && paths.some((path) => ifPresent(() => Deno.lstatSync(path))?.isDirectory));
  const command = diff ? null : call.title ?? null;
  return { ...BLANK_ACTION, kind: "edit", tool, command, paths, diff, ...incomplete ? { incomplete } : {} };
}

function searchedPaths(call: ToolCallState, tool: string, dir: string): string[] {
  const named = pathsOf(call, dir);
  const places = named.length || !call.rawInput || !LOCAL_SEARCH_TOOLS.includes(tool) ? named : [dir];
  const { glob, include } = fieldsOf(call.rawInput);
  const filter = glob ?? include;
  return typeof filter === "string" ? places.flatMap((place) => [place, `${place}/${filter}`]) : places;
}

function searchOf({ kind, rawInput }: ToolCallState, tool: string): Pick<Action, "search"> {
  if (kind !== "search" || LISTING_TOOLS.test(tool)) return {};
  const { pattern, query, regex, glob, include, no_ignore } = fieldsOf(rawInput);
  const globs = stringsIn(glob ?? include);
  return { search: { pattern: firstString(pattern, query, regex) ?? null, globs, noIgnore: Boolean(no_ignore) } };
}

export function actionOf(call: ToolCallState, dir: string): Action {
  const name = toolNameOf(call);
  const tool = name ?? call.kind ?? "tool";
  const { url } = fieldsOf(call.rawInput);
  const titled = name && call.title && !call.rawInput && actionInTitle(name, call.title, dir);
  if (titled) return titled;
  if (call.kind === "execute") {
    const exact = commandOf(call, dir);
    if (exact) return { ...BLANK_ACTION, kind: "command", tool, command: exact.line, cwd: exact.cwd };
    // A title is written for people. It may be the command (cursor-agent puts it in backticks), or only a summary.
    const title = call.title?.replace(/^`(.*)`$/s, "$1") ?? null;
    return { ...BLANK_ACTION, kind: "command", tool, command: title, incomplete: true };
  }
  if (diffsOf(call).length || ["edit", "delete", "move"].includes(call.kind ?? "")) {
    return editActionOf(call, tool, dir);
  }
  if (call.kind === "fetch" && typeof url === "string") return { ...BLANK_ACTION, kind: "fetch", tool, command: url };
  const paths = call.kind === "read" || call.kind === "search" ? searchedPaths(call, tool, dir) : [];
  if (paths.length) return { ...BLANK_ACTION, kind: "read", tool, paths, ...searchOf(call, tool) };

  const given = Object.keys(fieldsOf(call.rawInput)).length ? JSON.stringify(call.rawInput) : "";
  const command = given || [call.title, textOf(call)].filter(Boolean).join("\n") || null;
  // A shell tool may omit its kind. Judged as a generic tool, its command would bypass the danger rules.
  const incomplete = !name && (!call.title || commandOf(call, dir) !== null);
  // Grants match on the tool's name, so a tool without a name uses its title rather than share "other" with the rest.
  return {
    ...BLANK_ACTION,
    kind: "tool",
    tool: name ?? call.title ?? tool,
    command,
    ...incomplete ? { incomplete } : {},
    ...planOf(call, name ?? ""),
  };
}

/** qwen and gemini name the tool that leaves plan mode. Other agents mark it by its kind, and attach the plan. */
function planOf(call: ToolCallState, name: string): Pick<Action, "plan"> {
  const { plan } = fieldsOf(call.rawInput);
  const leavesPlanMode = /^exit_?plan_?mode$/i.test(name) ||
    (call.kind === "switch_mode" && (plan !== undefined || textOf(call) !== ""));
  return leavesPlanMode ? { plan: typeof plan === "string" ? plan : textOf(call) || (call.title ?? "") } : {};
}
