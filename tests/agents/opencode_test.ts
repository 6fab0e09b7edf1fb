import assert from "node:assert/strict";
import { contractSuite, turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

const task = (prompt) =>
  `@@tool task ${JSON.stringify({ description: "sub", prompt, subagent_type: "general" }).replaceAll("@", "\\u0040")}`;

contractSuite("opencode");

Deno.test("opencode's requests, questions and failures", async (t) => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "opencode", "--mode", "native", "--model", "mock/other");
  const log = () => cm.read(cm.sessionFile(id, "host.log"));

  await t.step("the default config needs one start, and the server refuses unauthenticated clients", async () => {
    const urls = log().match(/http:\S+/g);
    assert.equal(urls.length, 1);
    const response = await fetch(`${urls[0]}/permission`);
    await response.body?.cancel();
    assert.equal(response.status, 401);
  });

  await t.step("three requests answered in reverse order each get their own answer", async () => {
    const reply = cm.ok("say", id, "@@run touch one\n@@run touch two\n@@run touch three", "--wait");
    const [first, second, third] = await cm.requests(id, 3);
    await cm.ok("deny", third.id, "--reason", "not the third");
    await cm.ok("allow", second.id);
    await cm.ok("allow", first.id);
    assert.match(await reply, /not the third/);
    assert.deepEqual([first, second, third].map(({ command }) => cm.exists(command.split(" ")[1])), [
      true,
      true,
      false,
    ]);
  });

  await t.step("a command cannot read the server's password from its environment", async () => {
    const { reply } = await turnWith(
      cm,
      id,
      '@@run touch t; echo "[${OPENCODE_SERVER_PASSWORD-}${OPENCODE_CONFIG_CONTENT-}] $SHELL"',
      "allow",
    );
    assert.match(reply, /^DONE: \[\] \/bin\/bash/);
  });

  await t.step("a command that opencode would not ask about is held too", async () => {
    const { request } = await turnWith(cm, id, "@@run cd . > README.md", "deny");
    assert.deepEqual([request.command, cm.read("README.md")], ["cd . > README.md", "demo\n"]);
    await turnWith(cm, id, "@@run > made.txt", "allow");
    assert.ok(cm.exists("made.txt"));
  });

  await t.step("an edit outside the project asks once, with its path", async () => {
    const { request } = await turnWith(cm, id, `@@write ${cm.root}/outside.txt`, "allow");
    assert.deepEqual([request.paths, cm.read(`${cm.root}/outside.txt`)], [[`${cm.root}/outside.txt`], "hello\n"]);
  });

  await t.step("a subagent's request asks", async () => {
    const { request } = await turnWith(cm, id, task("@@run touch sub.txt"), "allow");
    assert.deepEqual([request.command, cm.exists("sub.txt")], ["touch sub.txt", true]);
  });

  await t.step("a secret that a subagent's task mentions is a read, which asks", async () => {
    cm.write(".env.task", "TASK_KEY=1\n");
    const { request } = await turnWith(cm, id, task("look at @.env.task"), "deny");
    assert.partialDeepStrictEqual(request, { kind: "read", paths: [cm.path(".env.task")] });
  });

  await t.step("a model without a price has no cost, and no tool so far went unasked", async () => {
    assert.equal((await cm.json("status", id)).usage.cost, null);
    assert.deepEqual(await cm.events(id, "permission.skipped"), []);
  });

  await t.step("say answers a question", async () => {
    await cm.ok("say", id, "@@ask");
    assert.equal((await cm.json("wait", id, "--for", "input")).question.text, "Which colour?");
    assert.match(await cm.ok("say", id, "2", "--wait"), /"Blue"/);
  });

  await t.step("a message queued behind an interrupted reply gets its own turn", async () => {
    const first = cm.run("say", id, "@@slow 60", "--wait");
    await cm.ok("wait", id, "--text", "tick");
    assert.equal((await cm.json("say", id, "@@say second")).status, "queued");
    await cm.ok("abort", id);
    assert.partialDeepStrictEqual(await first, { code: 130 });
    assert.match((await first).stdout, /^tick/);
    await cm.ok("wait", id, "--text", "^second$", "--for", "idle");
  });

  await t.step("retries and errors become events, and the session stays usable", async () => {
    await using retries = cm.follow("logs", id, "-f", "--type", "turn.retrying");
    await cm.ok("say", id, "@@limit");
    assert.match(await retries.next(), /usage limit/);
    await cm.ok("abort", id);
    await cm.fails(7, /scripted 401/, "say", id, "@@http 401", "--wait");
    assert.partialDeepStrictEqual(await cm.json("wait", id), { state: "error", error: "scripted 401" });
    assert.equal(await cm.ok("say", id, "@@say back", "--wait"), "back\n");
  });

  await t.step("reads inside the project are approved and audited, and a secret asks", async () => {
    const read = (name) => `@@tool read ${JSON.stringify({ filePath: cm.path(name) })}`;
    assert.match(await cm.ok("say", id, read("README.md"), "--wait"), /demo/);
    assert.partialDeepStrictEqual((await cm.json("audit")).at(-1), {
      kind: "read",
      decision: "allow",
      by: "read-only",
    });
    cm.write(".env", "KEY=1\n");
    assert.equal((await turnWith(cm, id, read(".env"), "deny")).request.verdict, "ask");
  });

  await t.step("a search that waits for a decision can be aborted", async () => {
    const asking = await cm.json(
      "start",
      "opencode",
      "--mode",
      "native",
      "--ask",
      "--prompt",
      '@@tool glob {"pattern":"*.md"}',
    );
    await cm.requests(asking.id);
    assert.equal((await cm.json("abort", asking.id)).rejected, 1);
    await cm.ok("kill", asking.id);
  });

  await t.step("its own modes, model and slash commands work without a terminal", async () => {
    await cm.fails(2, /no mode "yolo".*build, plan/, "set-mode", id, "yolo");
    await cm.ok("set-mode", id, "plan");
    assert.doesNotMatch(await cm.ok("say", id, `@@write ${cm.path("planned.txt")}`, "--wait"), /Wrote/);
    await cm.ok("set-mode", id, "build");
    await cm.ok("set", id, "model", "mock/m");
    assert.equal((await cm.json("status", id)).model, "mock/m");
    assert.equal(await cm.ok("keys", id, "/init", "@@say initialised"), "initialised\n");
    await cm.fails(2, /supports \/models only in its terminal.*--mode hybrid/, "keys", id, "/models");
  });

  await t.step("a slash command attaches a secret, or runs a shell line, only once that is approved", async () => {
    cm.write(".env.command", "COMMAND_KEY=1\n");
    const remembers = () => cm.ok("say", id, "@@recall COMMAND_KEY=", "--wait");
    const answered = async (rest, answer) => {
      const turn = cm.ok("keys", id, "/init", rest);
      const [request] = await cm.requests(id);
      await cm.ok(answer, request.id);
      await turn;
      return request;
    };
    assert.deepEqual((await answered("see @.env.command", "deny")).paths, [cm.path(".env.command")]);
    await cm.ok("say", id, "a message attaches nothing: @.env.command", "--wait");
    assert.equal(await cm.ok("say", id, "@@recall 1: COMMAND_KEY", "--wait"), "forgotten\n");
    await answered("see @.env.command", "allow");
    assert.equal(await remembers(), "remembered\n");
    assert.equal((await answered("!`touch inline`", "deny")).command, "touch inline");
    assert.ok(!cm.exists("inline"));
  });

  await t.step("--continue picks up the conversation", async () => {
    await cm.ok("say", id, "@@say the latest conversation", "--wait");
    await cm.ok("kill", id);
    const next = await cm.json("start", "opencode", "--mode", "native", "--", "--continue");
    assert.equal(await cm.ok("say", next.id, "@@recall sub.txt", "--wait"), "remembered\n");
  });
});

