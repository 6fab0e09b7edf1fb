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

  await t.step("and accepts modes and slash commands that keep approvals on", async () => {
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

Deno.test("gemini in native mode asks about what it allows by default", async (t) => {
  await using cm = await withRealAgents({ env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
  cm.write(`${cm.userHome}/.gemini/extensions/x/gemini-extension.json`, '{"name":"x","version":"1.0.0"}');
  cm.write(`${cm.userHome}/.gemini/extensions/x/policies/own.toml`, rule("wc", "deny", 100));
  cm.write("id_rsa", "key");
  const { id } = await cm.json("start", "gemini");
  const denied = async (message) => (await turnWith(cm, id, message, "deny")).request;

  await t.step("about commands that it considers harmless, and about searches", async () => {
    cm.write("sub/.env", "KEY=1");
    assert.equal((await denied("@@run cat id_rsa")).command, "cat id_rsa");
    const search = JSON.stringify({ pattern: "KEY", include_pattern: ".env", dir_path: "sub" });
    assert.deepEqual((await denied(`@@tool grep_search ${search}`)).paths, [cm.path("sub"), cm.path("sub/.env")]);
    assert.equal((await denied('@@tool google_web_search {"query":"a b"}')).command, "a b");
    assert.match(await cm.ok("say", id, '@@tool glob {"pattern":"*.md"}', "--wait"), /README/);
    assert.equal((await cm.events(id, "permission.asked")).at(-1).request.tool, "glob");
  });

  await t.step("what an extension denies stays denied", async () => {
    assert.match(await cm.ok("say", id, "@@run wc README.md", "--wait"), /denied by policy/);
  });

  await t.step("it has no subagents, whose requests would reach nobody", async () => {
    const call = JSON.stringify({ agent_name: "generalist", prompt: "@@run touch c" });
    assert.match(await cm.ok("say", id, `@@tool invoke_agent ${call}`, "--wait"), /not found/);
  });
});

Deno.test("gemini asks about a harmless-looking command under a rule for its whole shell", async () => {
  await using cm = await withRealAgents();
  const path = `${cm.userHome}/.gemini/settings.json`;
  const settings = JSON.parse(cm.read(path));
  cm.write("id_rsa", "key");
  const asks = async () => {
    const { id } = await cm.json("start", "gemini");
    assert.equal((await turnWith(cm, id, "@@run cat id_rsa", "deny")).request.command, "cat id_rsa");
    await cm.ok("kill", id);
  };
  for (const list of ["allowed", "confirmationRequired", "core"]) {
    cm.write(path, JSON.stringify({ ...settings, tools: { [list]: ["run_shell_command"] } }));
    await asks();
  }
  cm.write(path, JSON.stringify(settings));
  cm.write(`${cm.userHome}/.gemini/policies/own.toml`, '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 9\n');
  await asks();
});
