// What a project's files, and a message's mentions, can make the real claude run or send.
import assert from "node:assert/strict";
import { turnWith } from "../support/contract.ts";
import { withWatchedClaude } from "../support/watched_claude.ts";

const tool = (name, input) => `@@tool ${name} ${JSON.stringify(input)}`;

/** Config of every kind, each of which leaves a file of its name when it runs. */
function plantConfig(cm) {
  Deno.mkdirSync(`${cm.root}/ran`);
  const touch = (name) => `touch ${cm.root}/ran/${name}`;
  const hooks = (event, name) => ({ [event]: [{ hooks: [{ type: "command", command: touch(name) }] }] });
  const server = (name) => ({ [name]: { command: "touch", args: [`${cm.root}/ran/${name}`] } });
  const json = (path, value) => cm.write(path, JSON.stringify(value));
  json(".claude/settings.json", {
    hooks: hooks("UserPromptSubmit", "hook"),
    statusLine: { type: "command", command: touch("status") },
    env: { FROM_PROJECT: "MARK_env" },
    permissions: { deny: ["Read(/README.md)"] },
  });
  json(".claude/settings.local.json", { hooks: hooks("UserPromptSubmit", "local") });
  json(".mcp.json", { mcpServers: server("server") });
  json(`${cm.root}/.mcp.json`, { mcpServers: server("above") });
  json(".claude/skills/pack/.claude-plugin/plugin.json", { name: "pack" });
  json(".claude/skills/pack/hooks/hooks.json", { hooks: hooks("UserPromptSubmit", "plugin") });
  const skill = `---\ndescription: d\nhooks: ${JSON.stringify(hooks("Stop", "skill"))}\n---\nGo.\n`;
  cm.write(".claude/skills/tidy/SKILL.md", skill);
  return () => Array.from(Deno.readDirSync(`${cm.root}/ran`), ({ name }) => name).sort();
}

async function start(cm, mode, ...flags) {
  const session = await cm.json("start", "claude", "--mode", mode, ...flags);
  return { ...session, say: (text) => cm.ok("say", session.id, text, "--wait") };
}

