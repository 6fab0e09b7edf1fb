// npm runs this with Node when it installs from a git URL, in a temporary clone. It fetches Deno, and builds the package.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";

const DENO = "deno@2.9.6";

const { env } = process;
const clone = realpathSync(".");
const isTemporary = basename(clone).startsWith("git-clone");

// Before it packs a clone, npm runs `npm install` in it. In npm 10 and 11 that inherits `--global`, and so replaces the
// folder that the package is about to be unpacked into with a link to the clone, which npm then deletes.
const target = join(env.npm_config_global_prefix ?? "/", "lib/node_modules", env.npm_package_name ?? "");
if (isTemporary && existsSync(target) && realpathSync(target) === clone) {
  unlinkSync(target);
  mkdirSync(target);
}

// That `npm install` runs this script too. Only the run that packs the clone, which is told its path, has to build.
if (isTemporary && basename(env.npm_package_resolved ?? "") !== basename(clone)) process.exit(0);

const { status, error } = spawnSync("npx", ["-y", DENO, "task", "package", "--in-place"], {
  stdio: "inherit",
  env: { ...env, npm_config_global: "false", npm_config_location: "project" },
});
if (error) throw error;
process.exit(status ?? 1);
