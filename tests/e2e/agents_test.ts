import assert from "node:assert/strict";
import { killsUserProcesses } from "../../lib/os/logind.ts";
import { isAlive } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { installProgram, startStandIn } from "../support/stand_in.ts";

Deno.test("the program is --agent-bin, then CODEMONKEY_<AGENT>, then the config's, then the PATH's", async () => {
  await using cm = new Sandbox();
  const [flag, variable, configured] = ["flag", "variable", "configured", "opencode"].map((name) =>
    installProgram(cm, name, `echo I am ${name}; exit 1`)
  );
  await cm.fails(1, /I am opencode/, "start", "opencode");
  cm.configure({ agents: { opencode: { command: configured, mode: "native" } } });
  await cm.fails(1, /I am configured/, "start", "opencode");
  cm.env.CODEMONKEY_OPENCODE = variable;
  await cm.fails(1, /I am variable/, "start", "opencode");
  await cm.fails(1, /I am flag/, "start", "opencode", "--agent-bin", flag);
  assert.partialDeepStrictEqual((await cm.json("adapters"))[0], { path: variable, defaultMode: "native" });
  cm.configure({ agents: { opencod: { mode: "native" } } });
  await cm.fails(2, /config\.json:1: unknown agent "opencod".*"opencode"/, "list");
});

Deno.test("a credential comes from CODEMONKEY_AUTH_<METHOD>, then <METHOD>, then the config", async () => {
  await using cm = new Sandbox({ config: { auth: { "a-key": "config", "b-key": "config", "c-key": "config" } } });
  const env = { A_KEY: "plain", CODEMONKEY_AUTH_A_KEY: "addressed", B_KEY: "plain" };
  const { id } = await cm.shell("echo $A_KEY $B_KEY $C_KEY", { env });
  await cm.ok("wait", id, "--text", "^addressed plain config$");
  assert.deepEqual(Object.values((await cm.json("config")).config.auth), Array(3).fill("********"));
});

Deno.test("an attachment is checked by its content, kept with the session, and refused where it cannot be used", async () => {
  await using cm = new Sandbox();
  Deno.writeFileSync(cm.path("really-jpeg.png"), Uint8Array.fromHex("ffd8ffe0"));
  Deno.writeFileSync(cm.path("huge.png"), Uint8Array.fromHex("89504e47"));
  Deno.truncateSync(cm.path("huge.png"), 21 * 1024 * 1024);
  const sound = cm.write("a.ogg", "OggS");
  const { id } = await startStandIn(cm);
  await cm.fails(2, /Cannot attach .*missing/, "say", id, "x", "--image", "missing");
  await cm.fails(2, /supported formats: png, jpg, gif, webp/, "say", id, "x", "--image", sound);
  await cm.fails(2, /larger than 20 MiB/, "say", id, "x", "--image", "huge.png");
  await cm.fails(2, /opencode does not accept audio/, "say", id, "x", "--audio", sound);
  assert.deepEqual(await cm.events(id, "message.user"), []);

  await cm.ok("say", id, "say seen", "--image", "really-jpeg.png", "--image", "really-jpeg.png", "--wait");
  const [{ attachments }] = await cm.events(id, "message.user");
  assert.deepEqual(attachments.map(({ mime }) => mime), ["image/jpeg", "image/jpeg"]);
  assert.ok(attachments[0].path.startsWith(cm.sessionFile(id, "attachments")) && cm.exists(attachments[0].path));
  await cm.fails(2, /shell has no mode that can be set/, "set-mode", (await cm.shell("cat")).id, "plan");
});

