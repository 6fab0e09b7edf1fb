// Where Claude Code keeps its files.
import { join } from "node:path";
import { namesIn } from "../../lib/store/files.ts";

/** An administrator's. */
export const MANAGED_FOLDER = Deno.build.os === "darwin"
  ? "/Library/Application Support/ClaudeCode"
  : "/etc/claude-code";
export const PROJECT_SETTINGS = [".claude/settings.json", ".claude/settings.local.json"];

export function configFolder(env: Record<string, string>): string {
  return env.CLAUDE_CONFIG_DIR || join(env.HOME ?? "/", ".claude");
}

export function pathsIn(dir: string): string[] {
  return namesIn(dir).map((name) => join(dir, name));
}
