import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

async function shown(cm, line) {
  const session = await cm.shell(line);
  await cm.ok("wait", session.id, "--for", "exit");
  return { ...session, screen: await cm.ok("screen", session.id) };
}

Deno.test("a config with a BOM, CRLF, comments and trailing commas reads as a clean one, and is reread", async () => {
  await using cm = new Sandbox({ config: { cols: 90, env: { A: "// no comment" } } });
  const clean = await cm.json("config");
  assert.partialDeepStrictEqual(clean.config, { cols: 90, rows: 40, env: { A: "// no comment" } });
  cm.configure('\ufeff// mine\r\n{\r\n\t"cols": 90, /* wide */\r\n\t"env": {"A": "// no comment",},\r\n}\r\n');
  assert.deepEqual(await cm.json("config"), clean);
  for (const empty of ["", "// nothing yet\n"]) {
    cm.configure(empty);
    assert.equal((await cm.json("config")).config.cols, 120);
  }
});

Deno.test("a broken config names its file and line, and does not stop kill", async () => {
  await using cm = new Sandbox();
  const { id } = await cm.shell("cat");
  cm.configure('{\n  "rows": 30,\n  "colls": 80\n}');
  await cm.fails(2, /config\.json:3: unknown key "colls".*"cols"/, "list");
  await cm.fails(2, /config\.json:3/, "start", "shell");
  assert.equal((await cm.json("kill", id)).state, "exited");
  await cm.ok("stop-daemon");
});

Deno.test("config shows each value's source, and masks secrets", async () => {
  const env = {
    API_KEY: "hunter2",
    PROXY: "http://me:hunter2@proxy",
    ODD: "sk-hunter2aaaaaaaaaaaaaaaaaaaaaa",
    EDITOR: "vi",
  };
  await using cm = new Sandbox({
    config: { cols: 90, rows: 20, env, agents: { opencode: { args: ["--password", "hunter2"] } } },
  });
  const project = cm.write(".codemonkey.json", '{"rows": 30}');
  const sources = Object.fromEntries((await cm.json("config")).settings.map(({ key, source }) => [key, source]));
  assert.partialDeepStrictEqual(sources, { killGraceMs: "default", cols: `${cm.home}/config.json`, rows: project });
  for (const output of [await cm.ok("config"), await cm.ok("config", "--json")]) {
    assert.doesNotMatch(output, /hunter2/);
    assert.match(output, /"vi"/);
  }
});

Deno.test("a project file names no command and sets no variable until its exact content is trusted", async () => {
  await using cm = new Sandbox();
  await cm.fails(2, /no \.codemonkey\.json/, "trust");
  await cm.initRepository();
  const settings = { cols: 50, agents: { shell: { env: { FROM: "project" } } } };
  const file = cm.write(".codemonkey.json", JSON.stringify(settings));
  cm.write("sub/keep", "");
  const line = 'stty size; echo "[$FROM]"';

  const untrusted = await shown(cm, line);
  assert.equal(untrusted.screen, "40 50\n[]\n");
  assert.partialDeepStrictEqual(untrusted.notices, [{ kind: "untrusted", args: [file, "agents.shell.env.FROM"] }]);
  assert.match((await cm.run("start", "shell", "--dir", "sub", "--", "true")).stderr, /not trusted.*codemonkey trust/);

  assert.match(await cm.ok("trust", { cwd: cm.path("sub") }), /agents\.shell\.env\.FROM +"project"/);
  assert.equal((await shown(cm, line)).screen, "40 50\n[project]\n");
  await cm.ok("trust", "--revoke");
  assert.equal((await shown(cm, line)).screen, "40 50\n[]\n");
  await cm.ok("trust");
  cm.write(file, JSON.stringify(settings).replace("project", "changed"));
  assert.equal((await shown(cm, line)).screen, "40 50\n[]\n");
});

Deno.test("a project file that is a pipe is refused, not waited for", async () => {
  await using cm = new Sandbox();
  await cm.exec(["mkfifo", ".codemonkey.json"]);
  await cm.fails(2, /must be a regular file/, "list");
});

Deno.test("people read Chinese by config or by locale, while help stays English", async () => {
  await using cm = new Sandbox();
  const chinese = { env: { LANG: "zh_CN.UTF-8" } };
  assert.match(await cm.ok("list", chinese), /没有运行中的会话/);
  assert.match(await cm.ok("list", "--help", chinese), /List the running sessions/);
  await cm.fails(3, /没有会话“x”/, "status", "x", chinese);
  cm.configure({ language: "en" });
  assert.match(await cm.ok("list", chinese), /No sessions/);
  cm.configure({ language: "zh" });
  await cm.fails(2, /未知命令/, "lst");
  await cm.shell("cat");
  assert.match(await cm.ok("list"), /状态.*\n○.*空闲/);
});
