import assert from "node:assert/strict";
import { IS_LINUX } from "../support/platform.ts";
import { killHard } from "../support/processes.ts";
import { BINARY, jsonLines, Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { startStandIn } from "../support/stand_in.ts";

/** The outcome of one step: "allow" or "deny" when the policy decides, or "asks" when it is left to a person. */
async function fate(cm, id, step) {
  const { after } = await cm.json("say", id, step);
  await using asked = cm.follow("logs", id, "-f", "--json", "--since", `${after}`, "--type", "permission.asked");
  const { request, automatic } = JSON.parse(await asked.next());
  const { decision } = await cm.json("deny", request.id);
  await cm.ok("wait", id);
  return automatic ? decision : "asks";
}

Deno.test("each permission flag sets its session's mode", async () => {
  await using cm = new Sandbox();
  const fates = {
    "--approve-reads": ["write a.txt", "asks"],
    "--approve-edits": ["write a.txt", "allow"],
    "--approve-all": ["run make", "allow"],
    "--ask": ["run ls", "asks"],
    "--deny-all": ["run ls", "deny"],
  };
  for (const [flag, [step, expected]] of Object.entries(fates)) {
    const { id, permissionMode } = await startStandIn(cm, flag);
    assert.deepEqual([`--${permissionMode}`, await fate(cm, id, step)], [flag, expected]);
  }
});

Deno.test("a request shows its risk and rule, and an edit is judged by its real path", async () => {
  await using cm = new Sandbox({ config: { permission: { mode: "approve-all" } } });
  cm.write(`${cm.userHome}/.ssh/config`, "");
  Deno.symlinkSync(`${cm.userHome}/.ssh`, cm.path("notes"));
  const { id } = await startStandIn(cm, "--prompt", "write notes/authorized_keys");
  const [request] = await cm.requests(id);
  assert.partialDeepStrictEqual(request, { verdict: "danger", risk: "danger", rule: "ssh-files" });
  assert.match(await cm.ok("perms"), /DANGER \(ssh-files\): It changes SSH/);
  assert.match(await cm.ok("perms", { env: { LANG: "zh_CN" } }), /危险 \(ssh-files\): \p{sc=Han}/u);
  assert.match(await cm.ok("allow", request.id, "--always"), /Only this once/);
  assert.deepEqual(await cm.json("policy", "list"), []);
});

Deno.test("an untrusted project file can tighten the policy but not widen it, and never drops the user's denials", async () => {
  await using cm = new Sandbox({ config: { permission: { deny: ["make mine"] }, sandbox: "worktree" } });
  const wide = {
    permission: { mode: "approve-all", allow: ["make *"], deny: ["make theirs"], timeoutPolicy: "allow" },
    sandbox: "none",
    worktree: { setup: "x" },
  };
  cm.write(".codemonkey.json", JSON.stringify(wide));
  const verdicts = () =>
    Promise.all(
      ["all", "mine", "theirs"].map(async (goal) => (await cm.json("policy", "check", "--", "make", goal)).verdict),
    );
  assert.deepEqual(await verdicts(), ["ask", "danger", "danger"]);
  assert.deepEqual((await cm.json("config")).project.ignored, [
    "permission.mode",
    "permission.allow",
    "permission.timeoutPolicy",
    "sandbox",
    "worktree.setup",
  ]);
  await cm.ok("trust");
  assert.deepEqual(await verdicts(), ["allow", "danger", "danger"]);
  cm.write(".codemonkey.json", '{"permission": {"mode": "ask"}}');
  assert.equal((await cm.json("policy", "check", "--", "ls")).verdict, "ask");
});

Deno.test("policy check explains all three verdicts, exits 0, and runs nothing", async () => {
  await using cm = new Sandbox();
  const check = (...command) => cm.json("policy", "check", "--", ...command);
  assert.partialDeepStrictEqual(await check("git status"), { verdict: "allow", rule: "read-only" });
  assert.partialDeepStrictEqual(await check("touch ran"), { verdict: "ask", rule: null });
  assert.partialDeepStrictEqual(await check("ls && git push -f"), {
    verdict: "danger",
    rule: "force-push",
    reason: "It overwrites or deletes history on a remote.",
  });
  assert.equal((await check("grep", "x; rm -rf y", "notes.md")).verdict, "allow", "several words are arguments");
  assert.match(await cm.ok("policy", "check", "--dir", cm.root, "--", "sudo ls"), /verdict +danger\nrule +privilege\n/);
  assert.ok(!cm.exists("ran"));
});

Deno.test("allow --always covers similar requests in that project alone, until it is revoked", async () => {
  await using cm = new Sandbox();
  await cm.initRepository();
  const { id } = await startStandIn(cm, "--prompt", "together run npm run build; run npm run build -- --watch");
  const [first] = await cm.requests(id, 2);
  assert.match(await cm.ok("allow", first.id, "--always"), /grant_\w+ +command +npm run build \* +(\/private)?\/tmp/);
  assert.equal((await cm.json("wait", id)).pending, 0, "it also covers what was already waiting");
  assert.equal(await fate(cm, id, "run npm run deploy"), "asks");

  const inWorktree = await startStandIn(cm, "--sandbox", "worktree");
  assert.equal(await fate(cm, inWorktree.id, "run npm run build"), "allow");
  const elsewhere = await startStandIn(cm, "--dir", cm.userHome);
  assert.equal(await fate(cm, elsewhere.id, "run npm run build"), "asks");

  const [grant] = await cm.json("policy", "list");
  await cm.fails(3, /does not match exactly one grant/, "policy", "revoke", "nothing");
  assert.deepEqual(await cm.json("policy", "revoke", grant.id), [grant]);
  assert.equal(await fate(cm, id, "run npm run build"), "asks");
});

Deno.test("a folder that was granted in one subfolder is not granted in another", async () => {
  await using cm = new Sandbox();
  for (const folder of ["a", "b"]) cm.write(`${folder}/src/keep`, "");
  await cm.initRepository();
  const [a, b, top] = [
    await startStandIn(cm, "--dir", "a", "--prompt", "write src/x"),
    await startStandIn(cm, "--dir", "b"),
    await startStandIn(cm),
  ];
  assert.equal((await cm.json("allow", (await cm.requests(a.id))[0].id, "--always")).grants[0].pattern, "a/src/*");
  assert.deepEqual([
    await fate(cm, a.id, "write src/y"),
    await fate(cm, b.id, "write src/y"),
    await fate(cm, top.id, "write a/src/z"),
  ], ["allow", "asks", "allow"]);
});

Deno.test("a timeout refuses anything, but approves only what is neither dangerous nor computed", async () => {
  await using cm = new Sandbox({ config: { permission: { timeoutPolicy: "allow", timeoutMs: 1 } } });
  const { id, notices } = await startStandIn(cm, "--prompt", "together run sudo ls; run $X; run make");
  assert.match(notices[0].message, /^Warning: permission.timeoutPolicy/);
  await cm.ok("wait", id, "--text", "ran make");
  assert.deepEqual((await cm.json("perms")).map(({ risk }) => risk), ["danger", "unknown"]);
  await cm.ok("abort", id);
  cm.configure({ permission: { timeoutPolicy: "reject", timeoutMs: 1 } });
  assert.match(await cm.ok("say", id, "run sudo ls", "--wait"), /refused sudo ls: Nobody approved/);
  const byTimeout = (await cm.json("audit")).filter(({ by }) => by === "timeout");
  assert.deepEqual(byTimeout.map(({ decision }) => decision), ["allow", "deny"]);
});

Deno.test("nothing inside a session can widen permissions, however it hides its origin", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  cm.write(".codemonkey.json", "{}");
  const { id } = await startStandIn(cm, "--prompt", "write a.txt");
  const [request] = await cm.requests(id);
  const bare = `env -i HOME='${cm.userHome}' '${BINARY}'`;
  const attempts = [
    ...[
      `allow ${request.id}`,
      "trust",
      `keys ${id} /x`,
      `set-mode ${id} x`,
      `merge ${id}`,
      "prune",
      "start shell --approve-all",
    ].map((args) => `'${BINARY}' ${args}`),
    `${bare} allow ${request.id}`,
    ...IS_LINUX
      ? [
        `perl -e 'use POSIX; $p = $$; fork and exit; setsid; 1 while getppid == $p; exec @ARGV' ${bare} allow ${request.id}`,
      ]
      : [],
  ];
  const call = {
    id: 1,
    method: "decide",
    params: { callId: "c", requestId: request.id, decision: "allow", by: "x", frontend: "cli" },
  };
  const direct = `use IO::Socket::UNIX; $s = IO::Socket::UNIX->new("${cm.home}/run/${id}.sock"); print $s q(${
    JSON.stringify(call)
  }), "\\n"; <$s>; print scalar <$s>`;
  cm.write("attempts", [...attempts, `perl -e '${direct}'`].map((line) => `${line} 2>&1 | cat >> said`).join("\n"));
  const inside = await cm.json("start", "shell", "--", "sh", "attempts");
  await cm.ok("wait", inside.id, "--for", "exit");

  const said = cm.read("said").trim().split("\n");
  assert.deepEqual(
    said.map((line) => /is refused from inside a session/.test(line) || line),
    Array(attempts.length + 1).fill(true),
  );
  assert.deepEqual(await cm.json("perms"), [request]);
  const denier = await cm.shell(`'${BINARY}' deny ${request.id}`);
  assert.equal((await cm.json("wait", denier.id, "--for", "exit")).exitCode, 0, "refusing is always possible");
});

