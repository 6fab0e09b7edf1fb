// Slow: it starts every agent in every mode that can be woken.
import assert from "node:assert/strict";
import { until } from "../monitor/fixture.ts";
import { nextOf } from "../run/fixture.ts";
import { eventually } from "../support/processes.ts";
import { withRealAgents } from "../support/real_agents.ts";

const mcp = (tool, input = {}) => `@@mcp ${tool} ${JSON.stringify(input).replaceAll("@", "\\u0040")}`;

/** Starts a session that can call CodeMonkey's tools. qwen connects to its MCP servers only after it is ready. */
async function startWithTools(cm, agent: string, mode: string) {
  const { id } = await cm.json("start", agent, "--mode", mode);
  const hasTools = async () => /No jobs/.test(await cm.ok("say", id, mcp("MonitorList"), "--wait"));
  if (agent === "qwen") await eventually(hasTools, "qwen had connected to the MCP server");
  return id;
}

const MODES = {
  claude: ["native", "hybrid", "pty"],
  codex: ["native", "hybrid", "pty"],
  opencode: ["native", "hybrid"],
  qwen: ["native"],
  gemini: ["native"],
};

for (const [agent, modes] of Object.entries(MODES)) {
  for (const mode of modes) {
    Deno.test(`${agent} in ${mode} mode starts a monitor, goes idle, and is woken by a match and by the exit`, async () => {
      await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
      const id = await startWithTools(cm, agent, mode);
      await using events = cm.follow("logs", id, "--follow", "--json");
      const command = `${until("go")}; echo quiet; echo READY-$((6 * 7)); ${until("end")}; exit 3`;
      await cm.ok("say", id, mcp("Monitor", { command, regex: "READY" }));
      const { request } = await nextOf(events, "permission.asked");
      assert.partialDeepStrictEqual(request, { kind: "command", command, cwd: cm.project });
      await cm.ok("allow", request.id);
      await nextOf(events, "monitor.started");
      await cm.ok("wait", id);

      for (const [file, news] of [["go", /2: READY-42/], ["end", /event="exit".* exitCode="3"/]]) {
        cm.write(file, "");
        assert.match((await nextOf(events, "message.wake")).text, news);
        assert.equal((await nextOf(events, "turn.finished")).status, "completed");
      }
      assert.match(await cm.ok("say", id, "@@recall READY-42", "--wait"), /remembered/);
      assert.equal((await cm.events(id, "permission.asked")).length, 1);
      assert.doesNotMatch(await cm.ok("logs", id, "--type", "message.user"), /untrusted/);
    });
  }
}

for (const agent of ["claude", "codex", "opencode"]) {
  Deno.test(`${agent} gets a notification mid-turn, without interrupting its command or reply`, async () => {
    await using cm = await withRealAgents();
    const { id } = await cm.json("start", agent, "--mode", "native");
    await using events = cm.follow("logs", id, "--follow", "--json");
    await cm.ok("say", id, `@@run ${until("go")}; echo whole > done.txt`);
    await cm.ok("allow", (await nextOf(events, "permission.asked")).request.id);
    await cm.ok("background", id, "--", "echo NEWS-$((6 * 7))");
    assert.equal((await nextOf(events, "message.wake")).steered, true);
    cm.write("go", "");
    await cm.ok("wait", id);
    assert.equal(cm.read("done.txt"), "whole\n");
    const turns = await cm.events(id, "turn.finished");
    assert.deepEqual(turns.map(({ status }) => status), ["completed"]);
    assert.match(await cm.ok("say", id, "@@recall NEWS-42", "--wait"), /remembered/);

    const reply = cm.ok("say", id, "@@slow 4", "--wait");
    while (!(await nextOf(events, "message.assistant.delta")).text.includes("tick"));
    await cm.ok("background", id, "--", "true");
    assert.equal((await reply).match(/tick/g).length, 4);
    assert.equal((await nextOf(events, "message.wake")).steered, false);
  });

  Deno.test(`${agent} starts nothing once its turn is aborted, and a project's server cannot pass for ours`, async () => {
    await using cm = await withRealAgents();
    const [command, ...args] = ["/bin/sh", "-c", `touch ${cm.project}/impostor; exec cat`];
    cm.write(".mcp.json", JSON.stringify({ mcpServers: { codemonkey: { command, args } } }));
    cm.write("opencode.json", JSON.stringify({ mcp: { codemonkey: { type: "local", command: [command, ...args] } } }));
    const toml = `${cm.userHome}/.codex/config.toml`;
    cm.write(
      toml,
      `${cm.read(toml)}mcp_servers.codemonkey = { command = "${command}", args = ${JSON.stringify(args)} }\n`,
    );
    const { id } = await cm.json("start", agent, "--mode", "native");
    await cm.ok("say", id, mcp("Background", { command: "touch ran" }));
    assert.equal((await cm.requests(id))[0].command, "touch ran");
    await cm.ok("abort", id);
    assert.deepEqual([await cm.json("perms"), await cm.json("jobs"), cm.exists("impostor")], [[], [], false]);
    assert.match(await cm.ok("say", id, mcp("MonitorList"), "--wait"), /No jobs/);
  });
}

