// Slow: it unpacks the program several times.
import assert from "node:assert/strict";
import config from "../../deno.json" with { type: "json" };
import { gone } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { GIT_PREFIX, OFFLINE_NPMRC, TARBALL } from "./npm_setup.ts";

/** A user whose home has no cache, and whose npm installs into `~/my npm`. */
function asNewUser(cm) {
  const prefix = `${cm.userHome}/my npm`;
  delete cm.env.XDG_CACHE_HOME;
  Object.assign(cm.env, { PATH: `${prefix}/bin:${Deno.env.get("PATH")}`, npm_config_prefix: prefix });
  const succeeds = async (command, options) => {
    const { code, stdout, stderr } = await cm.exec(command, options);
    assert.equal(code, 0, `${command.join(" ")}: ${stderr}`);
    return stdout;
  };
  return {
    prefix,
    succeeds,
    installed: `${prefix}/lib/node_modules/codemonkey`,
    npm: (...args) => succeeds(["npm", "--userconfig", OFFLINE_NPMRC, "--global", ...args]),
    codemonkey: (...args) => succeeds(["codemonkey", ...args]),
  };
}

const WAYS = {
  "the tarball, without install scripts": ({ npm }) => npm("install", "--ignore-scripts", TARBALL),
  "the git URL": ({ succeeds, prefix }) => succeeds(["cp", "-a", GIT_PREFIX, prefix]),
};

for (const [way, install] of Object.entries(WAYS)) {
  Deno.test(`installed from ${way}`, async (t) => {
    using _ = realProcesses();
    await using cm = await withRealAgents();
    const user = asNewUser(cm);
    const { codemonkey, succeeds, installed } = user;
    await install(user);

    await t.step("its commands never start Node, and it needs nothing outside its own folder", async () => {
      cm.write("trap/node", `#!/bin/sh\ntouch '${cm.path("started")}'; exit 1\n`, 0o755);
      const env = { PATH: `${cm.path("trap")}:${cm.env.PATH}` };
      assert.equal(await succeeds(["codemonkey", "--version"], { env }), `${config.version}\n`);
      assert.equal(await succeeds(["codemonkey", "list", "--json"], { env }), "[]\n");
      assert.ok(!cm.exists("started"));
      assert.equal(Deno.realPathSync(`${user.prefix}/bin/codemonkey`), `${installed}/dist/codemonkey`);
    });

    await t.step("the demo runs", async () => {
      await using terminal = new UserTerminal(cm, [], {
        cols: 120,
        rows: 40,
        command: ["/usr/bin/env", "codemonkey", "demo"],
      });
      await terminal.shows(/demo-edit[^]*I am a scripted agent/);
      await terminal.press("q");
      assert.equal((await terminal.exit()).exitCode, 0);
    });

    await t.step("a real agent runs", async () => {
      assert.match(await codemonkey("exec", "claude", "@@run echo made > made.txt", "--approve-all"), /^DONE/);
      assert.equal(cm.read("made.txt"), "made\n");
    });

    await t.step("it has the agent, the manual and the licences", () => {
      for (const file of ["dist/agent/node.mjs", "dist/agent/mod.d.mts", "docs/install.md", "LICENSE"]) {
        assert.ok(cm.exists(`${installed}/${file}`), file);
      }
      const schema = "docs/config.schema.json";
      assert.equal(cm.exists(`${installed}/${schema}`), cm.exists(`${ROOT}/${schema}`));
      const licenses = cm.read(`${installed}/dist/licenses.txt`);
      const bundled = [...Deno.readDirSync(`${installed}/dist/agent`)].flatMap(({ name }) =>
        Array.from(
          cm.read(`${installed}/dist/agent/${name}`).matchAll(/^\/\/ .*node_modules\/((?:@[^/]+\/)?[^/]+)/gm),
          ([, name]) => name,
        )
      );
      assert.ok(bundled.includes("core-js") && bundled.includes("openai"));
      assert.deepEqual([...new Set(bundled)].filter((name) => !licenses.includes(`=\n${name} `)), []);
    });
  });
}

Deno.test("a session outlives an upgrade, the package's removal, and then the cache's", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  await cm.initRepository();
  const { npm, codemonkey, succeeds, installed } = asNewUser(cm);
  await npm("install", TARBALL);
  const session = JSON.parse(await codemonkey("start", "shell", "--json", "--sandbox", "worktree", "--", "tr a-z A-Z"));

  await npm("install", TARBALL);
  await codemonkey("keys", session.id, "hello", "Enter");
  await codemonkey("wait", session.id, "--text", "HELLO");
  // This is what `machine add` sends to another machine.
  await succeeds(["sh", "-c", "codemonkey __copy >../copy"]);

  await npm("uninstall", "codemonkey");
  assert.ok(!cm.exists(installed));
  Deno.removeSync(`${cm.userHome}/.cache/codemonkey`, { recursive: true });
  cm.write(`${session.dir}/work.txt`, "precious\n");
  Deno.kill(session.hostPid, "SIGTERM");
  await gone(session.hostPid);
  assert.equal(await cm.git("show", `${session.branch}:work.txt`), "precious");

  const env = { XDG_CACHE_HOME: `${cm.root}/other machine` };
  assert.equal(await succeeds(["sh", "../copy", "--version"], { env }), `${config.version}\n`);
});

Deno.test("without its Deno, the command says how to get it", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const { npm, installed } = asNewUser(cm);
  await npm("install", TARBALL);
  Deno.removeSync(`${installed}/node_modules`, { recursive: true });
  const { code, stderr } = await cm.exec(["codemonkey", "list"]);
  assert.equal(code, 1);
  assert.match(stderr, /^codemonkey: npm installed no Deno .* --include=optional.*\n$/);
});
