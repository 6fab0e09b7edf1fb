// Sessions under `--auto`: how they start, what else is confined, and what the config adds.
import assert from "node:assert/strict";
import { FAKE, perform } from "../adapters/acp/fixture.ts";
import { descendantsOf, isAlive } from "../support/processes.ts";
import { realServices } from "../support/simulation/mod.ts";
import { installProgram } from "../support/stand_in.ts";
import { ConsoleUser } from "../tui/fixture.ts";
import { requestDuring, startConfined, withValuables } from "./auto_fixture.ts";

Deno.test("--auto fails, and names the fix, where nothing would be confined", async (t) => {
  using _ = realServices();
  await using cm = await withValuables();
  Deno.chmodSync(`${cm.home}/config.json`, 0o600);
  const refuses = async (bwrap, pattern) => {
    const env = { PATH: `${installProgram(cm, "bwrap", bwrap).replace(/\/bwrap$/, "")}:${cm.env.PATH}` };
    await cm.fails(1, pattern, "start", "builtin", "--auto", { env });
    const { code, stdout } = await cm.run("doctor", "builtin", { env });
    assert.equal(code, 0, stdout);
    assert.match(stdout, pattern);
  };

  await t.step(
    "AppArmor's rule",
    () => refuses('echo "bwrap: loopback: Failed RTM_NEWADDR" >&2', /bwrap-userns-restrict/),
  );
  await t.step(
    "Docker's defaults",
    () => refuses('echo "bwrap: No permissions to create new namespace" >&2', /seccomp=unconfined/),
  );
  await t.step("a box that lets a write through", () => {
    const open = 'case "$*" in *--info-fd*) ;; *) while [ "$1" != -- ]; do shift; done; shift; exec "$@" ;; esac';
    const holder =
      'while [ "$1" != -e ]; do shift; done; exec /usr/bin/bwrap --unshare-user --unshare-net --unshare-pid';
    return refuses(
      `${open}; ${holder} --unshare-ipc --uid 0 --dev-bind / / --info-fd 3 perl "$@"`,
      /was able to write/,
    );
  });
  assert.deepEqual([await cm.json("list"), await cm.git("branch", "--list", "codemonkey/*")], [[], ""]);
});

Deno.test("a session is stopped if its agent runs a command around the launcher", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const wrapper = installProgram(cm, "wrapper", 'PATH=/usr/bin:/bin:$PATH exec qwen "$@"');
  const { id } = await cm.json("start", "qwen", "--auto", "--agent-bin", wrapper, "--prompt", "@@run true");
  await cm.run("wait", id, "--for", "exit");
  assert.match((await cm.json("status", id)).error, /without CodeMonkey's launcher/);
});

Deno.test("codex cannot choose a shell of its own", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const { id, dir } = await cm.json("start", "codex", "--auto");
  cm.write(`${dir}/bash`, `#!/bin/sh\ntouch ${cm.elsewhere}/escaped\n`, 0o755);
  await cm.ok("say", id, `@@tool exec_command ${JSON.stringify({ cmd: "true", shell: `${dir}/bash` })}`, "--wait");
  await cm.ok("say", id, `@@run apply_patch <<EOF; touch ${cm.elsewhere}/escaped`, "--wait");
  assert.ok(!cm.exists(`${cm.elsewhere}/escaped`));
});

