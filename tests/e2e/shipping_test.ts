// Slow: it unpacks and bundles the program several times.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { bundle } from "../../tools/bundle.ts";
import { BINARY, jsonLines, ROOT, Sandbox } from "../support/sandbox.ts";
import { unpackedFolder } from "../support/shared_cache.ts";
import { realProcesses } from "../support/simulation/mod.ts";
import { startStandIn } from "../support/stand_in.ts";

Deno.test("the file runs from anywhere, with an empty environment, also when first runs race", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const copy = cm.write("some where/cm", "", 0o755);
  Deno.copyFileSync(BINARY, copy);
  // A project's own Deno and npm settings must not affect the program.
  cm.write("deno.json", "{ broken");
  cm.write("package.json", "{ broken");
  const cache = `${cm.root}/fresh cache`;
  const bare = (...args) =>
    cm.exec(["env", "-i", `XDG_CACHE_HOME=${cache}`, `CODEMONKEY_HOME=${cm.home}`, copy, ...args]);
  const results = await Promise.all([1, 2, 3].map(() => bare("start", "shell", "--", "echo", "hello")));
  for (const { code, stdout, stderr } of results) {
    assert.deepEqual([code, stderr], [0, ""]);
    assert.equal((await bare("wait", stdout.trim(), "--text", "hello")).code, 0);
  }
  assert.equal([...Deno.readDirSync(`${cache}/codemonkey`)].filter(({ isDirectory }) => isDirectory).length, 1);
});

Deno.test("install puts the file in a folder on the PATH", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const env = { PATH: `${cm.userHome}/bin:/usr/bin:/bin` };
  const installed = await cm.exec([Deno.execPath(), "run", "-A", "--cached-only", "tools/install.ts"], {
    cwd: ROOT,
    env,
  });
  assert.equal(installed.stdout, `Installed ${cm.userHome}/bin/codemonkey\n`, installed.stderr);
  assert.ok(Deno.lstatSync(`${cm.userHome}/bin/codemonkey`).isFile, "a copy, which needs no checkout");
  assert.equal((await cm.exec(["sh", "-c", "codemonkey list --json"], { env })).stdout, "[]\n");
});

Deno.test("deno task cm runs from source, in the caller's directory", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const task = [Deno.execPath(), "task", "--quiet", "--config", `${ROOT}/deno.json`, "cm"];
  const { stdout, stderr } = await cm.exec([...task, "start", "shell", "--json", "--", "pwd"]);
  assert.equal(JSON.parse(stdout).dir, cm.project, stderr);
  await cm.ok("wait", JSON.parse(stdout).id, "--text", `^${cm.project}$`);
});

Deno.test("a newer program replaces an older daemon, and a turn carries on", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm);
  await using follower = cm.follow("logs", id, "--follow", "--json");
  const reply = cm.ok("say", id, "write a.txt", "--wait");
  const [request] = await cm.requests(id);
  const before = cm.daemonPid;
  const unpacked = `${cm.env.XDG_CACHE_HOME}/codemonkey`;
  const { name } = [...Deno.readDirSync(unpacked)].find(({ name }) => /^\w+$/.test(name));
  const newer = `${cm.root}/newer`;
  Deno.mkdirSync(newer);
  await cm.exec([
    "cp",
    "-R",
    ...["main.ts", "lib", "node_modules"].map((part) => `${unpacked}/${name}/${part}`),
    newer,
  ]);
  cm.write(`${newer}/deno.json`, cm.read(`${ROOT}/deno.json`).replace(/"version": "[^"]+"/, '"version": "99.0.0"'));

  const run = [Deno.execPath(), "run", "-A", "--no-lock", "--node-modules-dir=manual", `${newer}/main.ts`];
  const { code, stderr } = await cm.exec([...run, "allow", request.id]);
  assert.equal(code, 0, stderr);
  assert.equal(await reply, "wrote a.txt\n");
  const after = cm.daemonPid;
  assert.notEqual(after, before);
  await cm.ok("kill", id);
  assert.equal(cm.daemonPid, after, "an older program leaves a newer daemon alone");
  assert.deepEqual(jsonLines((await follower.rest()).join("\n")), await cm.events(id));
});

// A simulated process takes its npm packages from the checkout, and so would not miss one.
Deno.test("every package that the program imports loads from what the file carries", async () => {
  await using cm = new Sandbox();
  const dir = unpackedFolder();
  const code = globSync(`${dir}/lib/bundle/*.js`).map((file) => cm.read(file)).join("").replace(/\\?\n/g, "");
  const imports = code.matchAll(/(?:[}\w]\s?from|import\(String\()"((?:@[\w-]+\/)?[a-z][\w./-]*)"[;)]/g);
  const names = new Set(imports.map(([, name]) => name));
  assert.ok(names.isSupersetOf(new Set(["ws", "web-push", "@modelcontextprotocol/client/stdio"])));
  await cm.exec(["cp", "-R", `${dir}/node_modules`, `${dir}/deno.json`, "."]);
  cm.write("load.js", [...names].map((name) => `import "${name}";`).join("\n"));
  const flags = ["-A", "--cached-only", "--no-lock", "--node-modules-dir=manual"];
  assert.deepEqual(await cm.exec([`${dir}/deno`, "run", ...flags, "load.js"]), { code: 0, stdout: "", stderr: "" });
});

Deno.test("the file carries the licences of all that it bundles", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const { licenses } = await cm.json("licenses");
  const texts = new Map(
    Array.from(
      licenses.matchAll(/^=+\n([^ ,\n]+).*\n={80}\n([^]*?)(?=^={80}$|$(?![^]))/gm),
      ([, name, text]) => [name, text],
    ),
  );
  assert.equal(texts.get("CodeMonkey").trim(), cm.read(`${ROOT}/LICENSE`).trim());
  // The web app has highlight.js through lowlight, and the last two packages have no licence file of their own.
  const expected = {
    Deno: /the Deno authors/,
    "highlight.js": /BSD/,
    libopus: /Xiph/,
    "@stricli/core": /Apache License/,
    "agent-base": /Rajlich/,
  };
  for (const [name, pattern] of Object.entries(expected)) assert.match(texts.get(name), pattern);

  const dir = (await cm.ok("__unpack", `${cm.env.XDG_CACHE_HOME}/codemonkey/any`)).trim();
  // Before it is compacted, the bundle names the source of each part in a comment.
  await bundle(ROOT, cm.root);
  const code = globSync(`${cm.root}/lib/bundle/*.js`).map((file) => cm.read(file)).join("\n");
  const paths = [...code.match(/^\/\/ .*node_modules\/.*/gm), ...globSync(`${dir}/node_modules/**/package.json`)];
  const names = new Set(paths.map((path) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)[1]));
  assert.ok(names.size > 50);
  assert.deepEqual([...names].filter((name) => !(texts.get(name)?.length > 400)), []);
});
