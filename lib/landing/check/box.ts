// Confinement for commands that run without a host. Nobody can be asked, so they reach only the hosts that a rule or a
// grant approves.
import { resolveConfig } from "../../config/resolve.ts";
import { foldersOf, removeFolders } from "../../confine/folders.ts";
import { Hosts } from "../../confine/network/hosts.ts";
import { prepareBox } from "../../confine/prepare.ts";
import { probe } from "../../confine/probe.ts";
import { confinedEnv, pathOutside } from "../../confine/view/environment.ts";
import { readOnlyPaths, removePlaceholders, undoChanges } from "../../confine/view/guarded_files.ts";
import type { Action } from "../../core/session/session.ts";
import type { CheckSpec } from "../../core/session/work.ts";
import { shellQuote } from "../../core/text/escape.ts";
import { localExecutor } from "../../executor/mod.ts";
import { removeIfPresent } from "../../os/files.ts";
import { judge } from "../../policy/judge.ts";
import {
  automaticDecision,
  imaginedConfinement,
  judgeOptionsFor,
  policyContextOf,
  projectOf,
} from "../../policy/project.ts";
import type { Worktree } from "../../worktree/types.ts";
import type { Landing } from "../context.ts";
import { endLeftovers } from "./leftovers.ts";

export interface CommandBox extends AsyncDisposable {
  env: Record<string, string>;
  wrap(spec: CheckSpec): { line: string };
  /** Returns a line about the connections that were refused, if any were. */
  remark(): string;
}

async function approverFor(
  { home, session, spec: { env, confine } }: Landing,
  tree: string,
): Promise<(action: Action) => Promise<boolean>> {
  const confinement = { ...imaginedConfinement(tree), hosts: confine!.hosts };
  const place = { project: await projectOf(session.project, env), workspace: tree, env, confinement };
  const context = policyContextOf(home, place, resolveConfig(home, session.project).config.permission);
  return (action) =>
    Promise.resolve(
      automaticDecision("auto", judge(action, context, judgeOptionsFor("auto")), action)?.decision === "allow",
    );
}

export async function openBox(
  landing: Landing,
  { worktree, place, env: given }: {
    worktree: Worktree;
    place: { dir: string; socket: string };
    env: Record<string, string>;
  },
): Promise<CommandBox> {
  const { home, paths, session: { agent }, spec: { confine, graceMs } } = landing;
  const [folders, executor] = [foldersOf(place), localExecutor];
  const env = { ...given, PATH: pathOutside(given.PATH, worktree.path) };
  const hosts = new Hosts(env, await approverFor(landing, worktree.path));
  await using resources = new AsyncDisposableStack();
  resources.defer(() => removeFolders(folders).then(() => removeIfPresent(place.dir, { recursive: true })));
  const { box, guard, shell, commandEnv } = await prepareBox({
    ...{ confinement: { ...confine!, worktree }, agent, dir: worktree.path, codemonkeyHome: home.dir },
    ...{ folders, env, executor, graceMs, connect: (url) => hosts.connect(url) },
  });
  resources.defer(async () => {
    box.close();
    await endLeftovers(landing);
    undoChanges(guard, foldersOf(paths).blocked);
    removePlaceholders(guard);
  });
  const enter = (command: string[], cwd: string): string[] =>
    box.wrap(command, { cwd, readOnly: readOnlyPaths(guard) });
  await probe((script) => enter([shell, ...script], "/"), { inside: folders.tmp, outside: [folders.root] }, {
    executor,
    env: {},
  });
  const kept = resources.move();
  return {
    env: { ...confinedEnv(env, confine!.env), ...commandEnv },
    wrap: ({ command, dir }) => ({
      line: `exec ${enter([shell, "-c", "--", command], dir).map(shellQuote).join(" ")}`,
    }),
    remark: () =>
      hosts.refusals.length
        ? `\n[CodeMonkey] This ran confined, and ${
          [...new Set(hosts.refusals)].join(", ")
        } is not in confine.hosts or a grant.\n`
        : "",
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