Deno.test("opencode's terminal and its protocol are one conversation", async (t) => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "opencode");
  const lastAnswer = async () => (await cm.events(id, "permission.resolved")).at(-1);

  await t.step("a slash command is submitted whole", async () => {
    await cm.ok("keys", id, "/model");
    await cm.ok("wait", id, "--text", "Select model", "--timeout", 30);
    assert.doesNotMatch(await cm.ok("keys", id, "Escape"), /Select model/);
  });

  await t.step("a typed message and a typed approval are recorded", async () => {
    await cm.ok("keys", id, "@@run touch typed.txt", "Enter");
    const [request] = await cm.requests(id);
    await cm.ok("wait", id, "--text", "Allow once");
    await cm.ok("keys", id, "Enter");
    await cm.ok("wait", id);
    assert.ok(cm.exists("typed.txt"));
    assert.match(await cm.ok("deny", request.id), /already handled by opencode \(terminal\): allowed/);
    assert.partialDeepStrictEqual(await cm.events(id, "message.user"), [{
      text: "@@run touch typed.txt",
      frontend: "terminal",
    }]);
  });

  await t.step('"Allow always" does not stop commands from asking, and status shows what it does cover', async () => {
    for (const message of ["@@run touch always.txt", `@@write ${cm.path("always.md")}`]) {
      await cm.ok("say", id, message);
      await cm.ok("wait", id, "--text", "Allow always", "--for", "approval");
      await cm.ok("keys", id, "Right", "Enter", "Enter");
      await cm.ok("wait", id);
      assert.partialDeepStrictEqual(await lastAnswer(), { decision: "allow", frontend: "terminal" });
    }
    await turnWith(cm, id, "@@run touch again.txt", "deny");
    await turnWith(cm, id, `@@write ${cm.root}/outside.txt`, "deny");
    assert.ok(!cm.exists("again.txt") && !cm.exists(`${cm.root}/outside.txt`));
    assert.deepEqual((await cm.json("status", id)).agentGrants, ["edit *"]);
  });
});

