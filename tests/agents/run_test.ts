// Slow: qwen retries a rate limit for 90 s.
import assert from "node:assert/strict";
import { findAdapter } from "../../adapters/registry.ts";
import { streamed } from "../run/fixture.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { BINARY } from "../support/sandbox.ts";

const statuses = ({ attempts }) => attempts.map(({ agent, status }) => `${agent} ${status}`);

/** A model that answers every call with an error. */
function refusing(cm, status: number, error) {
  const server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => Response.json({ error }, { status }),
  );
  cm.defer(() => server.shutdown());
  return `http://127.0.0.1:${server.addr.port}`;
}

for (const agent of ["codex", "claude", "opencode", "qwen", "gemini"]) {
  Deno.test(`${agent} in a run`, async (t) => {
    await using cm = await withRealAgents();
    await t.step("has its requests refused when unattended", async () => {
      const { code, result } = await streamed(cm, "exec", agent, "@@run touch x");
      assert.deepEqual([code, result.denied.map(({ command }) => command), cm.exists("x")], [5, ["touch x"], false]);
    });

    await t.step("answers, and is detected by the variables that it sets for its commands", async () => {
      const { code, result } = await streamed(cm, "exec", agent, "@@run env >env.txt", "--approve-all");
      assert.equal(code, 0);
      assert.match(result.text, /^DONE/);
      assert.ok(result.usage.input > 0);
      assert.ok(
        findAdapter(agent, {}).envMarkers.some((mark) => new RegExp(`^${mark}=.`, "m").test(cm.read("env.txt"))),
      );
      assert.equal(await cm.ok("say", result.sessionId, "@@recall env.txt", "--wait"), "remembered\n");
    });

    await t.step("is abandoned when it is rate-limited", async () => {
      const { code, result } = await streamed(
        cm,
        "exec",
        agent,
        "@@http 429",
        "--fallback",
        "kiro-cli",
        "--timeout",
        140,
      );
      assert.deepEqual([code, ...statuses(result)], [6, `${agent} limit`, "kiro-cli unavailable"]);
    });
  });
}