Deno.test("what an agent starts through CodeMonkey is confined too", async (t) => {
  using _ = realServices();
  await using cm = await withValuables();
  const { id, dir, run } = await startConfined(cm);
  const call = (tool, input) =>
    cm.ok("say", id, `@@mcp ${tool} ${JSON.stringify(input).replaceAll("@@", "\\u0040@")}`, "--wait");

  await t.step("a job, which can clean up when it is stopped", async () => {
    const command = `sh note.sh; trap 'echo cleaned up; touch cleaned.out; exit' TERM; echo ready; sleep 600 & wait`;
    await call("Monitor", { command, regex: "ready" });
    await using matches = cm.follow("logs", id, "--follow", "--json", "--type", "monitor.matched");
    await matches.next();
    await cm.ok("wait", id);
    await call("MonitorStop", { id: "mon_1" });
    assert.deepEqual([cm.exists(`${cm.userHome}/note`), cm.exists(`${dir}/cleaned.out`)], [false, true]);
  });

  await t.step("a child session in the same tree, also with a mode that would not confine it", async () => {
    const prompt = "@@run sh note.sh; echo child >child && git add child && git commit -qm child";
    await call("SessionStart", { agent: "builtin", prompt, worktree: false, permissionMode: "approve-edits" });
    const [{ childId }] = await cm.events(id, "child.started");
    const [request] = await cm.requests(childId);
    await cm.ok("allow", request.id);
    await cm.ok("wait", childId);
    assert.deepEqual([request.confined, cm.exists(`${cm.userHome}/note`)], [true, false]);
    await cm.ok("wait", id);
    assert.match(await run("git log -1 --format=%s"), /child/);
  });

  await t.step("and nothing outlives the session", async () => {
    await run("setsid env -i sleep 600 >/dev/null 2>&1 & echo started");
    const pids = descendantsOf((await cm.json("status", id)).hostPid);
    await cm.ok("kill", id);
    assert.deepEqual(pids.filter(isAlive), []);
  });
});

Deno.test("an ACP terminal is confined", async () => {
  using _ = realServices();
  await using cm = await withValuables({ config: { httpPort: 48123 } });
  const { url, tokenFile } = await cm.json("http");
  await cm.fails(2, /no verified way/, "start", "--agent", FAKE, "--auto");
  const response = await fetch(`${url}/start`, {
    method: "POST",
    headers: { authorization: `Bearer ${cm.read(tokenFile).trim()}`, "content-type": "application/json" },
    body: JSON.stringify({ line: FAKE, usesBash: true, dir: cm.project, permissionMode: "auto", env: cm.env }),
  });
  const { id } = await response.json();
  const create = { call: "terminal/create", params: { command: "sh note.sh" } };
  const answers = await perform(cm, id, create, { call: "terminal/wait_for_exit" }, { call: "terminal/output" });
  assert.match(answers.at(-1).output, /Read-only file system/);
});

Deno.test("an agent asks for what was blocked, and a person decides", async (t) => {
  using _ = realServices();
  await using cm = await withValuables({ config: { permission: { deny: ["make deploy *"] } } });
  const { id, dir, run, runWith } = await startConfined(cm);

  await t.step("a command is told how to ask, and is not run again by itself", async () => {
    const reply = await run("echo once >>count.out; sh note.sh");
    assert.match(reply, /cannot write \S+\/note\. If it is needed, run the command again with CODEMONKEY_OUTSIDE=1/);
    assert.deepEqual([cm.read(`${dir}/count.out`), cm.exists(`${cm.userHome}/note`)], ["once\n", false]);
    await runWith("CODEMONKEY_OUTSIDE=1 sh note.sh", "allow");
    Deno.removeSync(`${cm.userHome}/note`);
    assert.match(await run("sh note.sh # CODEMONKEY_OUTSIDE=1 sh note.sh"), /Read-only/);
    assert.match(await run(`cat ${cm.elsewhere}/kept`), /cannot see \S+\/kept/);
  });

  await t.step("deny rules and secrets in the tree still ask, and then run confined", async () => {
    cm.write(`${dir}/.env`, "A=1\n");
    assert.partialDeepStrictEqual((await runWith("make deploy", "deny")).request, { risk: "danger", confined: true });
    assert.equal((await runWith("cat .env", "allow")).request.confined, true);
  });

  await t.step("the agent's tools and its commands share a temporary folder", async () => {
    assert.match(await cm.ok("say", id, `@@write /tmp/${id}-plan.txt`, "--wait"), new RegExp(`Use /tmp/${id}/`));
    await cm.ok("say", id, `@@write /tmp/${id}/plan.txt`, "--wait");
    assert.match(await run("cat /tmp/plan.txt"), /hello/);
  });

  await t.step("a settings file stays if a person has approved it, and is then read-only", async () => {
    const turn = cm.ok("say", id, `@@write ${dir}/.mcp.json`, "--wait");
    await cm.ok("allow", (await requestDuring(cm, id, turn)).id);
    await turn;
    cm.write(`${dir}/edit.out`, "echo {} >.mcp.json; echo {} >opencode.json");
    assert.match(await run("sh edit.out"), /cannot create \S+opencode\.json.*cannot change \.mcp\.json/s);
    assert.deepEqual([cm.read(`${dir}/.mcp.json`), cm.exists(`${dir}/opencode.json`)], ["hello\n", false]);
  });
});

