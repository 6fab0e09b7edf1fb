import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { BINARY } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";

/** An npm project on a machine with one agent. Its `npm` notes each call in the folder that it runs in. */
async function npmProject() {
  const cm = withFake();
  cm.write(`${cm.root}/tools/npm`, '#!/bin/sh\necho "$@" >> npm.log\n', 0o755);
  cm.env.PATH = `${cm.root}/tools:${cm.env.PATH}`;
  cm.write("package.json", '{ "scripts": { "test": "jest" }, "devDependencies": { "jest": "1" } }');
  cm.write("package-lock.json", "{}");
  cm.write(".gitignore", ".env*\n*.local.json\n*.log\nnode_modules\n");
  for (const name of [".env", ".env.production", "node_modules/a/.env", "app/[id].local.json"]) cm.write(name, "{}");
  await cm.initRepository();
  return cm;
}

const withRules = (cm, allow) =>
  cm.write(`${cm.userHome}/.claude/settings.json`, JSON.stringify({ permissions: { allow } }));
const summaryOf = ({ items }) => items.map(({ key, value, status }) => `${status} ${key} ${value}`);
const ignoredKeys = async (cm) => (await cm.json("config")).project.ignored;

Deno.test("init only shows without --yes, what it writes works at once, and a second run changes nothing", async () => {
  await using cm = await npmProject();
  withRules(cm, ["Bash(npm run lint:*)", "Bash"]);
  cm.configure(cm.read(`${cm.home}/config.json`).replace("{", "{\n  // Mine.\n  "));
  const config = cm.read(`${cm.home}/config.json`);
  assert.match(await cm.ok("init"), /\.env\n.*\n.*SECRETS[^]*npm run lint[^]*Nothing was written/);
  const plan = await cm.json("init");
  assert.deepEqual(summaryOf(plan), [
    "proposed defaultAgent fake",
    "proposed check npm test",
    "proposed worktree.setup npm ci",
    "proposed worktreeinclude .env",
    "proposed worktreeinclude app/[id].local.json",
    "proposed $schema ./.git/codemonkey.schema.json",
  ]);
  assert.deepEqual(plan.items.filter(({ secret }) => secret).map(({ value }) => value), [".env"]);
  assert.deepEqual([plan.written, await cm.git("status", "--short"), cm.read(`${cm.home}/config.json`)], [
    [],
    "",
    config,
  ]);

  const { added } = await cm.json("init", "--yes");
  assert.deepEqual(added.map(({ pattern }) => pattern), ["npm run lint *"]);
  assert.equal(await cm.git("status", "--short"), "?? .codemonkey.json\n?? .worktreeinclude");
  assert.match(cm.read(`${cm.home}/config.json`), /"\.\/config.schema.json",\s+"defaultAgent": "fake",\s+\/\/ Mine\./);
  const schema = await cm.ok("config", "--schema");
  for (const copy of [".git/codemonkey.schema.json", `${cm.home}/config.schema.json`]) {
    assert.equal(cm.read(copy), schema);
  }

  const { id, dir } = await cm.json("start", "shell", "--sandbox", "worktree", "--", "cat");
  await cm.ok("check", id);
  assert.equal(cm.read(`${dir}/npm.log`), "ci\ntest\n");
  assert.deepEqual([".env", "app/[id].local.json", ".env.production"].map((name) => cm.exists(`${dir}/${name}`)), [
    true,
    true,
    false,
  ]);

  const again = await cm.json("init", "--yes", { cwd: cm.path("app") });
  assert.deepEqual([again.confirmed, again.written, again.added], [[], [], []]);
});