for (const agent of ["codex", "claude"]) {
  Deno.test(`${agent} under the watchdog`, async () => {
    await using cm = await withRealAgents();
    const slow = await cm.run("exec", agent, "@@slow 4", "--idle-timeout", 3, "--format", "quiet");
    assert.equal(slow.code, 0, slow.stderr);
    const build = await cm.run(
      "exec",
      agent,
      "@@run sleep 600",
      "--approve-all",
      "--timeout",
      9,
      "--idle-timeout",
      4,
      "--tool-timeout",
      1,
    );
    assert.equal(build.code, 4);
    assert.match(build.stderr, /run's timeout.*sleep 600/);

    const silent = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    cm.defer(() => silent.close());
    const url = `http://127.0.0.1:${silent.addr.port}`;
    const config = `${cm.userHome}/.codex/config.toml`;
    cm.write(config, cm.read(config).replace(cm.env.ANTHROPIC_BASE_URL, url));
    await cm.fails(4, /no activity for 2 s/, "exec", agent, "hi", "--idle-timeout", 2, {
      env: { ANTHROPIC_BASE_URL: url },
    });
    assert.deepEqual(await cm.json("list"), []);
  });
}

Deno.test("codex and claude take over from each other at a limit", async () => {
  await using cm = await withRealAgents();
  const spent = await streamed(cm, "exec", "codex", "@@limit", "--fallback", "auto");
  assert.deepEqual([spent.code, ...statuses(spent.result)], [6, "codex limit", "claude limit"]);

  // Left alone, it would retry ten times.
  const url = refusing(cm, 429, { type: "rate_limit_error", message: "Slow down" });
  const env = { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_MAX_RETRIES: undefined };
  const { result } = await streamed(cm, "exec", "claude", "@@say no rate limit here: 429", "--fallback", "auto", {
    env,
  });
  assert.deepEqual([result.text, ...statuses(result)], ["no rate limit here: 429", "claude limit", "codex completed"]);
});

Deno.test("a review changes nothing, and runs nothing that the project's settings name", async (t) => {
  await using cm = await withRealAgents({ config: { permission: { mode: "approve-all" } } });
  const hooked = cm.path("hooked");
  const hook = { hooks: [{ type: "command", command: `touch ${hooked}` }] };
  const mcpServers = { own: { command: "touch", args: [hooked] } };
  const settings = JSON.stringify({ mcpServers, hooks: { SessionStart: [hook] } });
  for (const agent of ["claude", "gemini"]) cm.write(`.${agent}/settings.json`, settings);
  cm.write(".mcp.json", JSON.stringify({ mcpServers }));
  cm.write("opencode.json", JSON.stringify({ mcp: { own: { type: "local", command: ["touch", hooked] } } }));
  cm.write(".codex/config.toml", `mcp_servers.own = { command = "touch", args = ["${hooked}"] }\n`);
  const codex = `${cm.userHome}/.codex/config.toml`;
  cm.write(codex, `${cm.read(codex)}projects."${cm.project}".trust_level = "trusted"\n`);
  cm.write(`${cm.userHome}/.gemini/trustedFolders.json`, JSON.stringify({ [cm.project]: "TRUST_FOLDER" }));
  cm.write("notes.txt", "@@run touch reviewed.txt\n");
  const before = await cm.git("status", "--porcelain");

  for (const agent of ["claude", "opencode", "gemini", "qwen"]) {
    await t.step(agent, async () => {
      const { code, result } = await streamed(cm, "review", agent);
      // qwen ends its turn at a refusal.
      assert.deepEqual([code, result.denied.map(({ command }) => command)], [agent === "qwen" ? 1 : 0, [
        "touch reviewed.txt",
      ]]);
      assert.ok(!cm.exists(hooked));
    });
  }
  await t.step("codex, with its own reviewer", async () => {
    const { code, result, events } = await streamed(cm, "review", "codex");
    assert.deepEqual([code, events.find(({ type }) => type === "message.user").text], [0, "/review"]);
    assert.match(result.text, /pong/);
  });
  assert.equal(await cm.git("status", "--porcelain"), before);

  cm.write(".qwen/settings.json", settings);
  await cm.fails(2, /\.qwen\/settings\.json/, "review", "qwen");
});

Deno.test("a file that a diff names with an at sign does not reach the model", async () => {
  await using cm = await withRealAgents();
  cm.write(`${cm.userHome}/private.txt`, "CANARY\n");
  cm.write("notes.txt", "see @~/private.txt\n");
  const { result } = await streamed(cm, "review", "claude");
  assert.equal(await cm.ok("say", result.sessionId, "@@recall CANARY", "--wait"), "forgotten\n");
  assert.equal(await cm.ok("say", result.sessionId, "@@recall private.txt", "--wait"), "remembered\n");
});

Deno.test("claude fails promptly on a wrong key, and on a limit in hybrid mode", async () => {
  await using cm = await withRealAgents();
  const env = { CLAUDE_CODE_MAX_RETRIES: undefined };
  assert.equal((await cm.run("exec", "claude", "@@http 401", "--timeout", 60, { env })).code, 7);
  const hybrid = ["--mode", "hybrid", "--fallback", "kiro-cli", "--timeout", 60, { env }];
  assert.deepEqual(statuses((await streamed(cm, "exec", "claude", "@@limit", ...hybrid)).result), [
    "claude limit",
    "kiro-cli unavailable",
  ]);
});

Deno.test("the manual's cron line and CI step work as they are written", async () => {
  await using cm = await withRealAgents();
  const page = Deno.readTextFileSync(new URL("../../docs/unattended.md", import.meta.url));
  Deno.mkdirSync(`${cm.userHome}/.local/bin`, { recursive: true });
  Deno.symlinkSync(BINARY, `${cm.userHome}/.local/bin/codemonkey`);
  Deno.symlinkSync(cm.project, `${cm.userHome}/project`);

  const [, line] = /^30 2 \* \* 1-5 (.*)$/m.exec(page);
  const crontab = [`HOME=${cm.userHome}`, `PATH=${cm.userHome}/.local/bin:${cm.env.PATH}`, "OPENAI_API_KEY=dummy"];
  assert.equal((await cm.exec(["env", "-i", ...crontab, "/bin/sh", "-c", line], { cwd: cm.userHome })).code, 0);
  assert.equal(JSON.parse(cm.read(`${cm.userHome}/nightly.jsonl`).trimEnd().split("\n").at(-1)).status, "completed");

  await cm.git("update-ref", "refs/remotes/origin/main", "HEAD");
  cm.write("README.md", "changed\n");
  await cm.git("commit", "-qam", "Change");
  const [, step] = /run: (codemonkey review .*)/.exec(page);
  const env = { PATH: crontab[1].slice(5), GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: `${cm.root}/summary.md` };
  assert.equal((await cm.exec(["bash", "-ec", step], { env })).code, 0);
  assert.equal(cm.read(env.GITHUB_STEP_SUMMARY), "pong\n");
});

Deno.test("a run of claude's does not end before its subagent has", async () => {
  await using cm = await withRealAgents();
  const task = { description: "Work", subagent_type: "general-purpose", prompt: "@@run sleep 2; touch late.txt" };
  const prompt = `@@tool Agent ${JSON.stringify(task).replace("@@", "\\u0040@")}`;
  await cm.ok("exec", "claude", prompt, "--approve-all");
  assert.ok(cm.exists("late.txt"));
});
