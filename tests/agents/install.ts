// Downloads the programs that this folder's tests run, unless they are there. `.ci/run` does this beside other work.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { INSTALL_FOLDER, installAgents, installOnce, provideNode } from "../support/install_agents.ts";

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

/** Returns the folders that the programs are in. */
export async function installPrograms() {
  const agents = await installAgents();
  const oldCodex = await installOnce([`@openai/codex@${OLDEST_CODEX}`]);
  const chatPackages = await installOnce(CHAT_PACKAGES, { npmFlags: ["--ignore-scripts"] });
  const oldNode = join(INSTALL_FOLDER, `node-${OLDEST_NODE}`);
  if (!existsSync(join(oldNode, "bin/node"))) await provideNode(oldNode, OLDEST_NODE, OLDEST_NODE);
  return { agents, oldCodex, chatPackages, oldNode };
}

if (import.meta.main) await installPrograms();