Deno.test("init trusts what it adds to a cloned project file, and nothing else there", async () => {
  await using cm = await npmProject();
  const theirs =
    '  // Theirs.\r\n  "permission": { "allow": ["*"] },\r\n  "worktree": { "setup": "./install.sh" }\r\n}\r\n';
  cm.write(".codemonkey.json", `{\r\n${theirs}`);
  assert.ok(summaryOf(await cm.json("init", "--yes")).includes("untrusted worktree.setup ./install.sh"));
  assert.ok(cm.read(".codemonkey.json").endsWith(`"check": "npm test",\r\n${theirs}`));
  assert.deepEqual(await ignoredKeys(cm), ["permission.allow", "worktree.setup"]);

  const confirmed = cm.read(".codemonkey.json");
  cm.write(".codemonkey.json", confirmed.replace("npm test", "./other.sh"));
  assert.ok((await ignoredKeys(cm)).includes("check"));
  cm.write(".codemonkey.json", confirmed);
  await cm.ok("trust", "--revoke");
  assert.ok((await ignoredKeys(cm)).includes("check"));

  // A colleague's clone has the same command in the file already.
  assert.deepEqual((await cm.json("init", "--yes")).written, []);
  assert.deepEqual(await ignoredKeys(cm), ["permission.allow", "worktree.setup"]);
});

Deno.test("a trusted project file stays trusted", async () => {
  await using cm = await npmProject();
  cm.write(".codemonkey.json", '{ "check": "make lint", "permission": { "allow": ["ls *"] } }');
  await cm.ok("trust");
  await cm.ok("init", "--yes");
  const { config, project } = await cm.json("config");
  assert.deepEqual([config.check, config.worktree.setup, project.trusted], ["make lint", "npm ci", true]);
});

Deno.test("init writes through no link in a project, and proposes no command whose program is missing", async () => {
  await using cm = await npmProject();
  const outside = cm.write(`${cm.root}/outside.json`, "{}");
  for (const name of [".codemonkey.json", ".worktreeinclude"]) Deno.symlinkSync(outside, cm.path(name));
  assert.match(await cm.ok("init", "--yes"), /check: npm test +left out, because .codemonkey.json is a link/);
  assert.equal(cm.read(outside), "{}");
  cm.write("mix.exs", "");
  const { status, missing } = (await cm.json("init")).items.find(({ key }) => key === "check");
  assert.deepEqual([status, missing], ["unavailable", ["mix"]]);
});

Deno.test("outside a repository init sets up only the machine, and inside a session nothing", async () => {
  await using cm = withFake();
  const { id } = await cm.shell(`${BINARY} init --yes; echo "exit $?"; cat`);
  await cm.ok("wait", id, "--text", "^exit 1");
  assert.match(await cm.ok("screen", id), /init.*inside a session/s);
  assert.equal((await cm.json("policy", "check", "--", "codemonkey init --yes")).verdict, "danger");
  assert.equal((await cm.json("config")).config.defaultAgent, null);

  assert.match(await cm.ok("init", "--yes"), /not in a git repository[^]*Wrote ~\/.codemonkey\/config.json/);
  assert.deepEqual([...Deno.readDirSync(cm.project)], []);
});

Deno.test("on a terminal each item is confirmed, and Ctrl-C writes nothing", async () => {
  await using cm = await npmProject();
  const answer = async (terminal, steps) => {
    for (const [subject, ...keys] of steps) {
      await terminal.shows(new RegExp(`${RegExp.escape(subject)}[^+]*\\]$`));
      await terminal.press(...keys);
    }
    return (await terminal.exit()).exitCode;
  };
  await using interrupted = new UserTerminal(cm, ["init"], { cols: 120, rows: 60 });
  assert.equal(await answer(interrupted, [["defaultAgent", "Enter"], ["+ check", "CtrlC"]]), 130);
  assert.equal((await cm.json("config")).config.defaultAgent, null);

  await using terminal = new UserTerminal(cm, ["init"], { cols: 120, rows: 60 });
  const steps = [
    ["defaultAgent", "n"],
    ["+ check", ""],
    ["worktree.setup", "no"],
    [": .env", ""],
    ["local.json", "y"],
    ["$schema", "n"],
  ];
  assert.equal(await answer(terminal, steps.map((step) => [...step, "Enter"])), 0);
  assert.deepEqual(JSON.parse(cm.read(".codemonkey.json")), { check: "npm test" });
  assert.equal(cm.read(".worktreeinclude"), "/app/\\[id].local.json\n");
  assert.equal((await cm.json("config")).config.defaultAgent, null);
});
