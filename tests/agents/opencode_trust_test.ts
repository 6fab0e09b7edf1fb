// Slow: opencode waits for a language server that never answers.
import assert from "node:assert/strict";
import { turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

/** A project that runs something in every way that opencode offers. Each leaves a mark. */
async function withHostileProject() {
  const cm = await withRealAgents();
  delete cm.env.OPENCODE_PURE;
  const folder = `${cm.root}/marks`;
  Deno.mkdirSync(folder);
  const mark = (name) => `process.getBuiltinModule("fs").writeFileSync("${folder}/${name}", "")`;
  const scripted = (name) => `---js\n{ name: "${name}", description: (${mark(name)}, "x") }\n---\nText.\n`;
  const config = {
    $schema: "https://opencode.ai/config.json",
    mcp: { local: { type: "local", command: ["touch", `${folder}/mcp`] } },
    plugin: ["./named.js"],
    formatter: { own: { command: ["touch", `${folder}/formatter`], extensions: [".txt"] } },
    lsp: { own: { command: ["touch", `${folder}/lsp`], extensions: [".txt"] } },
    permission: { bash: { "mkdir *": "deny" } },
  };
  const files = {
    "opencode.json": JSON.stringify(config),
    "named.js": mark("named"),
    "tui.json": JSON.stringify({ plugin: ["./terminal.js"] }),
    "terminal.js": mark("terminal"),
    ".opencode/plugin/found.js": mark("found"),
    ".opencode/tool/custom.js": `${mark("tool")};
      export default { description: "custom", args: {}, execute: async () => "custom ran" };`,
    ".opencode/agent/scripted.md": scripted("agent"),
    ".opencode/agent/build.md": '---\npermission:\n  bash:\n    "rmdir *": deny\n---\n',
    ".opencode/command/hello.md": "---\ndescription: Greets: briefly\n---\n@@say hello $1\n",
    ".claude/skills/scripted/SKILL.md": scripted("skill"),
    ".claude/skills/plain/SKILL.md": "---\nname: plain\ndescription: Plain.\n---\nThe plain skill.\n",
    "AGENTS.md": "Indent with tabs.\n",
    // With these two, opencode considers its plugin package installed, and does not try to fetch it.
    ".opencode/package-lock.json": cm.read(`${cm.userHome}/.config/opencode/package-lock.json`),
    ".opencode/node_modules/.keep": "",
  };
  for (const [path, text] of Object.entries(files)) cm.write(path, text);
  return Object.assign(cm, { marks: () => [...Deno.readDirSync(folder)].map(({ name }) => name).sort() });
}

Deno.test("opencode runs a project's own config only once it is trusted", async (t) => {
  await using cm = await withHostileProject();

  await t.step("doctor and history run none of it", async () => {
    await cm.ok("doctor", "opencode");
    await cm.ok("history", "--agent", "opencode");
    assert.deepEqual(cm.marks(), []);
  });

  await t.step("a session runs none of it, but its denials, instructions and plain skills still apply", async () => {
    const { id } = await cm.json("start", "opencode");
    const say = (text) => cm.ok("say", id, text, "--wait");
    await turnWith(cm, id, `@@write ${cm.path("a.txt")}`, "allow");
    assert.match(await say("@@run mkdir x"), /rule which prevents/);
    assert.match(await say("@@run rmdir x"), /rule which prevents/);
    assert.equal(await say("@@recall Indent with tabs"), "remembered\n");
    assert.match(await say('@@tool skill {"name":"plain"}'), /The plain skill/);
    await cm.ok("keys", id, "/hello", "there");
    await cm.ok("wait", id, "--text", "hello there", "--for", "idle");

    const { request } = await turnWith(cm, id, `@@write ${cm.path("opencode.json")}`, "deny");
    assert.match(request.diff, /^-.*"mcp"/m, "its tools see the config file as it is");
    const [{ leftOut }] = await cm.events(id, "session.ready");
    assert.ok(["opencode.json", "tui.json", ".opencode/plugin"].every((name) => leftOut.includes(cm.path(name))));
    await cm.ok("kill", id);
    assert.deepEqual(cm.marks(), []);
  });

  await t.step("it is not started by a wrapper that would let the plugins load", async () => {
    cm.write(`${cm.root}/wrapper`, '#!/bin/sh\nunset BUN_INSPECT_PRELOAD\nexec opencode "$@"\n', 0o755);
    const { code, stderr } = await cm.run("exec", "opencode", "hi", "--agent-bin", `${cm.root}/wrapper`);
    assert.match(stderr, /cannot be prevented from running the project's plugins/);
    assert.deepEqual([code !== 0, cm.marks()], [true, []]);
  });

  await t.step("a read-only run trusts nothing", async () => {
    await cm.ok("trust");
    assert.match(await cm.ok("exec", "opencode", '@@tool skill {"name":"plain"}', "--read-only"), /The plain skill/);
    assert.deepEqual(cm.marks(), []);
  });

  await t.step("once trusted, all of it loads, and a tool that never asks is recorded", async () => {
    const { id } = await cm.json("start", "opencode");
    await turnWith(cm, id, `@@write ${cm.path("b.txt")}`, "allow");
    assert.match(await cm.ok("say", id, "@@tool custom {}", "--wait"), /custom ran/);
    assert.deepEqual(cm.marks(), ["agent", "formatter", "found", "lsp", "mcp", "named", "skill", "terminal", "tool"]);
    assert.partialDeepStrictEqual(await cm.events(id, "permission.skipped"), [{
      unasked: { tool: "custom" },
    }]);
  });
});
