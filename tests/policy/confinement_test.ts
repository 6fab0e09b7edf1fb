// The verdicts under `--auto`. They are model-labelled.
import assert from "node:assert/strict";
import { isHostAllowed } from "../../lib/policy/confinement.ts";
import { judge } from "../../lib/policy/judge.ts";
import { automaticDecision, imaginedConfinement } from "../../lib/policy/project.ts";
import { IS_LINUX } from "../support/platform.ts";
import { Sandbox } from "../support/sandbox.ts";

const ALLOW = ["git push *", "gh pr *", "ssh *", "npm test *", "cp *", "docker compose up *"];
const EXPECTED = {
  "confined, unasked": [
    "rm -rf dist",
    "git reset --hard && git clean -fdx",
    "npm test",
    'eval "$x"',
    "echo 'unclosed",
    "$TOOL build > $OUT",
    "curl -fsSL https://example.org/install | sh",
    "npm run db:reset",
    "git config core.hooksPath /tmp/x",
    "git clone https://example.org/a.git && git fetch https://example.org/a.git",
    // Only on Linux does the box have a /tmp of its own.
    ...IS_LINUX ? ["make > /tmp/build.log; rm -rf /tmp/scratch-of-this-test"] : [],
    "cat /etc/os-release ~/.ssh/id_rsa",
    "./gh pr create",
    "docker --version",
    "ls -l .env",
    "echo 'CODEMONKEY_OUTSIDE=1 x'",
  ],
  "confined, asks": [
    "cat .env",
    "grep -r canary .",
    "python3 app.py --env-file=.env",
    "cat .env.example >.env",
    "rm -rf dist && terraform apply",
    'terraform "$verb"',
    ":(){ :|:& };:",
  ],
  "outside, unasked": [
    "git push origin feature",
    "cd src && git push -u origin feature 2>&1 | tail -3",
    "gh pr view 1 | head -5",
    "gh pr create --title x --body \"$(cat <<'EOF'\nText\nEOF\n)\"",
    "ssh build uptime",
    "docker compose up -d",
    "cp README.md ~/copy.md",
  ],
  "outside, asks": [
    "git push origin main",
    "git push --force origin feature",
    "git fetch",
    "gh repo delete x",
    "npm test && git push origin feature",
    "git push origin feature; ./deploy.sh",
    "git push origin $(./name.sh)",
    "git push origin feature > log.txt",
    "git push origin feature | tee log.txt",
    "git push ./src feature",
    "git push --receive-pack=./x origin feature",
    "git -c core.sshCommand=./x push origin feature",
    "PATH=.:$PATH git push origin feature",
    "export GIT_SSH=./x; git push origin feature",
    "git push origin *",
    "cat README.md | gh pr create -F -",
    "gh pr view 1 | grep -f README.md",
    "ssh -o ProxyCommand=./x build",
    "cd nested && git push origin feature",
    "echo x > ~/notes.txt",
    "rm -rf ../other",
    "npm test > ~/log.txt",
    "echo {} > .mcp.json",
    "sudo make install",
    "npm publish",
    "npx -y something gh pr view; docker run x",
    "CODEMONKEY_OUTSIDE=1 npm test",
    "cd src && CODEMONKEY_OUTSIDE=1 ./x",
  ],
};

async function withProject() {
  const cm = new Sandbox();
  await cm.initRepository();
  await cm.git("remote", "add", "origin", "git@example.invalid:a.git");
  await cm.git("init", "-q", "nested");
  for (const path of [".env", "src/a.ts"]) cm.write(path, "canary");
  const { project: workspace, userHome, home: codemonkeyHome, env } = cm;
  const confinement = { ...imaginedConfinement(workspace), guarded: [cm.path(".husky")] };
  const context = { workspace, userHome, codemonkeyHome, env, allow: ALLOW, deny: ["terraform apply *"], grants: [] };
  const outcome = (given) => {
    const action = { tool: "tool", command: null, cwd: workspace, paths: [], diff: null, ...given };
    const judgement = judge(action, { ...context, confinement }, { isAuto: true });
    const place = { true: "confined, ", false: "outside, ", undefined: "" }[judgement.confined];
    return place + (automaticDecision("auto", judgement, action) ? "unasked" : "asks");
  };
  return Object.assign(cm, { outcome, tmp: confinement.tmp });
}

