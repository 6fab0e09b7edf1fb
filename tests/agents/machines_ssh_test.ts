// The whole path: a real ssh and sshd, a second user, and the real claude.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { which } from "../../lib/os/which.ts";
import { processesOf } from "../faults/strike.ts";
import { machinesOf, untilMachineIs, writeProfile } from "../machines/fixture.ts";
import { canRunSshd, startSshd } from "../machines/sshd.ts";
import { eventually } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { UserTerminal } from "../support/user_terminal.ts";

const TARGET = "user0@127.0.0.1";

Deno.test("a session on another machine, over ssh", { ignore: !canRunSshd }, async (t) => {
  using _ = realServices();
  await using server = await withRealAgents();
  await using cm = new Sandbox({ config: { notify: { enabled: false } } });
  await cm.initRepository();
  const agents = dirname(dirname(dirname(which("claude", server.env, "/"))));
  const { XDG_CACHE_HOME: _cache, NODE_COMPILE_CACHE: _compiled, ...login } = server.env;
  writeProfile(server, { ...login, PATH: "/run/agents/node_modules/.bin:/run/agents/node/bin:/usr/bin:/bin" });
  server.write(`${server.userHome}/.bashrc`, "printf 'Welcome, and no line break'\n");
  Deno.chmodSync(server.root, 0o755);
  const sshd = await startSshd(cm, [server.userHome], { shared: { "/run/agents": agents } });
  const add = (options, ...flags) => ["machine", "add", "big", TARGET, ...flags, "--", ...sshd.options(options)];
  const sshPid = () => processesOf(cm).find(({ args }) => args[0].endsWith("/ssh"))?.pid;

  await t.step("an unknown or changed host key, and a key with a passphrase, each get their fix", async () => {
    const knownHosts = cm.write(`${sshd.dir}/other_hosts`, "");
    await cm.fails(1, /host key of big is not known yet.*: ssh .* user0@127/, ...add({ knownHosts }));
    assert.equal(cm.read(knownHosts), "");
    cm.write(knownHosts, `${cm.read(`${sshd.dir}/known_hosts`).split(" ")[0]} ${cm.read(`${sshd.dir}/client.pub`)}`);
    await cm.fails(1, /host key of big has changed/, ...add({ knownHosts }));
    const key = cm.write(`${sshd.dir}/locked`, cm.read(`${sshd.dir}/client`), 0o600);
    await cm.exec(["ssh-keygen", "-q", "-p", "-P", "", "-N", "a passphrase", "-f", key]);
    await cm.fails(1, /passphrase, load it with ssh-add/, ...add({ key }));
  });

  await t.step("it asks before it installs itself", async () => {
    await using terminal = new UserTerminal(cm, add({}), { cols: 120 });
    await terminal.shows(/Copy it to ~\/.local\/bin there\? \[y\/N\]/);
    await terminal.press("y", "Enter");
    await terminal.shows(/Added big/);
    assert.partialDeepStrictEqual(await machinesOf(cm), [{ state: "up", target: TARGET }]);
  });

  const { id, dir } = await cm.json("start", "claude", "--mode", "native", "--on", "big");
  /** Starts a turn that goes on until the returned function is called. That returns the events of a follower. */
  async function beginTurn(name) {
    const after = (await cm.events(id)).at(-1).seq;
    const follower = cm.follow("logs", id, "--follow", "--json", "--since", `${after}`);
    await cm.ok("say", id, `@@run echo ${name} >${name}.txt; until [ -e ../${name} ]; do sleep 0.1; done`);
    await cm.ok("allow", (await cm.requests(id))[0].id);
    await eventually(() => cm.exists(`${dir}/${name}.txt`), "the command ran");
    return async () => {
      await using _stopped = follower;
      cm.write(`${dirname(dir)}/${name}`, "");
      const seen = [];
      while (seen.at(-1)?.type !== "turn.finished") seen.push(JSON.parse(await follower.next()));
      assert.equal(seen.at(-1).status, "completed");
      assert.deepEqual(seen, jsonLines(cm.read(`${dirname(dir)}/events.jsonl`)).slice(after, after + seen.length));
    };
  }

  await t.step("the link is killed in mid-turn", async () => {
    const finish = await beginTurn("killed");
    Deno.kill(sshPid(), "SIGKILL");
    await finish();
    assert.notEqual(Deno.statSync(`${dir}/killed.txt`).uid, Deno.uid());
  });

  await t.step("the link is frozen in mid-turn", async () => {
    const finish = await beginTurn("frozen");
    const frozen = sshPid();
    Deno.kill(frozen, "SIGSTOP");
    assert.deepEqual(await cm.json("history"), []);
    await cm.ok("kill", (await cm.shell("cat")).id);
    await untilMachineIs(cm, "unreachable");
    assert.partialDeepStrictEqual(await cm.json("list"), [{ id, state: "busy", unreachable: true }]);
    await cm.fails(1, /big is unreachable/, "say", id, "hello");
    assert.equal(sshPid(), frozen, "none of these commands waited for a new link");
    await finish();
    await eventually(() => !processesOf(cm).some(({ pid }) => pid === frozen), "the frozen ssh was ended");
  });

  await t.step("the agent's terminal can be attached to", async () => {
    const shown = await cm.json("start", "claude", "--mode", "pty", "--on", "big");
    await using terminal = new UserTerminal(cm, ["attach", shown.id], { cols: 120, rows: 40 });
    await terminal.shows(/❯ No, exit/);
    await eventually(async () => {
      if (/❯ No, exit/.test(terminal.text)) await terminal.press("Down");
      return /❯ Yes, I trust/.test(await cm.ok("screen", shown.id));
    }, "the key had arrived");
    await terminal.press("\x1d");
    assert.equal((await terminal.exit()).exitCode, 0);
  });

  await t.step("the work is merged into the checkout here", async () => {
    await cm.ok("merge", id, "--done");
    assert.deepEqual([cm.read("killed.txt"), cm.read("frozen.txt")], ["killed\n", "frozen\n"]);
  });

  await t.step("under --auto its commands run confined there, and can commit", async () => {
    const task = "@@run echo confined >auto.txt && git add auto.txt && git commit -qm Confined";
    await cm.git("config", "user.name", "Tester");
    await cm.git("config", "user.email", "tester@example.invalid");
    const result = jsonLines(await cm.ok("exec", "claude", "--auto", "--on", "big", "--json", task)).at(-1);
    assert.partialDeepStrictEqual(await cm.json("status", result.sessionId), { commands: { confined: 1, outside: 0 } });
    await cm.ok("merge", result.sessionId);
    assert.equal(await cm.git("log", "-1", "--format=%an %s", "auto.txt"), "Tester Confined");
  });
});
