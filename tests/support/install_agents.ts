// Installs the real agents at pinned versions, for the tests and the benchmark.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { which } from "../../lib/os/which.ts";
import { ROOT, run } from "../../tools/stage.ts";

const PACKAGES = [
  "opencode-ai@1.19.5",
  "@openai/codex@0.177.4",
  "@anthropic-ai/claude-code@2.1.358",
  "@qwen-code/qwen-code@0.24.4",
  "@google/gemini-cli@0.72.0",
  "acpx@0.19.1",
  "@modelcontextprotocol/server-everything@2026.8.31",
];
/** qwen needs it. */
const NODE = 22;

const env = Deno.env.toObject();
export const CACHE = env.XDG_CACHE_HOME || join(homedir(), ".cache");
export const INSTALL_FOLDER = join(CACHE, "codemonkey-test-agents");

/** Puts a Node from `oldest` to `newest` in `dir`/bin: this machine's own, or else conda-forge's. */
export async function provideNode(dir: string, oldest = NODE, newest = Infinity) {
  if (existsSync(dir)) Deno.removeSync(dir, { recursive: true });
  const node = which("node", env, ROOT);
  const version = new TextDecoder().decode(new Deno.Command(node, { args: ["--version"] }).outputSync().stdout);
  if (parseInt(version.slice(1)) >= oldest && parseInt(version.slice(1)) <= newest) {
    Deno.mkdirSync(join(dir, "bin"), { recursive: true });
    return Deno.symlinkSync(node, join(dir, "bin/node"));
  }
  if (!which("micromamba", env, ROOT)) {
    throw new Error(`These tests need Node ${oldest}, or micromamba to fetch it`);
  }
  await run(["micromamba", "create", "-y", "-q", "-p", dir, "-c", "conda-forge", `nodejs=${oldest}`]);
}

/** Installs npm packages into a folder of their own, unless they are there, and returns the folder. */
export async function installOnce(packages: string[], { npmFlags = [], withNode = false } = {}) {
  const dir = join(INSTALL_FOLDER, createHash("sha256").update(packages.join()).digest("hex").slice(0, 12));
  if (existsSync(join(dir, "ready"))) return dir;
  Deno.mkdirSync(dir, { recursive: true });
  if (withNode) await provideNode(join(dir, "node"));
  await run(["npm", "install", "--prefix", dir, "--save-exact", ...npmFlags, ...packages], {
    env: { PATH: `${dir}/node/bin:${env.PATH}` },
  });
  Deno.writeTextFileSync(join(dir, "ready"), "");
  return dir;
}

/** Returns the folders to put first on the PATH. */
export async function installAgents() {
  const dir = await installOnce(PACKAGES, { withNode: true });
  return [join(dir, "node_modules/.bin"), join(dir, "node/bin")];
}
