// codex loads a project's config only if it trusts the folder. We set the trust by flag, so any answer that the user
// has given to codex is neither used nor changed.
import { foldersFromRoot } from "../../../lib/core/paths.ts";
import type { LaunchContext } from "../../contract.ts";
import { flagsFor } from "../flags.ts";
import { PLUGIN_CATALOGUES, projectConfig } from "./project_config.ts";

export type Trust = "trusted" | "untrusted";

/** Returns null if nothing in the project needs trust, so that codex can follow the user's own config. */
export async function projectTrustOf(context: LaunchContext): Promise<Trust | null> {
  if (context.readOnly || context.confinement || context.untrusted.length) return "untrusted";
  return (await projectConfig(context)).length ? "trusted" : null;
}

/** Sets the trust for both forms of each path. codex looks up a folder by its real path first, then as it was given. */
export function folderTrustFlags(dir: string, trust: Trust): string[] {
  const folders = [dir, Deno.realPathSync(dir)].flatMap(foldersFromRoot);
  return flagsFor({ projects: Object.fromEntries(folders.map((folder) => [folder, { trust_level: trust }])) });
}

export function trustFlags({ dir, untrusted }: LaunchContext, trust: Trust | null): string[] {
  if (!trust) return [];
  // codex reads a plugin catalogue even in an untrusted folder, so plugins must be turned off.
  const hasCatalogue = untrusted.some((path) => PLUGIN_CATALOGUES.some((name) => path.endsWith(`/${name}`)));
  return [...folderTrustFlags(dir, trust), ...hasCatalogue ? flagsFor({ "features.plugins": false }) : []];
}
