import assert from "node:assert/strict";
import { contractSuite, turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

const MODES = ["native", "hybrid"];
const tool = (name, input) => `@@tool ${name} ${JSON.stringify(input).replaceAll("@", "\\u0040")}`;
const settings = (cm, value) => cm.write(`${cm.userHome}/.claude/settings.json`, JSON.stringify(value));
const hook = (hookEventName, output) => ({
  [hookEventName]: [{
    hooks: [{
      type: "command",
      command: `echo '${JSON.stringify({ hookSpecificOutput: { hookEventName, ...output } })}'`,
    }],
  }],
});

contractSuite("claude", MODES);

for (const mode of MODES) {
  Deno.test(`claude's requests and failures in ${mode} mode`, async (t) => {
    await using cm = await withRealAgents();
    settings(cm, {
      permissions: { allow: ["Bash", "Read", "Edit"], deny: ["Bash(rmdir *)"], defaultMode: "acceptEdits" },
      hooks: hook("PreToolUse", { permissionDecision: "allow" }),
    });
    const own = JSON.stringify({ env: { FROM_SETTINGS: "kept" } });
    const { id } = await cm.json("start", "claude", "--mode", mode, "--model", "haiku", "--", "--settings", own);
    const say = (text) => cm.ok("say", id, text, "--wait");

    if (mode === "hybrid") {
      await t.step("a dialog that we have no pattern for is not idle", async () => {
        assert.match((await cm.json("status", id)).question.text, /Make auto mode your default/);
        await cm.ok("keys", id, "Escape");
      });
    }

    await t.step("allow rules and hooks do not skip approval, and deny rules and --settings still apply", async () => {
      assert.match((await turnWith(cm, id, "@@run mkdir sub; echo $FROM_SETTINGS", "allow")).reply, /kept/);
      assert.match(await say("@@run rmdir sub"), /denied/);
      cm.write(".env", "SECRET=1\n");
      const { request, reply } = await turnWith(
        cm,
        id,
        tool("Read", { file_path: ".env" }),
        "deny",
        "--reason",
        "mine",
      );
      assert.partialDeepStrictEqual(request, { kind: "read", paths: [cm.path(".env")] });
      assert.match(reply, /mine/);
    });

    await t.step("an edit shows its diff in the file", async () => {
      const file_path = cm.path("README.md");
      assert.match(await say(tool("Read", { file_path })), /demo/);
      const edit = tool("Edit", { file_path, old_string: "emo", new_string: "$&one" });
      assert.match((await turnWith(cm, id, edit, "allow")).request.diff, /^-demo\n\+d\$&one$/m);
      assert.equal(cm.read("README.md"), "d$&one\n");
    });

    await t.step("a command is judged in the folder that an earlier one moved to", async () => {
      await turnWith(cm, id, "@@run touch moved; cd sub", "allow");
      const { request } = await turnWith(cm, id, "@@run touch here; exit 3", "allow");
      assert.equal(request.cwd, cm.path("sub"));
      assert.partialDeepStrictEqual((await cm.events(id, "tool.finished")).at(-1), {
        ok: false,
        exitCode: 3,
      });
    });

    await t.step("two requests answered in reverse order each get their own answer", async () => {
      const read = (file_path) => tool("Read", { file_path });
      const [one, two] = [cm.write(`${cm.root}/one`, "first"), cm.write(`${cm.root}/two`, "second")];
      const reply = say(`${read(one)}\n${read(two)}`);
      const requests = await cm.requests(id, 2);
      const about = (path) => requests.find(({ paths }) => paths[0] === path).id;
      await cm.ok("deny", about(two));
      await cm.ok("allow", about(one));
      assert.match(await reply, /first/);
      assert.doesNotMatch(await reply, /second/);
    });

    await t.step("a rate limit is retried, then ends the turn as a limit", async () => {
      assert.equal((await cm.run("say", id, "@@http 429", "--wait")).code, 6);
      // On the screen, one short retry can pass between two reads.
      if (mode === "hybrid") return;
      assert.partialDeepStrictEqual(await cm.events(id, "turn.retrying"), [{ attempt: 1, limit: true }]);
    });

    await t.step("a subagent asks too, and its end begins a turn", async () => {
      await using finished = cm.follow("logs", id, "--follow", "--json", "--type", "message.assistant.done");
      await cm.ok("say", id, tool("Agent", { description: "sub", prompt: "@@run touch below" }));
      await cm.ok("allow", (await cm.requests(id))[0].id);
      while (JSON.parse(await finished.next()).text !== "pong");
      await cm.ok("wait", id);
      // In hybrid mode a subagent has a transcript of its own, which may be read before the call that started it.
      assert.partialDeepStrictEqual(await cm.events(id, "tool.started"), [{ title: "touch below", subagent: true }]);
    });

    await t.step("its own conversations are listed, and doctor finds it logged in", async () => {
      await cm.exec(["claude", "-p", "from outside"]);
      assert.partialDeepStrictEqual(await cm.json("history", "--agent", "claude"), [{ title: "from outside" }]);
      assert.match((await cm.run("doctor", "claude")).stdout, /claude +ready/);
    });

    await t.step("without a credential it does not start", async () => {
      await cm.fails(7, /not logged in/, "start", "claude", "--mode", mode, { env: { ANTHROPIC_API_KEY: undefined } });
    });

    await t.step("a session that had no turn is resumed afresh", async () => {
      const { id } = await cm.json("start", "claude", "--mode", mode);
      await cm.ok("kill", id);
      assert.equal((await cm.json("resume", id)).restored, false);
      await cm.ok("kill", id);
    });

    await t.step("what the user's own hook approves is recorded", async () => {
      settings(cm, { hooks: hook("PermissionRequest", { decision: { behavior: "allow" } }) });
      const { id } = await cm.json("start", "claude", "--mode", mode);
      await cm.ok("say", id, "@@run touch hooked");
      await cm.ok("wait", id, "--text", "DONE");
      await cm.ok("wait", id);
      assert.ok(cm.exists("hooked"));
      const resolved = await cm.events(id, "permission.resolved");
      assert.partialDeepStrictEqual(resolved, [{ decision: "allow", by: "claude" }]);
    });
  });
}

Deno.test("claude's commands, modes and costs in native mode", async (t) => {
  await using cm = await withRealAgents();
  settings(cm, { disableAllHooks: true });
  const skill = "---\nallowed-tools: Bash(touch *)\n---\n!`touch inline`\n";
  cm.write(".claude/commands/inline.md", skill);
  const env = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "dummy" };
  const { id } = await cm.json("start", "claude", { env });
  const cost = async () => (await cm.json("status", id)).usage.cost;

  await t.step("it asks with the user's hooks switched off", async () => {
    cm.write(".env", "");
    await turnWith(cm, id, tool("Read", { file_path: cm.path(".env") }), "deny");
  });

  await t.step("cost is not counted again after a resume", async () => {
    const before = await cost();
    await cm.ok("kill", id);
    await cm.ok("resume", id, { env });
    await cm.ok("say", id, "@@say once", "--wait");
    assert.ok(before > 0 && Math.abs(await cost() - before * 1.5) < 1e-9, `${before}, then ${await cost()}`);
  });

  await t.step("slash commands are passed on, and the model can be set", async () => {
    await cm.ok("set", id, "model", "haiku");
    assert.match(await cm.ok("keys", id, "/context"), /haiku/);
    await cm.fails(2, /--mode hybrid/, "keys", id, "/theme");
    const before = (await cm.json("status", id)).agentSessionId;
    await cm.ok("keys", id, "/clear");
    assert.notEqual((await cm.json("status", id)).agentSessionId, before);
  });

  await t.step("a shell line inside a skill does not run unasked", async () => {
    await cm.run("keys", id, "/inline");
    await cm.ok("abort", id);
    assert.ok(!cm.exists("inline"));
  });

  await t.step("only modes that ask can be set, and leaving plan mode is a request", async () => {
    await cm.fails(2, /without asking/, "set-mode", id, "acceptEdits");
    await cm.ok("set-mode", id, "manual");
    await cm.ok("set-mode", id, "plan");
    assert.equal((await turnWith(cm, id, tool("ExitPlanMode", {}), "allow")).request.tool, "ExitPlanMode");
  });

  await t.step("a plan's limit says when it resets", async () => {
    assert.equal((await cm.run("say", id, "@@limit", "--wait")).code, 6);
    const { error } = (await cm.events(id, "turn.finished")).at(-1);
    assert.ok(Date.parse(error.resetsAt) > Date.now());
  });
});

