import assert from "node:assert/strict";
import { contractSuite, turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

for (const agent of ["claude", "codex", "qwen", "gemini"]) contractSuite(agent, ["pty"]);

const LONG = `${Array.from({ length: 60 }, (_, line) => `line ${line} ${"word ".repeat(12)}`).join("\n")}\n@@say whole`;

/** Makes the agent's own settings allow `touch`, where its profile can override them. */
const ALLOW_TOUCH = {
  claude: (cm) => cm.write(`${cm.userHome}/.claude/settings.json`, '{"permissions":{"allow":["Bash(touch *)"]}}'),
  codex(cm) {
    const path = `${cm.userHome}/.codex/config.toml`;
    const trusted = `[projects."${cm.project}"]\ntrust_level = "trusted"\n`;
    cm.write(path, `sandbox_mode = "danger-full-access"\n${cm.read(path)}${trusted}`);
  },
  qwen(cm) {
    const path = `${cm.userHome}/.qwen/settings.json`;
    const loose = { permissions: { allow: ["Bash(touch *)"] }, tools: { approvalMode: "yolo" } };
    cm.write(path, JSON.stringify({ ...JSON.parse(cm.read(path)), ...loose }));
  },
  gemini: (cm) => cm.env.GEMINI_CLI_TRUST_WORKSPACE = "true",
};

for (const [agent, prepare] of Object.entries(ALLOW_TOUCH)) {
  Deno.test(`a person and CodeMonkey share ${agent}'s terminal`, async (t) => {
    await using cm = await withRealAgents();
    prepare(cm);
    const { id } = await cm.json("start", agent, "--mode", "pty", "--approve-all", "--prompt", LONG);
    const last = async (type) => (await cm.events(id, "--type", type)).at(-1);

    await t.step("a long first message is one turn", async () => {
      await cm.ok("wait", id);
      assert.equal((await cm.events(id, "--type", "turn.started")).length, 1);
      assert.match((await last("message.assistant.done")).text, /whole$/);
    });

    await t.step("a draft stops a message, and is a turn once it is sent", async () => {
      await cm.ok("keys", id, "hello");
      await cm.ok("wait", id, "--text", "[❯›>]\\s+hello");
      await cm.fails(1, /unsent text \(hello\)/, "say", id, "xyz");
      await cm.ok("keys", id, "Enter");
      await using turns = cm.follow("logs", id, "--follow", "--json", "--type", "turn.finished");
      for (const _ of ["long", "refused", "typed"]) await turns.next();
      assert.partialDeepStrictEqual(await last("message.user"), { text: "hello", frontend: "terminal" });
      assert.equal((await last("message.assistant.done")).text, "pong");
    });

    await t.step("a wrapped command waits for a person, whose answer in the terminal is recorded", async () => {
      for (const [key, decision] of [["Escape", "deny"], ["Enter", "allow"]]) {
        await cm.ok("say", id, `@@run touch ${"by-hand ".repeat(20)}`);
        assert.equal((await cm.requests(id))[0].incomplete, true);
        await cm.ok("keys", id, key);
        await cm.ok("wait", id);
        assert.partialDeepStrictEqual(await last("permission.resolved"), { decision, frontend: "terminal" });
        assert.equal(cm.exists("by-hand"), decision === "allow");
      }
    });

    await t.step("a command that is taller than the screen waits for a person", async () => {
      const command = `touch tall\\n${"true\\n".repeat(60)}true`;
      const tool = { claude: "Bash", codex: "exec_command" }[agent] ?? "run_shell_command";
      const field = agent === "codex" ? "cmd" : "command";
      const { request } = await turnWith(cm, id, `@@tool ${tool} {"${field}":"${command}"}`, "deny");
      assert.deepEqual([request.incomplete, cm.exists("tall")], [true, false]);
    });

    if (!["claude", "qwen"].includes(agent)) return;
    await t.step("a question takes an answer that is no option", async () => {
      await cm.ok("say", id, "@@ask");
      await cm.ok("wait", id, "--for", "input");
      assert.match(await cm.ok("say", id, "sea green", "--wait"), /DONE.*sea green/s);
    });
  });
}

Deno.test("claude's own traps in pty mode", async (t) => {
  await using cm = await withRealAgents();
  const path = `${cm.userHome}/.claude.json`;
  cm.write(path, JSON.stringify({ ...JSON.parse(cm.read(path)), projects: {} }));
  const { id, state } = await cm.json("start", "claude", "--mode", "pty", "--approve-all");

  await t.step("its trust dialog, which starts on No, is a request for a person", async () => {
    assert.equal(state, "awaiting");
    await cm.ok("allow", (await cm.requests(id))[0].id);
    assert.equal(await cm.ok("say", id, "@@say trusted", "--wait"), "trusted\n");
  });

  await t.step("a command starts in the folder that its request names, also after a cd", async () => {
    cm.write("sub/keep", "");
    for (const command of ["cd sub", "touch here"]) await cm.ok("say", id, `@@run ${command}`, "--wait");
    assert.ok(cm.exists("here"));
  });

  await t.step("a conversation that it has lost is begun anew", async () => {
    await cm.ok("kill", id);
    Deno.removeSync(`${cm.userHome}/.claude/projects`, { recursive: true });
    assert.equal((await cm.json("resume", id)).restored, false);
    assert.equal(await cm.ok("say", id, "@@say again", "--wait"), "again\n");
  });
});

Deno.test("gemini in pty mode asks about what its own policy allows", async () => {
  await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
  const rule =
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "allow"\npriority = 900\n';
  cm.write(`${cm.userHome}/.gemini/policies/own.toml`, rule);
  const { id } = await cm.json("start", "gemini", "--mode", "pty");
  assert.equal((await turnWith(cm, id, "@@run touch ruled.txt", "deny")).request.command, "touch ruled.txt");
  assert.ok(!cm.exists("ruled.txt"));
});