Deno.test("doctor reports a missing agent with its fix, and a hang as a hang that leaves no process", async () => {
  await using cm = new Sandbox();
  const all = await cm.json("doctor");
  assert.deepEqual(
    all.checks.filter(({ name }) => !["logout", "auto"].includes(name)).map(({ name, ok }) => [name, ok]),
    [
      ["home", true],
      ["config", true],
      ["daemon", true],
      ["git", true],
    ],
  );
  const missing = await cm.run("doctor", "opencode");
  assert.equal(missing.code, 7);
  assert.match(missing.stdout, /opencode +not installed\n +→ npm install -g opencode-ai/);

  installProgram(
    cm,
    "opencode",
    `[ "$1" = --version ] && exec echo opencode 9.8.7\ntrap '' TERM; sleep 600 & echo $$ $! > pids; echo waiting for a browser; wait`,
  );
  const hung = await cm.run("doctor", "opencode", "--timeout", "3", "--json");
  assert.equal(hung.code, 4);
  assert.partialDeepStrictEqual(JSON.parse(hung.stdout).agents, [{ status: "hung", version: "9.8.7" }]);
  assert.deepEqual(cm.read("pids").trim().split(" ").map(Number).filter(isAlive), []);

  const broken = await cm.run(
    "doctor",
    "opencode",
    "--agent-bin",
    installProgram(cm, "other", "echo no libc >&2; exit 1"),
  );
  assert.equal(broken.code, 1);
  assert.match(broken.stdout, /does not work[^]*no libc/);
});

Deno.test("doctor works with a broken config, and names it", async () => {
  await using cm = new Sandbox({ config: "{ broken" });
  const { code, stdout } = await cm.run("doctor");
  assert.equal(code, 1);
  assert.match(stdout, /✗ +home .*not private[^]*chmod 600[^]*✗ +config .*config\.json:1/);
});

Deno.test("systemd's settings say whose processes a logout ends", async () => {
  await using cm = new Sandbox();
  const kills = (user) => killsUserProcesses(user, `${cm.project}/`);
  assert.equal(kills("tester"), false);
  cm.write("usr/lib/systemd/logind.conf", "[Login]\n#KillUserProcesses=yes\n#KillOnlyUsers=\n#KillExcludeUsers=root\n");
  assert.deepEqual([kills("tester"), kills("root")], [true, false]);
  cm.write("etc/systemd/logind.conf.d/mine.conf", "[Login]\r\nKillUserProcesses = no\r\n");
  assert.equal(kills("tester"), false);
  cm.write("etc/systemd/logind.conf.d/only.conf", "KillOnlyUsers=guest tester\n");
  assert.deepEqual([kills("tester"), kills("other")], [true, false]);
});

Deno.test("a release that is too old is refused by name, even if it would hang, and doctor says so", async () => {
  await using cm = new Sandbox();
  const install = (version, rest) =>
    installProgram(
      cm,
      "codex",
      `[ "$1" = --version ] && echo >> ${cm.root}/asked && exec echo codex-cli ${version}\n${rest}`,
    );
  install("0.99.0", "exec sleep 600");
  for (const mode of ["native", "hybrid", "pty"]) {
    const refusal = new RegExp(`codex 0.99.0 is too old for ${mode} mode, which needs 0\\.1\\d\\d.*npm install`);
    await cm.fails(7, refusal, "start", "codex", "--mode", mode);
  }
  install("0.99.0", "exit 1");
  await cm.fails(7, /too old/, "exec", "codex", "hi");
  const { code, stdout } = await cm.run("doctor", "codex");
  assert.equal(code, 7);
  assert.match(stdout, /✗ +codex +too old +0\.99\.0[^]*pty mode needs 0\.1\d\d[^]*→ npm install/);

  // One that is new enough is asked only once, and a build from source has no version to check.
  for (const version of ["1.0.0", "0.0.0"]) {
    Deno.removeSync(`${cm.root}/asked`);
    install(version, "echo started >&2; exit 1");
    for (const _ of [1, 2]) await cm.fails(1, /started/, "start", "codex");
    assert.equal(cm.read(`${cm.root}/asked`), "\n");
  }
});

Deno.test("doctor keeps an agent out of a project whose config is not trusted", async () => {
  await using cm = new Sandbox();
  installProgram(cm, "codex", `pwd >> ${cm.root}/folders; exit 1`);
  const entersProject = async () => {
    cm.write(`${cm.root}/folders`, "");
    await cm.run("doctor", "codex");
    return cm.read(`${cm.root}/folders`).includes(cm.project);
  };
  cm.write(".codex/hooks.json", "{}");
  assert.equal(await entersProject(), false);
  await cm.ok("trust");
  assert.equal(await entersProject(), true);
});