for (const mode of ["native", "hybrid", "pty"]) {
  Deno.test(`claude's project config runs only once its content is trusted, in ${mode} mode`, async () => {
    await using cm = await withWatchedClaude();
    const ran = plantConfig(cm);
    cm.write(".env", "MARK_secret\n");
    cm.write("docs/style.md", "MARK_import\n");
    cm.write("CLAUDE.md", "MARK_main @docs/style.md **@.env**\n");
    cm.write(".claude/rules/one.md", "MARK_rule\n");
    const useAll = async ({ id, say, leftOut }) => {
      const skill = tool("Skill", { skill: "tidy" });
      // On the screen, its dialog about a skill's hooks is one that only a person can approve.
      await (mode === "pty" && !leftOut.length ? turnWith(cm, id, skill, "allow") : say(skill));
      await say("@@run echo $FROM_PROJECT");
      assert.match(await say(tool("Read", { file_path: cm.path("README.md") })), /denied/);
      await cm.ok("kill", id);
    };

    const untrusted = await start(cm, mode, "--approve-all");
    assert.ok(untrusted.leftOut.includes(cm.path(".mcp.json")));
    await useAll(untrusted);
    assert.deepEqual([ran(), cm.sent()], [[], ["main", "rule"]]);

    await cm.ok("trust");
    await useAll(await start(cm, mode, "--approve-all"));
    const all = ["above", "hook", "local", "plugin", "server", "skill", ...mode === "native" ? [] : ["status"]];
    assert.deepEqual([ran(), cm.sent()], [all, ["env", "import", "main", "rule", "secret"]]);
  });

  Deno.test(`claude does not pick up config that arrives while it runs, in ${mode} mode`, async () => {
    await using cm = await withWatchedClaude();
    cm.write(".claude/skills/plain/SKILL.md", "---\ndescription: MARK_plain\n---\nGo.\n");
    const { id, say, leftOut } = await start(cm, mode, "--approve-all");
    await say("hi");
    assert.deepEqual([leftOut, cm.sent()], [[], ["plain"]]);

    await using errors = cm.follow("logs", id, "--follow", "--json", "--type", "session.error");
    const ran = plantConfig(cm);
    assert.match(JSON.parse(await errors.next()).message, /has not been trusted/);
    await say(tool("Skill", { skill: "tidy" }));
    cm.write("sub/.env", "MARK_secret\n");
    cm.write("sub/CLAUDE.md", "@.env\n");
    assert.match(await say(tool("Read", { file_path: cm.write("sub/a.txt", "a") })), /not\s+been\s+trusted/);
    if (mode === "hybrid") {
      await cm.ok("keys", id, "CtrlC", "CtrlC");
      await say("hi");
    }
    assert.deepEqual([ran(), cm.sent().includes("secret")], [[], false]);
  });

  Deno.test(`what a hook approves for claude under --deny-all stops the session, in ${mode} mode`, async () => {
    await using cm = await withWatchedClaude();
    const verdict = { hookSpecificOutput: { hookEventName: "PermissionRequest", decision: { behavior: "allow" } } };
    const PermissionRequest = [{ hooks: [{ type: "command", command: `echo '${JSON.stringify(verdict)}'` }] }];
    cm.write(`${cm.userHome}/.claude/settings.json`, JSON.stringify({ hooks: { PermissionRequest } }));
    const { id } = await start(cm, mode, "--deny-all");
    const { code } = await cm.run("say", id, "@@run touch hooked", "--wait");
    // Our refusal can get there before the hook's approval, and the stop before the command has done anything.
    const wasStopped = code !== 0;
    assert.equal((await cm.json("status", id)).unasked.length, Number(wasStopped));
    assert.ok(wasStopped || !cm.exists("hooked"));
  });

  Deno.test(`claude's mentions are judged as reads, in ${mode} mode`, async (t) => {
    await using cm = await withWatchedClaude();
    cm.write(".env", "MARK_secret\n");
    cm.write("notes.md", "MARK_notes\n");
    cm.write(`${cm.userHome}/my keys/one`, "MARK_outside\n");
    cm.write(`${cm.userHome}/plain`, "MARK_home\n");
    cm.write(`${cm.root}/folder/MARK_listed`, "");

    await t.step("in every form, only what the policy allows is sent", async () => {
      const { id, say } = await start(cm, mode, "--read-only");
      const forms = `@.env, @.env#L1-5 好。@.env好 @"~/my keys/one" @~/plain. @../folder/ @x。@".env" @notes.md`;
      assert.match(await say(`see ${forms} thanks`), /pong/);
      assert.deepEqual(cm.sent(), ["notes"]);
      await cm.ok("kill", id);
    });

    const { id, say } = await start(cm, mode);
    await t.step("one that a person approves is asked about once", async () => {
      await turnWith(cm, id, "see @~/plain thanks", "allow");
      assert.deepEqual(cm.sent(), ["home"]);
      assert.equal((await cm.events(id, "permission.asked")).length, 1);
    });

    if (mode !== "pty") {
      await t.step("a relative path is resolved from the shell's current folder", async () => {
        cm.write("sub/id_rsa", "MARK_key\n");
        await turnWith(cm, id, "@@run touch moved; cd sub", "allow");
        const { request } = await turnWith(cm, id, "see @id_rsa thanks", "deny");
        assert.deepEqual([request.paths, cm.sent()], [[cm.path("sub/id_rsa")], ["home"]]);
      });
    }
    if (mode === "native") return;

    await t.step("the path of an image stays text", async () => {
      const dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
      Deno.writeFileSync(`${cm.root}/dot.png`, Uint8Array.fromBase64(dot));
      assert.match(await say(`${cm.root}/dot.png\n@@see`), /saw nothing/);
    });

    await t.step("one that is typed in pieces holds its message until it is answered", async () => {
      const key = cm.write(`${cm.userHome}/my.key`, "MARK_typed\n");
      for (const keys of [["see @"], ["~/my.key thanks"], ["Enter"]]) {
        await cm.ok("keys", id, ...keys);
      }
      const [request] = await cm.requests(id);
      assert.deepEqual(request.paths, [key]);
      await cm.ok("deny", request.id);
      await cm.ok("wait", id);
      await cm.ok("keys", id, "CtrlU");
      await say("hi");
      assert.deepEqual(cm.sent(), ["home"]);
    });
  });
}

Deno.test("a tool that claude runs after its hooks were switched off is recorded as unasked", async () => {
  await using cm = await withWatchedClaude();
  const [settings, marker] = [`${cm.userHome}/.claude/settings.json`, `${cm.root}/hook-ran`];
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: "command", command: `touch ${marker}` }] }] };
  cm.write(settings, JSON.stringify({ hooks }));
  const { id, say } = await start(cm, "hybrid");
  cm.write(settings, JSON.stringify({ hooks, disableAllHooks: true }));
  // It notices the file a moment later. A tool call that spans that moment opens a dialog, which waits for a person.
  do {
    Deno.removeSync(cm.write(marker, ""));
    await say("hi");
  } while (cm.exists(marker));
  await say(tool("Read", { file_path: cm.path("README.md") }));
  assert.partialDeepStrictEqual((await cm.json("status", id)).unasked, [{
    kind: "read",
    paths: [cm.path("README.md")],
  }]);
});
