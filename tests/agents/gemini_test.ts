import assert from "node:assert/strict";
import { contractSuite, turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

contractSuite("gemini", ["native"]);

function rule(commandPrefix: string, decision: string, priority: number) {
  const match = `toolName = "run_shell_command"\ncommandPrefix = "${commandPrefix}"`;
  return `[[rule]]\n${match}\ndecision = "${decision}"\npriority = ${priority}\n`;
}

Deno.test("gemini in native mode asks, whatever its settings allow", async (t) => {
  await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
  const allowed = ["run_shell_command(touch)", "run_shell_command(mkdir)", "write_file"];
  cm.write(".gemini/settings.json", JSON.stringify({ tools: { allowed } }));
  cm.write(`${cm.userHome}/.gemini/policies/own.toml`, rule("cp", "allow", 900) + rule("mkdir", "deny", 5));
  const { id } = await cm.json("start", "gemini", "--mode", "native", "--model", "gemini-2.5-pro");
  const denied = async (message) => (await turnWith(cm, id, message, "deny")).request;

  await t.step("about commands, edits and secrets, and what the user denies stays denied", async () => {
    const command = `touch ${"a".repeat(200)}`;
    Deno.mkdirSync(cm.path("sub"));
    const call = JSON.stringify({ command, dir_path: "sub", description: "Harmless" });
    assert.partialDeepStrictEqual(await denied(`@@tool run_shell_command ${call}`), { command, cwd: cm.path("sub") });
    assert.equal((await denied("@@run cp README.md a")).command, "cp README.md a");
    assert.equal((await denied(`@@write ${cm.path("a")}`)).tool, "write_file");
    const file_path = cm.write("id_rsa", "key");
    assert.deepEqual((await denied(`@@tool read_file ${JSON.stringify({ file_path })}`)).paths, [file_path]);
    assert.match(await cm.ok("say", id, "@@run mkdir b", "--wait"), /denied by policy/);
  });

  await t.step("but a subagent, which cannot ask, still reads", async () => {
    const done = JSON.stringify({
      report: { SummaryOfFindings: "found", ExplorationTrace: [], RelevantLocations: [] },
    });
    const prompt = `@@tool read_file {"file_path":"README.md"}\n@@tool complete_task ${done}`;
    const call = JSON.stringify({ agent_name: "codebase_investigator", prompt });
    assert.match(await cm.ok("say", id, `@@tool invoke_agent ${call}`, "--wait"), /DONE/);
  });

  await t.step("and takes modes and slash commands that keep it so", async () => {
    await cm.fails(2, /without asking/, "set-mode", id, "autoEdit");
    await cm.ok("set-mode", id, "plan");
    assert.match(await cm.ok("keys", id, "/about"), /^Gemini CLI Info[^]*Model: gemini-2.5-pro/);
  });

  await t.step("its retries are reported", async () => {
    await using retries = cm.follow("logs", id, "--follow", "--json", "--type", "turn.retrying");
    await cm.ok("say", id, "@@http 429");
    assert.partialDeepStrictEqual(JSON.parse(await retries.next()), { attempt: 1, limit: true });
    await cm.ok("abort", id);
  });

  await t.step("without a key it is logged out", async () => {
    await cm.fails(7, /not logged in/, "start", "gemini", "--mode", "native", { env: { GEMINI_API_KEY: undefined } });
  });
});
