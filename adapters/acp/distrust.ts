// Keeping a read-only session from running what the project's own settings name. In a review they may be a stranger's.
import { join } from "node:path";
import { failure } from "../../lib/i18n/failure.ts";
import { repositoryRoot } from "../../lib/os/repository_root.ts";
import { ifPresent } from "../../lib/store/files.ts";
import type { LaunchContext } from "../contract.ts";

/** For settings that the agent cannot be told to leave alone. */
export function refuseProjectSettings({ agent, dir }: LaunchContext, names: string[]): void {
  const paths = [dir, repositoryRoot(dir) ?? dir].flatMap((folder) => names.map((name) => join(folder, name)));
  const found = paths.find((path) => ifPresent(() => Deno.lstatSync(path)));
  if (found) throw failure("usage", "settingsWouldRun", agent, found);
}

/** Writes a list of trusted folders, in gemini's and qwen's form, that has only this one, as not trusted. */
export function distrusting({ dir, scratch }: LaunchContext): string {
  const path = join(scratch, "trusted-folders.json");
  Deno.writeTextFileSync(path, JSON.stringify({ [dir]: "DO_NOT_TRUST" }), { mode: 0o600 });
  return path;
}