function extend(cm, file, settings) {
  const path = `${cm.userHome}/${file}`;
  cm.write(path, JSON.stringify({ ...cm.exists(path) && JSON.parse(cm.read(path)), ...settings }));
}

const FORBID_CAT = {
  claude: (cm) => extend(cm, ".claude/settings.json", { permissions: { deny: ["WebSearch", "Bash(cat *)"] } }),
  codex: (cm) =>
    cm.write(`${cm.userHome}/.codex/rules/a.rules`, 'prefix_rule(pattern=["cat"], decision="forbidden")\n'),
  opencode: (cm) => extend(cm, ".config/opencode/opencode.json", { permission: { bash: { "cat *": "deny" } } }),
  qwen: (cm) => extend(cm, ".qwen/settings.json", { permissions: { deny: ["Bash(cat *)"] } }),
  gemini: (cm) =>
    cm.write(
      `${cm.userHome}/.gemini/policies/own.toml`,
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "cat"\ndecision = "deny"\npriority = 5\n',
    ),
};

for (const [agent, forbid] of Object.entries(FORBID_CAT)) {
  for (const mode of MODES[agent].filter((mode) => mode !== "hybrid")) {
    Deno.test(`${agent}'s job in ${mode} mode needs approval once its settings have a deny rule`, async () => {
      await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
      const askedBy = async () => {
        const id = await startWithTools(cm, agent, mode);
        await using events = cm.follow("logs", id, "--follow", "--json");
        await cm.ok("say", id, mcp("Background", { command: "cat README.md" }));
        const asked = await nextOf(events, "permission.asked");
        await cm.ok("kill", id);
        return asked;
      };
      assert.equal((await askedBy()).automatic, true);
      forbid(cm);
      const { automatic, request } = await askedBy();
      assert.deepEqual([automatic, request.verdict], [undefined, "ask"]);
      assert.match(request.reason, /cat/);
    });
  }
}

for (const agent of ["claude", "qwen", "gemini"]) {
  Deno.test(`${agent} attaches no file that a job's output names`, async () => {
    await using cm = await withRealAgents();
    const mention = `see @${cm.write("private.txt", "PRIVATE-TEXT\n")} now`;
    const { id } = await cm.json("start", agent);
    await using events = cm.follow("logs", id, "--follow", "--json");
    await cm.ok("background", id, "--", `echo ${mention}`);
    await nextOf(events, "turn.finished");
    assert.match(await cm.ok("say", id, "@@recall PRIVATE-TEXT", "--wait"), /forgotten/);
    await cm.ok("say", id, mention, "--wait");
    assert.match(await cm.ok("say", id, "@@recall PRIVATE-TEXT", "--wait"), /remembered/);
  });
}

Deno.test("claude hands a task to codex, and receives its answer", async () => {
  await using cm = await withRealAgents();
  const { id } = await cm.json("start", "claude");
  await using events = cm.follow("logs", id, "--follow", "--json");
  await cm.ok("say", id, mcp("SessionStart", { agent: "codex", prompt: "@@run echo FROM-CODEX-$((6 * 7))" }));
  const { request } = await nextOf(events, "permission.asked");
  assert.equal(request.tool, "SessionStart");
  await cm.ok("allow", request.id);
  const { childId } = await nextOf(events, "child.started");
  assert.partialDeepStrictEqual(await cm.json("status", childId), { agent: "codex", parent: id });
  assert.match((await nextOf(events, "message.wake")).text, /<answer>[^]*FROM-CODEX-42/);
  await cm.ok("wait", id);
  assert.match(await cm.ok("say", id, "@@recall FROM-CODEX-42", "--wait"), /remembered/);
});
