// Proves that confinement works on this machine, by running a command that tries to get out.
import { join } from "node:path";
import { type Executor, localExecutor } from "../executor/mod.ts";
import { failure } from "../i18n/failure.ts";
import { pathExists, removeIfPresent } from "../os/files.ts";
import { withTempDir } from "../worktree/git/disk.ts";
import { currentSystem } from "./system/current.ts";
import { createFolders, foldersOf, removeFolders } from "./folders.ts";
import { layoutOfProbe } from "./view/layout.ts";

export interface ProbePlaces {
  /** A folder that commands can write in. */
  inside: string;
  /** Folders that this user can write in, and commands must not. */
  outside: string[];
}

/** Runs a shell script through `wrap`, and throws unless its write inside arrives and none of those outside does. */
export async function probe(
  wrap: (script: string[]) => string[],
  { inside, outside }: ProbePlaces,
  { executor, env }: { executor: Executor; env: Record<string, string> },
): Promise<void> {
  const [proof, ...escapes] = [inside, ...outside].map((dir) => join(dir, `.codemonkey-probe-${Deno.pid}`));
  const script = ["-c", 'for file; do (: >"$file") 2>/dev/null; done; exit 0', "sh", proof!, ...escapes];
  const child = executor.spawn(wrap(script), { cwd: inside, env });
  const [errors] = await Promise.all([new Response(child.stderr).text(), child.stdout.cancel(), child.exited]);
  const [hasRun, escaped] = [pathExists(proof!), escapes.find(pathExists)];
  for (const path of [proof!, ...escapes]) removeIfPresent(path);
  if (escaped) throw failure("failed", "confinementLeaks", escaped);
  if (!hasRun) throw (await currentSystem()).explainFailure(errors);
}

/** Opens a box around an empty folder and probes it. Throws a failure that names the fix if confinement cannot work. */
export function checkConfinement(env: Record<string, string>): Promise<void> {
  const executor = localExecutor;
  return withTempDir(async (temporary) => {
    const dir = Deno.realPathSync(temporary);
    const folders = foldersOf({ dir: `${dir}/probe-${crypto.randomUUID()}`, socket: `${dir}/probe.sock` });
    const layout = layoutOfProbe(dir, env);
    try {
      createFolders(folders);
      Deno.mkdirSync(layout.tree);
      const connect = (): Promise<never> => Promise.reject(new Error("The probe has no network"));
      const options = { layout, folders, env, executor, connect, forwardedPorts: [], graceMs: 0 };
      const box = await (await currentSystem()).openBox(options);
      const wrap = (script: string[]): string[] => box.wrap(["/bin/sh", ...script], { cwd: "/", readOnly: [] });
      await probe(wrap, { inside: layout.tree, outside: [dir] }, { executor, env: {} }).finally(() => box.close());
    } finally {
      await removeFolders(folders);
    }
  });
}