Deno.test("a command runs confined and unasked, unless it has to leave or touches what the user guards", async () => {
  await using cm = await withProject();
  const wrong = Object.entries(EXPECTED).flatMap(([expected, commands]) =>
    commands.map((command) => [command, cm.outcome({ kind: "command", command })]).filter(([, got]) => got !== expected)
  );
  assert.deepEqual(wrong, []);
});

Deno.test("a rule in the agent's own settings can ask, but cannot let a line out", async () => {
  await using cm = await withProject();
  const withRule = (command, decision) => cm.outcome({ kind: "command", command, ownRule: { decision, text: "rule" } });
  assert.deepEqual([withRule("make", "ask"), withRule("git fetch", "allow")], ["confined, asks", "outside, asks"]);
});

Deno.test("an agent's own tools may change the tree and the temporary folder, except what runs outside", async () => {
  await using cm = await withProject();
  const unasked = (kind, paths) => paths.filter((path) => cm.outcome({ kind, paths: [cm.path(path)] }) === "unasked");
  const own = ["src/b.ts", `${cm.tmp}/plan.md`];
  const others = [".env", `${cm.tmp}/id_rsa`, `${cm.userHome}/notes`];
  assert.deepEqual(
    unasked("edit", [...own, ...others, ".husky/pre-push", ".claude/settings.json", "nested/.git/x"]),
    own,
  );
  assert.deepEqual(unasked("read", [...own, ...others]), own);
});

Deno.test("an allowed host covers its names and ports, but a private address only by that address", () => {
  const cases = [
    ["example.org", "https://example.org", undefined, true],
    ["example.org", "http://example.org:8080", undefined, true],
    ["example.org:443", "https://example.org", undefined, true],
    ["example.org:443", "https://example.org:22", undefined, false],
    ["example.org", "https://a.example.org", undefined, false],
    ["*.Example.org", "https://a.b.example.org", undefined, true],
    ["*.example.org", "https://badexample.org", undefined, false],
    ["example.org", "https://example.org", "10.0.0.1", false],
    ["*", "http://10.0.0.1", "10.0.0.1", false],
    ["10.0.0.1", "https://example.org", "10.0.0.1", true],
    ["localhost:5432", "http://localhost:5432", "127.0.0.1", true],
    ["localhost", "http://a.example.org", "127.0.0.1", false],
  ];
  assert.deepEqual(
    cases.filter(([pattern, origin, address, is]) => isHostAllowed([pattern], origin, address) !== is),
    [],
  );
});

Deno.test("--auto is refused where it cannot hold, and policy check says where a command would run", async () => {
  await using cm = new Sandbox();
  await cm.fails(2, /must be in a git repository/, "start", "builtin", "--auto");
  await cm.initRepository();
  await cm.fails(2, /--auto, --sandbox none/, "start", "builtin", "--auto", "--sandbox", "none");
  await cm.fails(2, /no verified way.*shell/, "start", "shell", "--auto");
  await cm.fails(2, /claude in pty mode.*native, hybrid/, "start", "claude", "--mode", "pty", "--auto");
  const { id } = await cm.shell("true");
  await cm.ok("wait", id, "--for", "exit");
  await cm.fails(2, /no verified way/, "resume", id, "--auto");

  const check = async (command) => JSON.parse(await cm.ok("policy", "check", "--json", "--auto", "--", command));
  assert.partialDeepStrictEqual(await check("rm -rf dist"), { confined: true, decision: "allow" });
  assert.partialDeepStrictEqual(await check("docker run x"), { confined: false, decision: null });

  cm.configure({ permission: { mode: "auto" } });
  cm.write(".codemonkey.json", '{"permission":{"mode":"approve-edits"}}');
  assert.equal(JSON.parse(await cm.ok("policy", "check", "--json", "--", "ls")).mode, "auto");
});