Deno.test("the audit log has every decision whole, from hosts that write at once, and survives a torn line", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  assert.deepEqual(await cm.json("audit"), []);
  cm.write(`${cm.home}/audit.jsonl`, '{"half":');
  const sessions = await Promise.all([1, 2, 3].map(() => startStandIn(cm)));
  const message = Array.from({ length: 30 }, (_, n) => `run ls ${"x".repeat(200)} ${`file${n} `.repeat(1000)}`).join(
    "\n",
  );
  await Promise.all(sessions.map(({ id }) => cm.ok("say", id, "-", "--wait", { stdin: message })));
  assert.equal(jsonLines(cm.read(`${cm.home}/audit.jsonl`).replace('{"half":\n', "")).length, 90);

  const [{ id, hostPid }] = sessions;
  await cm.ok("say", id, "run git push --force\nrun make");
  await cm.ok("allow", (await cm.requests(id))[0].id);
  await cm.requests(id);
  await killHard(hostPid);
  await cm.ok("wait", id, "--for", "exit");
  const records = await cm.json("audit", "--session", id.slice(0, 9));
  assert.equal(records.length, 32);
  assert.partialDeepStrictEqual(records.slice(-3), [
    { sessionId: id, verdict: "allow", rule: "read-only", decision: "allow", frontend: "policy" },
    {
      command: "git push --force",
      verdict: "danger",
      rule: "force-push",
      decision: "allow",
      by: "tester",
      frontend: "cli",
    },
    { command: "make", verdict: "ask", decision: "cancelled" },
  ]);
  assert.match(await cm.ok("audit"), /allowed tester \(cli\) \[danger: force-push\] command: git push --force\n/);
});

Deno.test("nothing is approved without its line in the audit log", async () => {
  await using cm = new Sandbox();
  const { id } = await startStandIn(cm, "--approve-all");
  Deno.mkdirSync(`${cm.home}/audit.jsonl`);
  await cm.ok("say", id, "write a.txt");
  const [request] = await cm.requests(id);
  await cm.fails(1, /Cannot write .*audit\.jsonl/, "allow", request.id);
  assert.ok(!cm.exists("a.txt"));
  Deno.removeSync(`${cm.home}/audit.jsonl`);
  assert.equal((await cm.json("allow", request.id)).alreadyHandled, false);
});
