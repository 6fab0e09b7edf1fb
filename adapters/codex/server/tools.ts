// Describes codex's items as tool calls and their results.
import * as v from "valibot";
import type { ToolKind } from "../../../lib/core/session/events.ts";
import { unwrapShellLine, withoutOwnPrefix } from "../approvals/shell_line.ts";
import { pathsOf } from "./changes.ts";
import type { Item } from "./messages.ts";

export interface Tool {
  tool: string;
  kind: ToolKind;
  title: string;
}

const Parts = v.fallback(v.array(v.object({ text: v.nullish(v.string()) })), []);
const McpResult = v.object({ content: v.unknown() });

/** Returns null if the item is not a tool call. */
export function toolOf(item: Item, dir: string): Tool | null {
  switch (item.type) {
    case "commandExecution":
      return { tool: "exec_command", kind: "execute", title: withoutOwnPrefix(unwrapShellLine(item.command ?? "")) };
    case "fileChange":
      return { tool: "apply_patch", kind: "edit", title: pathsOf(item.changes, dir).join(", ") };
    case "mcpToolCall":
      return { tool: `mcp__${item.server}__${item.tool}`, kind: "other", title: JSON.stringify(item.arguments ?? {}) };
    case "dynamicToolCall":
      return { tool: item.tool ?? item.type, kind: "other", title: JSON.stringify(item.arguments ?? {}) };
    case "collabAgentToolCall":
      return { tool: item.tool ?? item.type, kind: "task", title: item.prompt ?? "" };
    case "webSearch":
      return { tool: "web_search", kind: "fetch", title: item.query ?? "" };
    case "imageView":
      return { tool: "view_image", kind: "read", title: item.path ?? "" };
    case "imageGeneration":
    case "contextCompaction":
    case "sleep":
      return { tool: item.type, kind: "other", title: "" };
    default:
      return null;
  }
}

export function outcomeOf(item: Item): { ok: boolean; output: string; exitCode?: number } {
  const { status, exitCode, result } = item;
  const ok = (status ?? "completed") === "completed";
  const output = item.aggregatedOutput ?? item.error?.message ??
    (v.is(McpResult, result) ? textIn(result.content) : ok ? "" : status!);
  return { ok, output, ...typeof exitCode === "number" && { exitCode } };
}

export function textIn(content: unknown): string {
  return v.parse(Parts, content).flatMap(({ text }) => text ?? []).join("\n");
}