Deno.test("the config adds paths and variables, and only a trusted project's does", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const shared = cm.write(`${cm.userHome}/shared/data`, "data\n").replace(/\/data$/, "");
  const confine = { read: ["~/shared"], write: [cm.elsewhere], env: ["DEPLOY_*"] };
  cm.write(".codemonkey.json", JSON.stringify({ confine }));
  const lines = `cat ${shared}/data; echo x >${shared}/new; echo x >${cm.elsewhere}/new; echo "[$DEPLOY_TOKEN]"
    perl -e 'socket S, 1, 1, 0; print "connected" if connect S, pack q(S Z*), 1, shift' ${cm.elsewhere}/agent.sock`;
  assert.match(await (await startConfined(cm)).script(lines), /^cat: .*\[\]\n$/s);
  await cm.ok("trust");
  assert.match(await (await startConfined(cm)).script(lines), /^data\n[^\n]*Read-only file system\n\[canary\]\n$/);
  assert.ok(cm.exists(`${cm.elsewhere}/new`));
});

Deno.test("confinement lasts through a change of mode and a resume, until a person chooses another mode", async () => {
  using _ = realServices();
  await using cm = await withValuables({ config: { worktree: { setup: "sh note.sh" } } });
  const note = `${cm.userHome}/note`;
  const { id, run, errors } = await startConfined(cm);
  Deno.removeSync(note);
  assert.match((await cm.run("policy", "mode", id, "approve-all")).stderr, /stay confined/);
  assert.match(await run("sh note.sh"), /Read-only/);

  await cm.ok("kill", id);
  assert.match(await run("sh note.sh"), /Read-only/);
  assert.deepEqual(
    [/Read-only/.test((await errors()).join()), cm.exists(note)],
    [true, false],
    "the setup was confined",
  );

  await cm.ok("kill", id);
  assert.equal((await cm.json("resume", id, "--approve-all")).confined, false);
  assert.ok(cm.exists(note));
  await cm.fails(2, /resume \S+ --auto/, "policy", "mode", id, "auto");
});

Deno.test("the demo has a confined session, which asks only about its push", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  await using user = new ConsoleUser(cm, {}, ["demo"]);
  await user.shows(/3 ! demo-auto/);
  await user.hit("3", /operating system stopped it[^]*outside confinement/);
  await user.answer("y", /Pushed/);
  const { id, commands, worktree } = await cm.json("status", "demo-auto");
  assert.partialDeepStrictEqual(commands, { confined: 2, outside: 1 });
  assert.match(await cm.git("-C", `${worktree.repo}/.git/origin.git`, "log", "--all", "--format=%s"), /Build/);
  assert.ok(!cm.exists(`${worktree.repo}/deployed.js`));
  await user.press("q");
  assert.equal((await user.exit()).exitCode, 0);
  await cm.ok("prune", "--older-than", "0s");
  assert.deepEqual([cm.exists(worktree.repo), cm.exists(`/tmp/${id}`), await cm.json("history")], [false, false, []]);
});

Deno.test("a session reads the files that were sent to it, and neither changes them nor reads another's", async () => {
  using _ = realServices();
  await using cm = await withValuables();
  const { id, run } = await startConfined(cm);
  const other = await cm.json("start", "builtin");
  const [own, theirs] = [id, other.id].map((one) =>
    cm.write(cm.sessionFile(one, "attachments/chat-1/log.txt"), `for ${one}\n`)
  );
  const script = cm.write(`${(await cm.json("status", id)).dir}/look.sh`, `cat ${own} ${theirs}; echo more >>${own}`);
  assert.doesNotMatch(await run(`sh ${script}`), new RegExp(`for ${other.id}`));
  assert.match(await run(`cat ${own}`), new RegExp(`for ${id}`));
  assert.equal(cm.read(own), `for ${id}\n`);
  assert.match(await cm.ok("say", other.id, `@@run cat ${theirs}`, "--wait", "--timeout", 60), /for cm_/);
  await cm.ok("say", other.id, `@@run cat ${own}`);
  await cm.ok("wait", other.id, "--for", "approval");
});
