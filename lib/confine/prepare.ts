// Builds a session's box, with its repository and its scripts.
import { join, resolve } from "node:path";
import type { KnownAgent } from "../../adapters/known_agent.ts";
import { KNOWN_AGENTS } from "../../adapters/registry.ts";
import { PROJECT_FILE } from "../config/resolve.ts";
import type { Box } from "./box.ts";
import { currentSystem } from "./system/current.ts";
import { saveGuard } from "./close.ts";
import { createFolders, type Folders } from "./folders.ts";
import { PrivateRepository } from "./git/private_repository.ts";
import { type Setting, settingsOf, valueOf } from "./git/seed.ts";
import { writeScripts } from "./launcher/scripts.ts";
import { loopbackPortsIn } from "./network/hosts.ts";
import type { Connect } from "./network/proxy.ts";
import { proxyEnv } from "./view/environment.ts";
import { type GuardedFilesState, planGuard } from "./view/guarded_files.ts";
import { type Layout, layoutFor } from "./view/layout.ts";
import { createPrivateHome } from "./view/private_home.ts";
import { foldersFromRoot, isWithin } from "../core/paths.ts";
import { type Executor, shellFor } from "../executor/mod.ts";
import { failure } from "../i18n/failure.ts";
import { makePrivateDir, pathExists } from "../os/files.ts";
import { which } from "../os/which.ts";
import { sessionCheckoutOf } from "../worktree/git/repository.ts";
import type { Worktree } from "../worktree/types.ts";

export interface BoxRequest {
  confinement: { worktree: Worktree; read: string[]; write: string[]; hosts: string[] };
  agent: string;
  /** The folder in the tree where the agent works. */
  dir: string;
  codemonkeyHome: string;
  /** The folder with the files that people send to the session, which commands may read. */
  attachments?: string;
  folders: Folders;
  /** The session's environment, with no folder of the tree on its PATH. */
  env: Record<string, string>;
  executor: Executor;
  connect: Connect;
  graceMs: number;
}

export interface Prepared {
  box: Box;
  layout: Layout;
  repository: PrivateRepository;
  guard: GuardedFilesState;
  /** The real shell. */
  shell: string;
  /** The variables that every confined command gets, on top of its caller's. */
  commandEnv: Record<string, string>;
  /** The folder of git hooks in the tree, if the user's config names one. */
  hooksInTree: string[];
}

function settingsNamesOf(agents: KnownAgent[]): string[] {
  return agents.flatMap(({ protectedPaths }) => protectedPaths?.names ?? []);
}

/** Returns the folder that `core.hooksPath` names. Husky's hooks in `.husky/_` only run the scripts beside that folder. */
function hooksFolderOf(settings: Setting[], tree: string, userHome: string): string[] {
  const path = valueOf(settings, "core.hookspath")?.replace(/^~(?=\/)/, userHome).replace(/\/_\/?$/, "");
  return path && resolve(tree, path) !== tree && path !== "/dev/null" ? [resolve(tree, path)] : [];
}

function requireProgram(name: string, env: Record<string, string>): string {
  const path = which(name, { PATH: `${env.PATH}:/usr/bin:/bin` }, "/");
  if (!path) throw failure("failed", "confinementNeeds", name, name);
  return path;
}

export async function prepareBox(request: BoxRequest): Promise<Prepared> {
  const { confinement: { worktree, read, write, hosts }, agent, dir, folders, env, executor, connect } = request;
  const checkout = await sessionCheckoutOf(worktree, { env });
  if (!checkout) throw failure("failed", "worktreeInTheWay", worktree.path);
  const [tree, userHome] = [checkout.root, env.HOME || "/nonexistent"];
  const programs = { perl: requireProgram("perl", env), git: requireProgram("git", env), shell: shellFor(env) };
  const settings = await settingsOf(checkout, { env });
  const hooks = hooksFolderOf(settings, tree, userHome);
  const hooksInTree = hooks.filter((path) => isWithin(path, tree));

  createFolders(folders);
  const privateHome = createPrivateHome(folders.home, userHome);
  const layout = layoutFor({
    ...{ worktree, checkout, env, codemonkeyHome: request.codemonkeyHome, privatePaths: privateHome.paths, write },
    read: [...read, ...hooks.filter((path) => !isWithin(path, tree) && !isWithin(path, checkout.gitDir))],
  });
  if (request.attachments) {
    makePrivateDir(request.attachments);
    layout.readable.push(request.attachments);
  }
  const ownFolders = settingsNamesOf(KNOWN_AGENTS.filter(({ name }) => name === agent))
    .filter((name) => name.endsWith("/")).map((name) => name.slice(0, -1));
  const workFolders = foldersFromRoot(dir).filter((folder) => isWithin(folder, tree));
  const guard = planGuard({
    ...{ tree, origin: worktree.repo, dir },
    names: [PROJECT_FILE, ...settingsNamesOf(KNOWN_AGENTS).map((name) => name.replace(/\/$/, ""))],
    urgent: [...workFolders.flatMap((folder) => ownFolders.map((name) => join(folder, name))), ...hooksInTree],
  });
  saveGuard(folders, guard);

  // The placeholders are ignored, because `git clean` would otherwise fail to remove them.
  const ignored = guard.placeholders.map((path) => `${path.slice(tree.length)}/`);
  const holdsProgram = (folder: string): boolean =>
    Object.values(programs).some((path) => [path, Deno.realPathSync(path)].some((one) => isWithin(one, folder)));
  const beside = (folder: string): boolean => holdsProgram(join(folder, "../bin"));
  const repository = await PrivateRepository.create(
    { folders, env, executor },
    { checkout, settings, userHome, ignored },
    { worktree, programs: layout.readable.filter((path) => pathExists(path) && (holdsProgram(path) || beside(path))) },
  );
  const forwardedPorts = loopbackPortsIn(hosts, env, privateHome.settings);
  const options = { layout, folders, env, executor, connect, forwardedPorts, graceMs: request.graceMs };
  const box = await (await currentSystem()).openBox(options);

  const commandEnv = {
    ...proxyEnv(box.proxyPort, env),
    ...{ SHELL: programs.shell, TMPDIR: folders.tmp, MISE_TRUSTED_CONFIG_PATHS: tree },
    // Husky would fail to write its hooks, and take the installation of the project's packages with it.
    ...hooksInTree.length && { HUSKY: "0" },
    ...box.env,
  };
  const { PATH = "", HOME = "" } = env;
  writeScripts({ box, folders, tree, programs, gitEnv: { PATH, HOME, GIT_OPTIONAL_LOCKS: "0", ...box.env } });
  return { box, layout, repository, guard, shell: programs.shell, commandEnv, hooksInTree };
}
