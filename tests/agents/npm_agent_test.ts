// Slow: it installs the package, and type-checks a project that uses it.
import assert from "node:assert/strict";
import { call, withModel } from "../agent/fixture.ts";
import { ROOT } from "../support/sandbox.ts";
import { OFFLINE_NPMRC, PROJECT_PACKAGES, TARBALL } from "./npm_setup.ts";

const NODE = Deno.env.get("OLDEST_NODE");
const RUNTIMES = {
  "Node 20": [NODE],
  "a later Node": ["node"],
  "Deno": [Deno.execPath(), "run", "-A", "--no-lock"],
};

Deno.test("a project outside the repository embeds the agent", async (t) => {
  await using app = await withModel();
  app.env.PATH = Deno.env.get("PATH");
  const succeeds = async (cm, ...command) => {
    const { code, stdout, stderr } = await cm.exec(command, { env: { PATH: app.env.PATH } });
    assert.equal(code, 0, stdout + stderr);
    return { stdout, stderr };
  };
  app.write("package.json", '{ "type": "module" }');
  app.write("main.mts", app.read(`${ROOT}/tests/agents/npm_embedder.mts`));
  app.write("example.ts", app.read(`${ROOT}/examples/embed.ts`));
  await succeeds(app, "npm", "install", "--userconfig", OFFLINE_NPMRC, "--omit=optional", TARBALL, ...PROJECT_PACKAGES);
  assert.match((await succeeds(app, NODE, "--version")).stdout, /^v20\./);

  await t.step("its code passes the type checks of TypeScript and Deno", async () => {
    const options = [
      "--strict",
      "--module",
      "nodenext",
      "--target",
      "es2022",
      "--types",
      "node",
      "--skipDefaultLibCheck",
    ];
    await Promise.all([
      succeeds(app, NODE, "node_modules/typescript/bin/tsc", ...options, "main.mts", "example.ts"),
      succeeds(app, Deno.execPath(), "check", "--no-lock", "main.mts"),
    ]);
  });

  for (const [name, runtime] of Object.entries(RUNTIMES)) {
    await t.step(`under ${name}`, async () => {
      await using cm = await withModel({ protocol: name === "a later Node" ? "chat" : "messages" });
      const program = [...runtime, app.path("main.mjs")];
      const seen = JSON.parse((await succeeds(cm, ...program, JSON.stringify(program))).stdout);
      assert.equal(seen.own, "DONE: 42 euros");
      assert.match(seen.command, /out\s+err[^]*3/);
      assert.equal(cm.read("notes/a.txt"), "one three\n");
      assert.match(seen.read, /one three/);
      assert.match(seen.missing, /does not exist/);
      assert.match(seen.grep, /a\.txt/);
      assert.match(seen.glob, /a\.txt/);
      assert.match(seen.dangerous, /Only a person can approve/);
      assert.match(seen.locked, /is open elsewhere/);
      assert.match(seen.badOption, /\/nowhere/);
      assert.deepEqual(
        [seen.cancelled, seen.failed, seen.lock, seen.resumed, seen.warnings],
        ["cancelled", "auth", ["held\n", "free\n"], "remembered", []],
      );
    });
  }

  await t.step("the manual's example runs under Node 20", async () => {
    const { stdout, stderr } = await succeeds(app, NODE, "example.js", call("mcp__clock__now"));
    assert.match(stdout, /^DONE: 20\S+Z\n\(end_turn after 2 turns\)\n$/);
    assert.equal(stderr, "[mcp__clock__now]\n");
  });
});
