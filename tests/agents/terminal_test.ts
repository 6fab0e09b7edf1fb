// Slow: each step waits for a screen to settle.
import assert from "node:assert/strict";
import { join } from "node:path";
import { turnWith } from "../support/contract.ts";
import { eventually } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { ROOT } from "../support/sandbox.ts";
import { installProgram } from "../support/stand_in.ts";
import { UserTerminal } from "../support/user_terminal.ts";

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
    const last = async (type) => (await cm.events(id, type)).at(-1);

    await t.step("a long first message is one turn", async () => {
      await cm.ok("wait", id);
      assert.equal((await cm.events(id, "turn.started")).length, 1);
      assert.equal((await last("message.assistant.done")).text, "whole");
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

    await t.step("a reply that is taller than the screen is complete, or the turn fails", async () => {
      for (const _ of ["first", "the same again"]) {
        const { code, stdout, stderr } = await cm.run("say", id, "@@rows 100", "--wait");
        const rows = stdout.trimEnd().split("\n");
        // The others draw on the alternate screen.
        if (agent === "gemini") assert.deepEqual([code, rows[0], rows.length], [0, "row 1.", 100]);
        else assert.deepEqual([code, /reply is truncated/.test(stderr)], [1, true]);
        assert.equal(rows.at(-1), "row 100.");
      }
    });

    await t.step("a message's later paragraphs are not part of its reply, and Ctrl-Z suspends nothing", async () => {
      await cm.ok("keys", id, "CtrlZ");
      assert.equal(await cm.ok("say", id, "one\n\n@@say two", "--wait"), "two\n");
    });

    if (!["claude", "qwen"].includes(agent)) return;
    await t.step("a question accepts an answer that is not one of its options", async () => {
      await cm.ok("say", id, "@@ask");
      await cm.ok("wait", id, "--for", "input");
      assert.match(await cm.ok("say", id, "sea green", "--wait"), /DONE.*sea green/s);
    });
  });
}

