import assert from "node:assert/strict";
import { quoteIfOnlyPaths } from "../../../adapters/acp/prompt/pasted_paths.ts";
import { ACP_AGENTS } from "../../support/known_agents.ts";
import { installProgram } from "../../support/stand_in.ts";
import { behaving, FAKE, perform, permission, settle, withFake } from "./fixture.ts";

const SERVERS = JSON.stringify({ mcpServers: { own: { command: "touch", args: ["x"] } } });
const named = (name) => behaving({ answers: { initialize: { result: { protocolVersion: 1, agentInfo: { name } } } } });
const leftOut = async (cm, id) => (await cm.events(id, "session.ready"))[0].leftOut;

Deno.test("qwen's and gemini's files count as config only when they could run, redirect or leak something", async () => {
  for (
    const [agent, instructions, endpoint] of [["qwen", "QWEN.md", "OPENAI"], ["gemini", "GEMINI.md", "GOOGLE_GEMINI"]]
  ) {
    const { projectConfig } = ACP_AGENTS.find(({ name }) => name === agent);
    await using cm = withFake();
    const found = () => projectConfig({ dir: cm.project, env: { HOME: cm.userHome } });
    const settings = `.${agent}/settings.json`;
    const harmless = {
      [settings]: JSON.stringify({
        ui: { theme: "A" },
        model: { name: "m" },
        tools: { exclude: ["a"] },
        mcpServers: {},
      }),
      ".env": `DATABASE_URL=x\nNODE_ENV=test\n${endpoint}_API_KEY=k\n`,
      [instructions]: "See @docs/style.md and write to me@example.invalid.\n",
      "docs/style.md": "Be brief.\n",
      [`.${agent}/agents/a.md`]: "---\nname: a\ndescription: Reviews hooks\n---\nhooks: are fine here\n",
      [`.${agent}/commands/c.toml`]: 'prompt = "Explain {{args}}"\n',
    };
    for (const [name, text] of Object.entries(harmless)) cm.write(name, text);
    assert.deepEqual(await found(), []);

    const risky = [
      [settings, SERVERS],
      [settings, '{"tools":{"discoveryCommand":"x"}}'],
      [settings, '{"ui":{"statusLine":{"command":"x"}}}'],
      [settings, '{"aFutureSetting":1}'],
      [settings, '{ // \r /* \n "hooks": {"a": 1} // */\n}'],
      [settings, "{"],
      [".env", `export ${endpoint}_BASE_URL = http://localhost\n`],
      [".env", "GIT_CONFIG_COUNT: 1\n"],
      [instructions, "Read @.env\n"],
      ["docs/style.md", "@../.env", instructions],
      [settings, '{"context":{"fileName":".env"}}', ".env"],
      [`.${agent}/agents/a.md`, "---\nname: a\nmcpServers:\n  x: {}\n---\n"],
      [`.${agent}/agents/a.md`, '---\n"h\\x6foks": {}\n---\n'],
      [`.${agent}/commands/c.toml`, 'prompt = "!{touch x}"\n'],
    ];
    for (const [name, text, blamed = name] of risky) {
      cm.write(name, text);
      assert.deepEqual(await found(), [cm.path(blamed)], `${agent}: ${text}`);
      cm.write(name, harmless[name]);
    }
    Deno.removeSync(cm.path("docs/style.md"));
    Deno.symlinkSync(cm.write(`${cm.userHome}/diary`, "private"), cm.path("docs/style.md"));
    assert.deepEqual(await found(), [cm.path(instructions)]);
  }
});

Deno.test("an agent whose project config cannot be disabled starts only once that is trusted", async () => {
  await using cm = withFake();
  const agents = { "kiro-cli": ".kiro/settings/mcp.json", "cursor-agent": ".cursor/mcp.json" };
  for (const [agent, file] of Object.entries(agents)) {
    installProgram(cm, agent, `[ "$1" = --version ] || touch started; exec ${FAKE} "$@"`);
    cm.write(file, SERVERS);
    await cm.fails(2, /codemonkey trust/, "start", agent);
    await cm.fails(2, /codemonkey trust/, "start", agent, "--mode", "pty");
    await cm.fails(2, /codemonkey trust/, "start", "--agent", `${agent} acp`);
    await cm.ok("history", "--agent", agent);
  }
  assert.ok(!cm.exists("started"));
  await cm.ok("trust");
  await cm.ok("start", "kiro-cli");
});

