// Installs the real agents at pinned versions, then runs this folder's tests beside them, cut off from the machine:
// an empty environment, a network with loopback only, and a process namespace that ends with the run.
// Arguments go to `deno test`, as in `deno task test:agents --filter=hybrid`.
import { dirname, join } from "node:path";
import { which } from "../../lib/os/which.ts";
import { ROOT } from "../../tools/stage.ts";
import { CACHE, INSTALL_FOLDER } from "../support/install_agents.ts";
import { confined } from "../support/namespace.ts";
import { SIMULATION_ENV } from "../support/simulation/mod.ts";
import { runTestFiles } from "../support/test_pool.ts";
import { installPrograms } from "./install.ts";
import { prepareNpmTests } from "./npm_setup.ts";

/** The real agents nearly keep a core busy, and with more at once their terminals are too slow for the timing of keys. */
const JOBS_PER_CORE = 2.5;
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

const { agents, oldCodex, chatPackages, oldNode } = await installPrograms();
const folders = Object.keys(PROGRAMS).map((program) => dirname(which(program, searched, ROOT)));
const inside = {
  PATH: [...new Set([...agents, "/usr/bin", "/bin", ...folders])]
    .join(":"),
  DENO_DIR: env.DENO_DIR ?? join(CACHE, "deno"),
  OLDEST_CODEX: join(oldCodex, "node_modules/.bin/codex"),
  OLDEST_NODE: join(oldNode, "bin/node"),
  CHAT_PACKAGES: chatPackages,
  NO_COLOR: "1",
  ...SIMULATION_ENV,
};
const files = Deno.args.some((arg) => arg.endsWith(".ts")) ? [] : ["tests/agents"];
let npmPreparation;

async function commandFor(command: string[]) {
  const file = command.at(-1);
  // The npm package is built while the other tests run.
  if (/\bnpm_\w+_test\.ts$/.test(file)) {
    await (npmPreparation ??= prepareNpmTests(join(INSTALL_FOLDER, "npm-cache")));
  }
  const asUser = file.endsWith("_as_user_test.ts") ? AS_ORDINARY_USER : [];
  const [program, ...args] = confined([...asUser, ...command], { offline: true });
  const options = { args, cwd: ROOT, clearEnv: true, env: inside, stdin: "null" };
  return new Deno.Command(which(program, searched, ROOT), options);
}

const passed = await runTestFiles(
  ["--cached-only", ...Deno.args, ...files],
  { jobsPerCore: JOBS_PER_CORE },
  commandFor,
);
Deno.exit(passed ? 0 : 1);
