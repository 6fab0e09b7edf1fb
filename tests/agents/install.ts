// Downloads the programs that this folder's tests run, unless they are there. `.ci/run` does this beside other work.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "../../tools/stage.ts";
import { CACHE, installAgents, provideNode } from "../support/install_agents.ts";

/** The oldest release that is said to work. It is installed apart, because its program has the same name. */
const OLDEST_CODEX = "0.157.0";
/** Other people's emulators of Telegram and Slack, and Slack's own client. Later versions of `emulate` are unrelated. */
const CHAT_PACKAGES = [
  "telegram-test-api@4.2.1",
  "emulate@0.12.2",
  "@slack/web-api@8.8.0",
  "@slack/socket-mode@3.2.0",
  "undici@7.30.5",
];
/** The oldest Node that the npm package supports. */
const OLDEST_NODE = 20;
const FOLDER = join(CACHE, "codemonkey-test-agents");

async function installOnce(name: string, npmArgs: string[]) {
  const dir = join(FOLDER, name);
  if (existsSync(join(dir, "ready"))) return dir;
  await run(["npm", "install", "--prefix", dir, ...npmArgs]);
  Deno.writeTextFileSync(join(dir, "ready"), "");
  return dir;
}

/** Returns the folders that the programs are in. */
export async function installPrograms() {
  const agents = await installAgents();
  const oldCodex = await installOnce(`codex-${OLDEST_CODEX}`, [`@openai/codex@${OLDEST_CODEX}`]);
  const chatHash = createHash("sha256").update(CHAT_PACKAGES.join()).digest("hex").slice(0, 12);
  const chatPackages = await installOnce(`chat-${chatHash}`, ["--save-exact", "--ignore-scripts", ...CHAT_PACKAGES]);
  const oldNode = join(FOLDER, `node-${OLDEST_NODE}`);
  if (!existsSync(join(oldNode, "bin/node"))) await provideNode(oldNode, OLDEST_NODE, OLDEST_NODE);
  return { agents, oldCodex, chatPackages, oldNode };
}

if (import.meta.main) await installPrograms();
