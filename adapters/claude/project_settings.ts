// Without its terminal, Claude Code never asks whether to trust a folder, and runs the hooks and servers of any.
import { dirname, join } from "node:path";
import * as v from "valibot";
import { repositoryRoot } from "../../lib/os/repository_root.ts";
import { ifPresent, parseIfWhole } from "../../lib/store/files.ts";
import type { LaunchContext } from "../contract.ts";
import { PROJECT_SETTINGS } from "./folders.ts";

/** Any other key may name a command, a variable or an endpoint. */
const INERT = ["$schema", "permissions", "model", "attribution", "includeCoAuthoredBy", "outputStyle"];

const Trusted = v.object({ hasTrustDialogAccepted: v.literal(true) });
const Known = v.object({ projects: v.record(v.string(), v.unknown()) });
const Denying = v.object({ permissions: v.object({ deny: v.array(v.string()) }) });

/** Undefined when it is not there, and null when it cannot be read. */
function jsonIn(path: string): object | null | undefined {
  const info = ifPresent(() => Deno.statSync(path));
  if (!info) return undefined;
  return info.isFile ? parseIfWhole(new TextDecoder().decode(Deno.readFileSync(path))) : null;
}

function isTrusted({ env, project }: LaunchContext): boolean {
  const known = jsonIn(join(env.CLAUDE_CONFIG_DIR || (env.HOME ?? "/"), ".claude.json"));
  for (let folder = project; v.is(Known, known); folder = dirname(folder)) {
    if (v.is(Trusted, known.projects[folder])) return true;
    if (folder === "/") break;
  }
  return false;
}

/** Null when the project's settings can be loaded. Otherwise the denials in them, which must hold all the same. */
export function denialsWithoutProject(context: LaunchContext): string[] | null {
  const { dir, env, mode, readOnly } = context;
  // In the home folder, those files are the user's own.
  const folders = [...new Set([dir, repositoryRoot(dir) ?? dir])].filter((folder) => folder !== env.HOME);
  const files = folders.flatMap((folder) =>
    PROJECT_SETTINGS.map((name) => ({ folder, settings: jsonIn(join(folder, name)) }))
  );
  const runsThings = folders.some((folder) => jsonIn(join(folder, ".mcp.json")) !== undefined) ||
    files.some(({ settings }) => settings === null || Object.keys(settings ?? {}).some((key) => !INERT.includes(key)));
  if (!readOnly && (mode !== "native" || !runsThings || isTrusted(context))) return null;
  // A path with one leading slash starts at the folder whose settings name it.
  return files.flatMap(({ folder, settings }) =>
    v.is(Denying, settings)
      ? settings.permissions.deny.map((rule) =>
        rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool) => `${tool}(/${folder}/`)
      )
      : []
  );
}