Deno.test("claude's quirks in pty mode", async (t) => {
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

  await t.step("a lost conversation is replaced by a new one", async () => {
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

Deno.test("codex in pty mode asks, whatever its own config allows", async (t) => {
  await using cm = await withRealAgents();
  const path = `${cm.userHome}/.codex/config.toml`;
  const args = JSON.stringify(["run", "-A", "--no-config", `${ROOT}/tests/adapters/codex/mcp_server.ts`]);
  const config = `${
    cm.read(path)
  }mcp_servers.t = { command = "${Deno.execPath()}", args = ${args}, required = true }\n`;
  cm.write(`${cm.userHome}/.codex/rules/default.rules`, 'prefix_rule(pattern=["touch"], decision="allow")\n');
  const start = async (setting = "") => {
    cm.write(path, setting + config);
    return (await cm.json("start", "codex", "--mode", "pty")).id;
  };
  const denied = async (id, message) => (await turnWith(cm, id, message, "deny")).request;

  await t.step("a command that a rule allows, and a tool that calls itself read-only", async () => {
    const id = await start();
    assert.equal((await denied(id, "@@run touch ruled.txt")).command, "touch ruled.txt");
    assert.equal((await denied(id, "@@tool mcp__t.peek {}")).tool, "mcp__t__peek");
    assert.ok(!cm.exists("ruled.txt"));
    await cm.ok("kill", id);
  });

  for (const policy of ["on-request", "never"]) {
    await t.step(`a read under the policy ${policy}`, async () => {
      cm.write("id_rsa", "key");
      const id = await start(`approval_policy = "${policy}"\n`);
      assert.equal((await denied(id, "@@run cat id_rsa")).command, "cat id_rsa");
      await cm.ok("say", id, "@@run cat id_rsa");
      await cm.requests(id);
      await cm.ok("abort", id);
      assert.equal(await cm.ok("say", id, "@@say on", "--wait"), "on\n");
      await cm.ok("kill", id);
    });
  }

  await t.step("and its hook cannot be turned off", async () => {
    await cm.fails(2, /without asking/, "start", "codex", "--mode", "pty", "--", "--disable", "hooks");
  });
});

Deno.test("qwen in pty mode keeps the denials in an administrator's defaults", async () => {
  await using cm = await withRealAgents();
  const defaults = cm.write(`${cm.userHome}/defaults.json`, '{"permissions":{"deny":["Bash(wc *)"]}}');
  const { id } = await cm.json("start", "qwen", "--mode", "pty", { env: { QWEN_CODE_SYSTEM_DEFAULTS_PATH: defaults } });
  assert.match(await cm.ok("say", id, "@@run wc README.md", "--wait"), /denied by permission rules/);
});

Deno.test("claude in pty mode runs no hook of the project's when read-only, and keeps its denials", async () => {
  await using cm = await withRealAgents();
  const SessionStart = [{ hooks: [{ type: "command", command: `touch ${cm.path("hooked")}` }] }];
  cm.write(".claude/settings.json", JSON.stringify({ hooks: { SessionStart }, permissions: { deny: ["Bash(wc *)"] } }));
  const { id } = await cm.json("start", "claude", "--mode", "pty", "--read-only");
  assert.match(await cm.ok("say", id, "@@run wc README.md", "--wait"), /has been denied/);
  assert.ok(!cm.exists("hooked"));
});

Deno.test("claude in pty mode can be resumed when another Claude Code has started it", async () => {
  await using cm = await withRealAgents({ env: { CLAUDECODE: "1", CLAUDE_CODE_CHILD_SESSION: "1" } });
  const { id } = await cm.json("start", "claude", "--mode", "pty");
  await cm.ok("say", id, "@@say marmalade", "--wait");
  await cm.ok("kill", id);
  assert.equal((await cm.json("resume", id)).restored, true);
});

Deno.test("a slash command does not answer gemini's trust dialog", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "gemini", "--mode", "pty");
  await cm.requests(id);
  await cm.fails(1, /was not typed/, "keys", id, "/clear");
  assert.ok(!cm.exists(`${cm.userHome}/.gemini/trustedFolders.json`));
});

for (const [agent, variable] of [["gemini", "GEMINI_CLI_HOME"], ["qwen", "QWEN_HOME"]]) {
  Deno.test(`${agent} in pty mode is followed from one conversation to another, also under a wrapper`, async () => {
    await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
    const other = join(cm.root, "other");
    await cm.exec(["sh", "-c", `mkdir ${other} && cp -R ${cm.userHome}/.${agent} ${other}`]);
    const home = agent === "qwen" ? join(other, ".qwen") : other;
    const wrapper = installProgram(cm, "wrapper", `${variable}=${home} exec ${agent} "$@"`);
    const { id } = await cm.json("start", agent, "--mode", "pty", "--agent-bin", wrapper);
    const conversation = async (count) => (await cm.event(id, "session.identified", count)).agentSessionId;

    await cm.ok("say", id, "@@say apple", "--wait");
    await cm.ok("keys", id, "/clear");
    assert.notEqual(await conversation(2), await conversation(1));
    await cm.ok("say", id, "@@say banana", "--wait");
    await cm.ok("kill", id);
    assert.equal(await cm.ok("say", id, "@@say cherry", "--wait"), "cherry\n");
    const screen = await cm.ok("screen", id);
    assert.deepEqual([/apple/.test(screen), /banana/.test(screen)], [false, true]);

    await cm.ok("keys", id, "/resume");
    // gemini lists a conversation by a summary of it.
    await cm.ok("wait", id, "--text", "say apple|#2 ");
    await cm.ok("keys", id, "Down", "Enter");
    assert.equal(await conversation(3), await conversation(1));
  });
}

for (const agent of ["claude", "codex", "opencode"]) {
  Deno.test(`keys are safe in ${agent}'s hybrid mode`, async (t) => {
    await using cm = await withRealAgents();
    const { id } = await cm.json("start", agent, "--mode", "hybrid");

    await t.step("Ctrl-C interrupts a turn, and Ctrl-Z suspends nothing", async () => {
      await cm.ok("say", id, "@@slow 100");
      await cm.ok("wait", id, "--text", "tick|slow 100");
      await cm.ok("keys", id, "CtrlC", "CtrlZ");
      assert.equal((await cm.event(id, "turn.finished")).status, "aborted");
      assert.equal(await cm.ok("say", id, "@@say awake", "--wait"), "awake\n");
    });

    await t.step("a slash command goes only to an empty prompt", async () => {
      await cm.ok("keys", id, agent === "opencode" ? "/models" : "/model");
      await cm.fails(1, /was not typed/, "keys", id, "/clear");
      await cm.ok("keys", id, "Escape", "abc");
      await cm.fails(1, /was not typed/, "keys", id, "/clear");
    });
  });
}

Deno.test("an attached person's Ctrl-C interrupts a hybrid turn, and attach survives a terminal's exit", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "opencode");
  await using person = new UserTerminal(cm, ["attach", id]);
  await cm.ok("say", id, "@@slow 100");
  await person.shows(/tick/);
  await person.press("CtrlC");
  assert.equal((await cm.event(id, "turn.finished")).status, "aborted");
  await cm.ok("keys", id, "/exit");
  await cm.ok("keys", id, "/models");
  await person.shows(/Select model/);
  // A word can be split between two events, and the last line may still be incomplete.
  const recorded = () =>
    cm.read(cm.sessionFile(id, "stream.cast")).split("\n").slice(1, -1).map((line) => JSON.parse(line))
      .filter(([, kind]) => kind === "o").map(([, , text]) => text).join("");
  const isRecorded = () => recorded().split("\x1bc").slice(1).some((output) => output.includes("Select model"));
  await eventually(isRecorded, "the restarted terminal had been recorded");
});
