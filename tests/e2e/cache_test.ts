// Slow: it unpacks the program several times.
import assert from "node:assert/strict";
import { withMcpAgent } from "../mcp/fixture.ts";
import { IS_LINUX } from "../support/platform.ts";
import { gone, killHard } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";

/** The compiled build has no launcher. */
const PACKED = { ignore: Deno.env.has("CODEMONKEY_TESTED") };

/** Gives the sandbox a cache of its own. Returns the path of something in the unpacked folder. */
function ownCache(cm) {
  const cache = cm.env.XDG_CACHE_HOME = `${cm.root}/own cache`;
  const build = () => [...Deno.readDirSync(`${cache}/codemonkey`)].find(({ name }) => /^\w+$/.test(name)).name;
  return (path = "") => `${cache}/codemonkey/${build()}/${path}`;
}

const clear = (cm) => Deno.removeSync(cm.env.XDG_CACHE_HOME, { recursive: true });

Deno.test("commands and the daemon go on after the cache is cleared, or loses some files", PACKED, async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const unpacked = ownCache(cm);
  await cm.initRepository();
  await cm.ok("list");
  const daemon = cm.daemonPid;

  clear(cm);
  const { id } = await cm.json("start", "shell", "--sandbox", "worktree", "--", "echo made > work.txt");
  await cm.ok("wait", id, "--for", "exit");
  Deno.removeSync(unpacked("lib/bundle/main.js"));
  await cm.ok("merge", id);
  assert.equal(cm.read("work.txt"), "made\n");

  Deno.removeSync(unpacked("node_modules/@xterm/headless/lib-headless/xterm-headless.js"));
  await cm.ok("wait", (await cm.shell("echo hello")).id, "--text", "hello");
  assert.equal(cm.daemonPid, daemon);
});

Deno.test("a session restores the cache by itself, for its save and its guardian", PACKED, async () => {
  using _ = realProcesses();
  await using cm = withMcpAgent();
  ownCache(cm);
  await cm.initRepository();
  const copy = `${cm.root}/codemonkey`;
  Deno.copyFileSync(BINARY, copy);
  const start = async (...words) => JSON.parse((await cm.exec([copy, "start", "--json", ...words])).stdout);
  const agent = await start("fake", "--sandbox", "worktree");
  const stubborn = await start("shell", "--", "trap '' HUP; echo ready; sleep 600");
  await cm.ok("wait", stubborn.id, "--text", "ready");
  await killHard(cm.daemonPid);

  clear(cm);
  await killHard(stubborn.hostPid);
  await gone(stubborn.pid);

  // Only on Linux does a session outlive the file that started it.
  if (IS_LINUX) Deno.removeSync(copy);
  clear(cm);
  cm.write(`${agent.dir}/work.txt`, "precious\n");
  Deno.kill(agent.hostPid, "SIGTERM");
  await gone(agent.hostPid);
  assert.equal(await cm.git("show", `${agent.branch}:work.txt`), "precious");
});