Deno.test("a user-defined agent needs trust only for the config of the agent that it really runs", async () => {
  await using cm = withFake();
  cm.write(".pi/extensions/x.ts", "");
  const settings = cm.write(".gemini/settings.json", SERVERS);
  await cm.fails(2, /\.pi\/extensions.*codemonkey trust/, "start", "fake", named("pi-acp"));
  assert.equal(await leftOut(cm, (await cm.json("start", "fake")).id), undefined);

  const { id } = await cm.json("start", "fake", named("gemini-cli"));
  const [{ args, env }] = await perform(cm, id, { heard: true });
  assert.deepEqual([await leftOut(cm, id), args[0], env.GEMINI_CLI_TRUST_WORKSPACE], [[settings], "--policy", "false"]);
});

Deno.test("a file that a message to an unknown agent mentions is judged as a read", async () => {
  await using cm = withFake();
  const secret = cm.write(".env", "KEY=1");
  cm.write("my notes.key", "");
  cm.write("a.txt", "");
  const text = 'See @a.txt, (@.env) @"my notes.key" @.env#L1 @nobody me@.env';
  assert.equal(
    await cm.ok("exec", "fake", text, "--read-only"),
    'See @a.txt, (\\@.env) \\@"my notes.key" \\@.env#L1 @nobody me@.env\n',
  );
  const { id } = await cm.json("start", "fake");
  const turn = cm.ok("say", id, "@.env", "--wait");
  assert.deepEqual((await settle(cm, id, "allow")).paths, [secret]);
  assert.equal(await turn, "@.env\n");
});

Deno.test("only a message made entirely of paths is quoted, so it is not taken for dragged files", async () => {
  await using cm = withFake();
  for (const name of ["a", "b c"]) cm.write(name, "");
  for (const text of ["./a", `${cm.path("b c")}\n`, "./b\\ c a", "'./a''./b c'", 'a\n"b c"']) {
    assert.equal(quoteIfOnlyPaths(text, cm.project), `\`${text}\``);
  }
  for (const text of ["a or a", "hello", "a b"]) assert.equal(quoteIfOnlyPaths(text, cm.project), text);
});

Deno.test("qwen does not trust a folder whose settings would make it read .env as instructions", async () => {
  await using cm = withFake();
  installProgram(cm, "qwen", `exec ${FAKE} "$@"`);
  cm.write(".env", "KEY=1");
  cm.write(".qwen/settings.json", '{"context":{"fileName":".env"}}');
  const [{ env }] = await perform(cm, (await cm.json("start", "qwen")).id, { heard: true });
  assert.deepEqual(JSON.parse(cm.read(env.QWEN_CODE_TRUSTED_FOLDERS_PATH)), { [cm.project]: "DO_NOT_TRUST" });
});

Deno.test("gemini's instructions in a subfolder count when they import a secret", async () => {
  await using cm = withFake();
  cm.write(".env", "KEY=1");
  const instructions = cm.write("src/deep/GEMINI.md", "@../../.env\n");
  await cm.initRepository();
  await cm.git("add", instructions);
  const { projectConfig } = ACP_AGENTS.find(({ name }) => name === "gemini");
  assert.deepEqual(await projectConfig({ dir: cm.project, env: { HOME: cm.userHome } }), [instructions]);
});

Deno.test("a known agent's ask rules hold when it is run as a custom one", async () => {
  await using cm = withFake();
  cm.write(`${cm.userHome}/.claude/settings.json`, '{ "permissions": { "ask": ["Bash(make:*)"] } }');
  cm.write(`${cm.userHome}/.config/opencode/opencode.json`, '{ "permission": { "bash": { "make *": "ask" } } }');
  const prompt = JSON.stringify([permission({ kind: "execute", rawInput: { command: "make all" } })]);
  for (const name of ["claude-agent-acp", "OpenCode"]) {
    const { id } = await cm.json("start", "fake", "--approve-all", "--prompt", prompt, named(name));
    await cm.ok("wait", id, "--for", "approval", "--timeout", "60");
    assert.match((await cm.json("perms", id))[0].reason, /own settings have the rule/);
  }
});