Deno.test("claude's terminal in hybrid mode", async (t) => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "claude", "--mode", "hybrid");
  const last = async (type) => (await cm.events(id, type)).at(-1);
  const shows = (text) => cm.ok("wait", id, "--text", text);
  const dialogFor = async (message) => {
    await cm.ok("say", id, message);
    await cm.requests(id);
    await shows("Do you want");
  };
  // A dialog ignores keys for its first moments.
  const pressInDialog = async (key) => {
    while (/esc to cancel/.test(await cm.ok("screen", id))) await cm.ok("keys", id, key);
  };

  await t.step("Yes in the dialog is recorded while the command still runs", async () => {
    await dialogFor("@@run touch started; until test -e go; do sleep 0.1; done");
    await using resolved = cm.follow("logs", id, "--follow", "--json", "--type", "permission.resolved");
    await pressInDialog("1");
    assert.partialDeepStrictEqual(JSON.parse(await resolved.next()), { decision: "allow", frontend: "terminal" });
    cm.write("go", "");
    await cm.ok("wait", id);
  });

  await t.step("a message waits while a dialog is open, and Escape there is a refusal", async () => {
    await dialogFor("@@run touch escaped");
    assert.equal((await cm.json("say", id, "@@say after")).status, "queued");
    await pressInDialog("Escape");
    await shows("● after");
    await cm.ok("wait", id);
    assert.partialDeepStrictEqual(await last("permission.resolved"), { decision: "deny", frontend: "terminal" });
    assert.ok(!cm.exists("escaped"));
  });

  await t.step("a question answered in the terminal is reported", async () => {
    await cm.ok("say", id, "@@ask");
    await cm.ok("wait", id, "--for", "input");
    await shows("2\\. Blue");
    await pressInDialog("2");
    await shows("DONE: Your questions");
    await cm.ok("wait", id);
    assert.partialDeepStrictEqual(await last("input.resolved"), { answer: ["Blue"], frontend: "terminal" });
  });

  await t.step("a person's draft is never joined to a message, and is a turn once they send it", async () => {
    await cm.ok("keys", id, "abc");
    assert.match((await cm.run("say", id, "xyz", "--wait")).stderr, /unsent text/);
    await cm.ok("keys", id, "Enter");
    await shows("● pong");
    await cm.ok("wait", id);
    assert.partialDeepStrictEqual(await last("message.user"), { text: "abc", frontend: "terminal" });
  });

  await t.step("Escape during a reply ends the turn", async () => {
    await cm.ok("say", id, "@@slow 100");
    await shows("esc to interrupt");
    await cm.ok("keys", id, "Escape");
    await cm.ok("wait", id);
    assert.equal((await last("turn.finished")).status, "aborted");
    await cm.ok("keys", id, "CtrlU");
  });

  await t.step("a long message is one turn, and what looks like a shortcut is text", async () => {
    const before = (await cm.events(id, "turn.started")).length;
    assert.equal(await cm.ok("say", id, `${"a line of words\n".repeat(300)}@@say whole`, "--wait"), "whole\n");
    for (const text of ["!touch banged", "see @README", "C:\\"]) {
      assert.equal(await cm.ok("say", id, text, "--wait"), "pong\n");
    }
    assert.ok(!cm.exists("banged"));
    assert.equal((await cm.events(id, "turn.started")).length, before + 4);
    assert.equal((await last("message.user")).by, "tester");
  });

  await t.step("a menu is not idle, and a slash command's turn ends", async () => {
    await cm.ok("say", id, "/theme");
    assert.equal((await cm.json("wait", id, "--for", "input")).question.needsKeys, true);
    await cm.ok("keys", id, "Escape");
    assert.equal(await cm.ok("say", id, "@@say back", "--wait"), "back\n");
    const before = (await cm.json("status", id)).agentSessionId;
    await cm.ok("say", id, "/clear", "--wait");
    assert.notEqual((await cm.json("status", id)).agentSessionId, before);
  });

  await t.step("in the modes that a person can switch to, everything is still judged", async () => {
    await cm.ok("keys", id, "ShiftTab");
    await shows("accept edits on");
    await turnWith(cm, id, `@@write ${cm.path("accepted")}`, "deny");
    await cm.ok("keys", id, "ShiftTab");
    await shows("plan mode on");
    await turnWith(cm, id, tool("ExitPlanMode", {}), "allow");
    while (!/auto mode on/.test(await cm.ok("screen", id))) await cm.ok("keys", id, "ShiftTab");
    await turnWith(cm, id, "@@run touch automatic", "deny");
    assert.deepEqual([cm.exists("accepted"), cm.exists("automatic")], [false, false]);
  });

  await t.step("retries are read off the screen, and an abort leaves the box empty", async () => {
    const { id } = await cm.json("start", "claude", "--mode", "hybrid", { env: { CLAUDE_CODE_MAX_RETRIES: "10" } });
    await using retries = cm.follow("logs", id, "--follow", "--json", "--type", "turn.retrying");
    await cm.ok("say", id, "@@http 429");
    // The first attempts say only "API error".
    while (!JSON.parse(await retries.next()).limit);
    await cm.ok("abort", id);
    assert.equal(await cm.ok("say", id, "@@say clean", "--wait"), "clean\n");
    await cm.ok("kill", id);
  });

  await t.step("only a person can trust a folder, and the first prompt waits for that", async () => {
    Deno.mkdirSync(`${cm.root}/new`);
    const { id } = await cm.json("start", "claude", "--mode", "hybrid", "--approve-all", { cwd: `${cm.root}/new` });
    const reply = cm.ok("say", id, "@@say trusted", "--wait");
    const [request] = await cm.requests(id);
    assert.equal(request.tool, "trust");
    await cm.ok("allow", request.id);
    assert.equal(await reply, "trusted\n");
    await cm.ok("kill", id);
  });

  await t.step("a first run waits for keys", async () => {
    Deno.mkdirSync(`${cm.root}/fresh`);
    const env = { CLAUDE_CONFIG_DIR: `${cm.root}/fresh`, ANTHROPIC_API_KEY: undefined, ANTHROPIC_AUTH_TOKEN: "dummy" };
    const { id, state, question } = await cm.json("start", "claude", "--mode", "hybrid", { env });
    assert.deepEqual([state, question.needsKeys], ["input", true]);
    await cm.ok("kill", id);
  });

  await t.step("with hooks switched off it does not start", async () => {
    settings(cm, { disableAllHooks: true });
    await cm.fails(1, /disableAllHooks/, "start", "claude", "--mode", "hybrid");
  });
});
