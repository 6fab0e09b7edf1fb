// Does what the tests of the npm package need the registry for, before they are cut off from the network.
import { existsSync } from "node:fs";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { removeIfPresent } from "../../lib/os/files.ts";
import { ROOT, run } from "../../tools/stage.ts";

const DIR = join(ROOT, "dist/npm-test");
export const TARBALL = join(ROOT, `dist/codemonkey-${config.version}.tgz`);
/** With this config, npm installs the tarball and `PROJECT_PACKAGES` from its cache. */
export const OFFLINE_NPMRC = join(DIR, "npmrc");
/** The prefix that `npm install -g` of the git URL has filled. */
export const GIT_PREFIX = join(DIR, "prefix");
/** What a project that embeds the agent installs beside it. */
export const PROJECT_PACKAGES = [
  ...["@modelcontextprotocol/server", "typescript"].map((name) => config.imports[name].replace("npm:", "")),
  "@types/node@20.19.0",
];

async function buildTarball(cache: string) {
  await run([Deno.execPath(), "task", "--quiet", "package"]);
  const filled = join(cache, `${[Deno.version.deno, ...PROJECT_PACKAGES].join().replaceAll("/", "+")}.ready`);
  if (!existsSync(filled)) {
    await run(["npm", "install", "--cache", cache, "--prefix", join(DIR, "project"), TARBALL, ...PROJECT_PACKAGES]);
    Deno.writeTextFileSync(filled, "");
  }
  const { stdout } = await new Deno.Command("npm", { args: ["config", "get", "registry"] }).output();
  Deno.writeTextFileSync(OFFLINE_NPMRC, `offline=true\ncache=${cache}\nregistry=${new TextDecoder().decode(stdout)}`);
}

/** Installs the working tree as it is, from a repository that is then deleted. */
async function installFromGit() {
  const repository = join(DIR, "codemonkey.git");
  const git = [
    "git",
    "--git-dir",
    repository,
    "--work-tree",
    ROOT,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=t@t.invalid",
  ];
  await run(["git", "init", "--quiet", "--bare", repository]);
  await run([...git, "add", "--all"]);
  await run([...git, "commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Test"]);
  const env = {
    GZIP: "-1",
    npm_config_allow_git: "all",
    npm_config_prefer_offline: "true",
    npm_config_loglevel: "error",
  };
  await run(["npm", "install", "-g", "--prefix", GIT_PREFIX, `git+file://${repository}`], { env });
  Deno.removeSync(repository, { recursive: true });
}

/** `cache` is a folder for npm's cache, which is kept from one run to the next. */
export async function prepareNpmTests(cache: string) {
  removeIfPresent(DIR, { recursive: true });
  Deno.mkdirSync(DIR, { recursive: true });
  await Promise.all([buildTarball(cache), installFromGit()]);
}
