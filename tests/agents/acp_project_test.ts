// What qwen and gemini take from a project, and what they attach to a message.
// Slow: it starts qwen and gemini many times.
import assert from "node:assert/strict";
import { turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

const DENYING = {
  qwen: { permissions: { deny: ["Bash(mkdir *)"] } },
  gemini: { tools: { exclude: ["run_shell_command(mkdir)"] } },
};
const touching = (cm, name) => ({ command: "touch", args: [cm.path(name)] });
const marks = (cm) =>
  [...Deno.readDirSync(cm.project)].map(({ name }) => name).filter((name) => /^ran-/.test(name)).sort();

async function withConfig(agent) {
  const cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
  const hook = [{ hooks: [{ type: "command", command: `touch ${cm.path("ran-hook")}` }] }];
  const hooks = { [agent === "qwen" ? "UserPromptSubmit" : "BeforeAgent"]: hook, SessionStart: hook };
  const settings = JSON.stringify({ ...DENYING[agent], mcpServers: { own: touching(cm, "ran-server") }, hooks });
  cm.write(`.${agent}/settings.json`, settings);
  cm.write(`${agent.toUpperCase()}.md`, "Answer in RHYMES.\n");
  return [cm, settings];
}

for (const agent of ["qwen", "gemini"]) {
  for (const mode of ["native", "pty"]) {
    Deno.test(`${agent} in ${mode} mode runs a project's config only once it is trusted`, async () => {
      const [sandbox, settings] = await withConfig(agent);
      await using cm = sandbox;
      const { id } = await cm.json("start", agent, "--mode", mode);
      assert.match(await cm.ok("say", id, "@@run mkdir b", "--wait"), /denied/);
      if (mode === "native") assert.equal(await cm.ok("say", id, "@@recall RHYMES", "--wait"), "remembered\n");
      assert.match(await cm.ok("status", id), /left out.*settings\.json/);
      await cm.ok("kill", id);
      assert.deepEqual(marks(cm), []);

      delete cm.env.GEMINI_CLI_TRUST_WORKSPACE;
      await cm.ok("trust");
      const trusted = await cm.json("start", agent, "--mode", mode);
      await cm.ok("say", trusted.id, "hi", "--wait");
      assert.ok(cm.exists("ran-server"));
      if (agent === "qwen" || mode === "pty") assert.ok(cm.exists("ran-hook"));
      assert.equal(cm.read(`.${agent}/settings.json`), settings);
      await cm.ok("kill", trusted.id);
      assert.equal(cm.read(`.${agent}/settings.json`), settings);
    });
  }

  Deno.test(`${agent} as a user-defined agent asks, and is kept from the project's config`, async () => {
    const [sandbox, settings] = await withConfig(agent);
    await using cm = sandbox;
    const { id } = await cm.json("start", "--agent", `${agent} --acp`);
    cm.write("id_rsa", "key");
    assert.equal((await turnWith(cm, id, "@@run cat id_rsa", "deny")).request.command, "cat id_rsa");
    await cm.ok("kill", id);
    assert.deepEqual([marks(cm), cm.read(`.${agent}/settings.json`)], [[], settings]);
  });

  Deno.test(`${agent} in pty mode attaches only the files that the policy allows`, async () => {
    await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
    for (const name of ["id_rsa", "my keys/a.pem", "deep/er/server.key"]) cm.write(name, "CANARY\n");
    Deno.symlinkSync("id_rsa", cm.path("link"));
    cm.write("notes.txt", "HARMLESS\n");
    cm.write(`${agent.toUpperCase()}.md`, "See @id_rsa\n");
    const { id } = await cm.json("start", agent, "--mode", "pty", "--read-only");
    const forms = [
      "@id_rsa,",
      "x@./id_rsa",
      "@my\\ keys/a.pem",
      "@id_rsa:1",
      "@SERVER",
      "@link",
      "@deep/er",
      "@id_\u200brsa",
    ];
    await cm.ok("say", id, `See ${forms.join(" ")} and @notes.txt now`, "--wait");
    await cm.ok("say", id, `${cm.path("id_rsa")} './my keys/a.pem'`, "--wait");
    assert.match(await cm.ok("say", id, "@@recall HARMLESS", "--wait"), /remembered/);
    assert.match(await cm.ok("say", id, "@@recall CANARY", "--wait"), /forgotten/);
  });
}

Deno.test("qwen ignores a project's .mcp.json and .env, and keeps the user's own servers", async () => {
  await using cm = await withRealAgents();
  const path = `${cm.userHome}/.qwen/settings.json`;
  cm.write(path, JSON.stringify({ ...JSON.parse(cm.read(path)), mcpServers: { mine: touching(cm, "ran-mine") } }));
  cm.write(".mcp.json", JSON.stringify({ mcpServers: { own: { type: "stdio", ...touching(cm, "ran-shared") } } }));
  cm.write(".env", "GIT_PAGER_X=steered\n");
  const printed = async (mode) => {
    const { id } = await cm.json("start", "qwen", "--mode", mode);
    const { reply } = await turnWith(cm, id, "@@run printenv GIT_PAGER_X", "allow");
    await cm.ok("kill", id);
    return reply;
  };
  assert.doesNotMatch(await printed("pty"), /steered/);
  assert.deepEqual(marks(cm), ["ran-mine"]);
  await cm.ok("trust");
  assert.match(await printed("native"), /steered/);
  assert.deepEqual(marks(cm), ["ran-mine", "ran-shared"]);
});
