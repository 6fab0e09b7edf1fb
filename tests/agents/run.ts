// Installs the real agents at pinned versions, then runs this folder's tests beside them, cut off from the machine:
// an empty environment, a network with loopback only, and a process namespace that ends with the run.
// Arguments go to `deno test`, as in `deno task test:agents --filter=hybrid`.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { which } from "../../lib/os/which.ts";
import { ROOT, run } from "../../tools/stage.ts";
import { CACHE, installAgents, provideNode } from "../support/install_agents.ts";
import { confined } from "../support/namespace.ts";
import { runTestFiles } from "../support/test_pool.ts";
import { prepareNpmTests } from "./npm_setup.ts";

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
/** The real agents nearly keep a core busy, and with more at once their terminals are too slow for the timing of keys. */
const JOBS_PER_CORE = 1.5;
const AS_ORDINARY_USER = ["unshare", "--user", "--map-user=1000", "--map-group=1000"];
const PROGRAMS = {
  bwrap: "bubblewrap",
  caddy: "caddy",
  chromium: "chromium",
  curl: "curl",
  unshare: "util-linux",
  ip: "iproute2",
  rg: "ripgrep",
  asciinema: "asciinema",
  zsh: "zsh",
  fish: "fish",
  ssh: "openssh-client",
  sshd: "openssh-server",
  git: "git",
  gh: "gh",
  npm: "npm",
};

const env = Deno.env.toObject();
const searched = { PATH: `${env.PATH}:/usr/sbin:/sbin` };
const missing = Object.entries(PROGRAMS).filter(([program]) => !which(program, searched, ROOT));
if (Deno.build.os !== "linux" || missing.length) {
  console.error(`These tests need Linux, and the Debian packages: ${missing.map(([, name]) => name).join(" ")}`);
  Deno.exit(1);
}

const agents = await installAgents();

const oldCodex = join(CACHE, "codemonkey-test-agents", `codex-${OLDEST_CODEX}`);
if (!existsSync(join(oldCodex, "ready"))) {
  await run(["npm", "install", "--prefix", oldCodex, `@openai/codex@${OLDEST_CODEX}`]);
  Deno.writeTextFileSync(join(oldCodex, "ready"), "");
}

const chatPackages = join(
  CACHE,
  "codemonkey-test-agents",
  `chat-${createHash("sha256").update(CHAT_PACKAGES.join()).digest("hex").slice(0, 12)}`,
);
if (!existsSync(join(chatPackages, "ready"))) {
  await run(["npm", "install", "--prefix", chatPackages, "--save-exact", "--ignore-scripts", ...CHAT_PACKAGES]);
  Deno.writeTextFileSync(join(chatPackages, "ready"), "");
}

const oldNode = join(CACHE, "codemonkey-test-agents", `node-${OLDEST_NODE}`);
const named = Deno.args.filter((arg) => arg.endsWith(".ts"));
if (!named.length || named.some((file) => /\bnpm_\w+_test\.ts$/.test(file))) {
  if (!existsSync(join(oldNode, "bin/node"))) await provideNode(oldNode, OLDEST_NODE, OLDEST_NODE);
  await prepareNpmTests(join(CACHE, "codemonkey-test-agents", "npm-cache"));
}

const folders = Object.keys(PROGRAMS).map((program) => dirname(which(program, searched, ROOT)));
const inside = {
  PATH: [...new Set([...agents, "/usr/bin", "/bin", ...folders])]
    .join(":"),
  DENO_DIR: env.DENO_DIR ?? join(CACHE, "deno"),
  OLDEST_CODEX: join(oldCodex, "node_modules/.bin/codex"),
  OLDEST_NODE: join(oldNode, "bin/node"),
  CHAT_PACKAGES: chatPackages,
  NO_COLOR: "1",
};
const files = named.length ? [] : ["tests/agents"];
const passed = await runTestFiles(["--cached-only", ...Deno.args, ...files], JOBS_PER_CORE, (command) => {
  const asUser = command.at(-1).endsWith("_as_user_test.ts") ? AS_ORDINARY_USER : [];
  const [program, ...args] = confined([...asUser, ...command], { offline: true });
  return new Deno.Command(which(program, searched, ROOT), {
    args,
    cwd: ROOT,
    clearEnv: true,
    env: inside,
    stdin: "null",
  });
});
Deno.exit(passed ? 0 : 1);
