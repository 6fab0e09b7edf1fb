// Recognises projects that use npm, pnpm, Yarn, Bun or Deno.
import type { Folder, Toolchain } from "./folder.ts";

const LOCKFILES = {
  pnpm: ["pnpm-lock.yaml"],
  yarn: ["yarn.lock"],
  bun: ["bun.lock", "bun.lockb"],
  npm: ["package-lock.json", "npm-shrinkwrap.json"],
};
type Manager = keyof typeof LOCKFILES;
const MANAGERS = Object.keys(LOCKFILES) as Manager[];

/** A script that only prints or exits, as the one that `npm init` writes does. */
const PLACEHOLDER = /^(\s*(echo\b("[^"]*"|'[^']*'|[^;&|"'])*|exit( \d+)?|true|false|:)\s*(&&|;|$))*$/;
const NEVER_ENDS = /--watch(All)?(?![\w=-])|\bvitest (watch|dev)\b/;
/** These watch for changes unless CI is set. */
const WATCHES_OUTSIDE_CI = /\b(react-scripts|craco|react-app-rewired) test\b/;

function managerOf(folder: Folder, declared: unknown): Manager {
  return MANAGERS.find((name) => String(declared).startsWith(`${name}@`)) ??
    MANAGERS.find((name) => LOCKFILES[name].some((file) => folder.tracks(file))) ??
    MANAGERS.find((name) => folder.find(...LOCKFILES[name])) ??
    (folder.find("pnpm-workspace.yaml") ? "pnpm" : "npm");
}

function installCommand(folder: Folder, manager: Manager): string {
  if (!LOCKFILES[manager].some((name) => folder.tracks(name))) {
    return manager === "npm" ? "npm install --no-package-lock" : `${manager} install`;
  }
  if (manager === "npm") return "npm ci";
  // Yarn 2 renamed the flag, and added this section to the lockfile.
  const isNewYarn = manager === "yarn" &&
    (folder.find(".yarnrc.yml") || /^__metadata:/m.test(folder.text("yarn.lock")));
  return `${manager} install ${isNewYarn ? "--immutable" : "--frozen-lockfile"}`;
}

function checkCommand(manager: Manager, scripts: Record<string, unknown> | undefined): string | undefined {
  for (const name of ["test", "test:ci", "check"]) {
    const script = scripts?.[name];
    if (typeof script !== "string" || PLACEHOLDER.test(script.trim()) || NEVER_ENDS.test(script)) continue;
    // `bun test` is Bun's own test runner, and not the script.
    const command = name === "test" && manager !== "bun" ? `${manager} test` : `${manager} run ${name}`;
    return WATCHES_OUTSIDE_CI.test(script) ? `CI=true ${command}` : command;
  }
}

function deno(folder: Folder, from: string): Toolchain {
  const { tasks, nodeModulesDir } = folder.json(from);
  const task = ["test", "check"].find((name) => tasks?.[name] ?? folder.json("package.json").scripts?.[name]);
  const hasTests = folder.find("test", "tests") ??
    [...folder.names(), ...folder.names("src")].find((name) => /[._]test\.[mc]?[jt]sx?$/.test(name));
  // In any other project Deno fetches what it needs as it runs.
  const needsInstall = String(nodeModulesDir) === "manual" || folder.find("package.json");
  return {
    from,
    program: "deno",
    check: task ? `deno task ${task}` : hasTests && "deno test",
    setup: needsInstall ? "deno install" : undefined,
  };
}

export function javascript(folder: Folder): Toolchain | undefined {
  const denoFile = folder.find("deno.json", "deno.jsonc", "deno.lock");
  const hasPackage = folder.find("package.json");
  if (denoFile && !(hasPackage && folder.find(...Object.values(LOCKFILES).flat()))) return deno(folder, denoFile);
  if (!hasPackage) return undefined;
  const { packageManager, scripts, dependencies, devDependencies, workspaces } = folder.json("package.json");
  const manager = managerOf(folder, packageManager);
  const hasPackages = Object.keys({ ...dependencies, ...devDependencies, ...workspaces }).length > 0 ||
    folder.find("pnpm-workspace.yaml");
  return {
    from: "package.json",
    program: manager,
    check: checkCommand(manager, scripts),
    setup: hasPackages ? installCommand(folder, manager) : undefined,
  };
}