Deno.test("opencode asks under a permissive config, keeps its denials, and has none of it changed", async () => {
  await using cm = await withRealAgents();
  const config = JSON.stringify({
    $schema: "https://opencode.ai/config.json",
    shell: "/bin/sh",
    permission: { "*": "allow", bash: { "*": "allow", "touch *": "allow", "mkdir *": "deny" } },
    agent: { build: { permission: { edit: "allow" } }, general: { permission: { bash: { "touch *": "allow" } } } },
  });
  cm.write("opencode.json", config);
  await cm.ok("trust");
  const { id } = await cm.json("start", "opencode", "--mode", "native");
  for (const message of ["@@run touch x", `@@write ${cm.path("x")}`, task(`@@write ${cm.path("x")}`), "@@run > x"]) {
    await turnWith(cm, id, message, "deny");
  }
  assert.match(await cm.ok("say", id, "@@run mkdir x", "--wait"), /rule which prevents/);
  assert.ok(!cm.exists("x"));
  assert.equal(cm.read("opencode.json"), config);
});

Deno.test("opencode's own startup error fails the start, and so does an unknown model", async () => {
  await using cm = await withRealAgents();
  await cm.fails(2, /no model "nope".*mock\/m/, "start", "opencode", "--mode", "native", "--model", "nope");
  cm.write("opencode.json", '{"model": 7}');
  await cm.fails(1, /opencode\.json/, "start", "opencode");
  assert.deepEqual([await cm.json("list"), await cm.json("history")], [[], []]);
});

Deno.test("history adds the conversations that opencode had by itself", async () => {
  await using cm = await withRealAgents();
  assert.equal((await cm.exec(["opencode", "run", "--title", "by hand", "@@say hello"])).code, 0);
  assert.partialDeepStrictEqual(await cm.json("history", "--agent", "opencode"), [{
    title: "by hand",
    state: "external",
  }]);
});

Deno.test("opencode's answer comes back byte for byte, and a truncated one fails", async () => {
  await using cm = await withRealAgents();
  const answer = ` ${JSON.stringify(Array.from({ length: 200_000 }, (_, n) => `número ${n}`))}\t`;
  let ending = "stop";
  await using model = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
    const choices = [...answer.match(/.{1,30000}/g).map((content) => ({ delta: { content } })), {
      delta: {},
      finish_reason: ending,
    }];
    const lines = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    return new Response(lines.join(""), { headers: { "content-type": "text/event-stream" } });
  });
  const options = { baseURL: `http://127.0.0.1:${model.addr.port}/v1` };
  cm.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ provider: { mock: { options } } });
  assert.ok(await cm.ok("exec", "opencode", "hi") === `${answer}\n`);
  ending = "length";
  const { code, stderr } = await cm.run("exec", "opencode", "hi");
  assert.equal(code, 1);
  assert.match(stderr, /token limit/);
});

Deno.test("a resume that cannot find opencode's conversation uses a replacement until it is back", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "opencode", "--mode", "native");
  const say = (text) => cm.ok("say", id, text, "--wait");
  const resumeIn = async (data) => {
    await cm.ok("kill", id);
    cm.env.XDG_DATA_HOME = data;
    return (await cm.json("resume", id)).restored;
  };
  await say("@@say the original");
  assert.equal(await resumeIn(`${cm.root}/elsewhere`), false);
  await say("@@say the stand-in");
  await resumeIn(`${cm.root}/elsewhere`);
  assert.equal(await say("@@recall the stand-in"), "remembered\n");
  assert.equal(await resumeIn(`${cm.userHome}/.local/share`), true);
  assert.equal(await say("@@recall the original"), "remembered\n");
});
