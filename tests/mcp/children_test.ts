import assert from "node:assert/strict";
import { until, watched } from "../monitor/fixture.ts";
import { eventually, killHard } from "../support/processes.ts";
import { jsonLines } from "../support/sandbox.ts";
import { call, use, withMcpAgent } from "./fixture.ts";

const task = (prompt, more = {}) => ({ agent: "fake", prompt, ...more });
const idIn = (reply) => /cm_[0-9a-f]{12}/.exec(reply)[0];

Deno.test("a child needs approval, wakes its parent across a daemon's death, and can be controlled", async () => {
  await using cm = withMcpAgent();
  await cm.initRepository();
  await using parent = await watched(cm);
  const started = use(
    cm,
    parent.id,
    "SessionStart",
    task(`run ${until(`${cm.root}/go`)}; echo new > a.txt`, { worktree: true }),
  );
  const { request } = await parent.next("permission.asked");
  assert.partialDeepStrictEqual(JSON.parse(request.command), {
    agent: "fake",
    worktree: true,
    permissionMode: "approve-reads",
  });
  assert.equal((await cm.json("list")).length, 1);
  await cm.ok("allow", request.id);
  const id = idIn(await started);
  assert.partialDeepStrictEqual(await cm.json("status", id), { parent: parent.id, sandbox: "worktree" });

  await killHard(cm.daemonPid);
  cm.write(`${cm.root}/go`, "");
  assert.match((await parent.next("message.wake")).text, /event="answer" status="completed">\n<answer>\nexit 0\n/);
  assert.match(await use(cm, parent.id, "SessionRead", { id }), /<<<untrusted \w+\nexit 0\n/);
  assert.match(await use(cm, parent.id, "SessionRead", { id, what: "diff" }), /a\.txt \+1 -0[^]*\n\+new\n/);
  assert.match(await use(cm, parent.id, "SessionRead", { id, what: "summary" }), /"state":"idle"/);

  await use(cm, parent.id, "SessionSend", { id, message: "ask deploy" });
  await cm.requests(id);
  assert.match(await use(cm, parent.id, "SessionSend", { id, message: "yes" }), /queued/);
  assert.partialDeepStrictEqual(await cm.json("status", id), { pending: 1, queued: 1 });
  assert.match(await use(cm, parent.id, "SessionStop", { id }), /"state":"exited"/);
  assert.equal(await cm.git("show", `codemonkey/${id}:a.txt`), "new");
  assert.match(await use(cm, parent.id, "SessionSend", { id, message: "more" }), /^ERROR .*has ended/);
  assert.equal(idIn(await use(cm, parent.id, "SessionList")), id);
});

Deno.test("a child has at most its parent's permissions, sessions are capped, and others' are off limits", async () => {
  await using cm = withMcpAgent({ permission: { mode: "approve-all" } });
  const narrow = await cm.json("start", "fake", "--approve-edits");
  assert.match(
    await use(cm, narrow.id, "SessionStart", task("x", { permissionMode: "approve-all" })),
    /^ERROR .*allows more than/,
  );
  assert.match(
    await use(cm, narrow.id, "SessionStart", task("x", { agent: "shell" })),
    /^ERROR .*These are: builtin, fake/,
  );

  assert.match(await use(cm, narrow.id, "SessionStart", task("x", { model: "--yolo" })), /^ERROR .*begin with a dash/);

  await using parent = await watched(cm);
  for (const [tool, more] of [["SessionRead"], ["SessionStop"], ["SessionSend", { message: "hi" }]]) {
    assert.match(await use(cm, parent.id, tool, { id: narrow.id, ...more }), /^ERROR .*not a child/);
  }
  assert.match(
    await use(cm, parent.id, "SessionStart", task("x", { worktree: true })),
    /^ERROR Cannot create a worktree/,
  );
  const child = idIn(await use(cm, parent.id, "SessionStart", task("/clear @.env")));
  assert.match((await cm.events(child, "message.user"))[0].text, /^From .*\n\/clear \\@\.env$/);
  const grandchild = idIn(await use(cm, child, "SessionStart", task("x")));
  assert.match(await use(cm, grandchild, "SessionStart", task("x")), /^ERROR .*at most 2 deep/);
  const four = Array(4).fill(call("SessionStart", task("x", { permissionMode: "read-only" }))).join("\n");
  assert.match(await cm.ok("say", parent.id, four, "--wait"), /^(Started.*\n){3}ERROR 4 children/);

  await cm.ok("kill", child);
  while (!(await parent.next("message.wake")).text.includes('event="exit"'));
  assert.equal((await cm.json("status", grandchild)).state, "exited");
});

Deno.test("a session's budget counts what its children and their children spend", async () => {
  await using cm = withMcpAgent();
  const { id } = await cm.json("start", "fake", "--approve-all", "--max-tokens", 1000);
  const spends = (tokens, ...more) => task([`spend ${tokens}`, ...more, "run sleep 600"].join("\n"));
  const start = (given) => call("SessionStart", given);
  const delegate = (given) => cm.ok("say", id, `spend 10\n${start(given)}`);
  await delegate(spends(200, start(spends(300))));
  await cm.event(id, "child.spent", 2);
  await delegate(spends(350));
  const { childId } = await cm.event(id, "child.spent", 3);
  assert.ok((await cm.json("status", childId)).budget.maxTokens < 500, "a child gets only what is left");
  await delegate(spends(120));
  await cm.event(id, "session.exited");
  const { usage, childUsage, budgetStop } = await cm.json("status", id);
  assert.deepEqual([usage.input, childUsage.input, budgetStop], [30, 970, { limit: "tokens", max: 1000, used: 1000 }]);
  assert.deepEqual(await cm.json("list"), []);
  await cm.fails(8, /used 1000 tokens/, "resume", id, "--max-tokens", 999);
  assert.equal((await cm.json("usage")).total.usage.input, 1000);
});

Deno.test("a parent's work is saved although its child's log cannot be read", async () => {
  await using cm = withMcpAgent();
  await cm.initRepository();
  const parent = await cm.json("start", "fake", "--approve-all", "--sandbox", "worktree");
  const child = idIn(await use(cm, parent.id, "SessionStart", task("run touch began; sleep 600")));
  await eventually(() => cm.exists(`${parent.dir}/began`), "the child had begun");
  const log = cm.sessionFile(child, "events.jsonl");
  Deno.removeSync(log);
  cm.write(`${log}/in the way`, "");
  assert.equal((await cm.json("kill", parent.id)).state, "exited");
  assert.equal(await cm.git("show", `${parent.branch}:began`), "");
});

for (
  const [way, end] of Object.entries({
    "is stopped": (cm, { id }) => cm.ok("kill", id),
    "loses its host": (_, { hostPid }) => killHard(hostPid),
  })
) {
  Deno.test(`when a parent ${way} its children end, and all their work is kept`, async () => {
    await using cm = withMcpAgent();
    await cm.initRepository();
    const parent = await cm.json("start", "fake", "--approve-all", "--sandbox", "worktree");
    const children = [];
    for (const worktree of [false, true]) {
      const id = idIn(await use(cm, parent.id, "SessionStart", task("run echo work > w.txt; sleep 600", { worktree })));
      const child = await cm.json("status", id);
      await eventually(() => cm.exists(`${child.dir}/w.txt`), "the child had written");
      children.push(child);
    }
    assert.deepEqual(children.map(({ dir, permissionMode }) => [dir === parent.dir, permissionMode]), [[
      true,
      "approve-all",
    ], [false, "approve-all"]]);
    await end(cm, parent);
    for (const { id } of [parent, ...children]) await cm.ok("wait", id, "--for", "exit");
    for (const { branch } of [parent, children[1]]) assert.equal(await cm.git("show", `${branch}:w.txt`), "work");
    await cm.ok("merge", children[1].id);
    assert.equal(cm.read("w.txt"), "work\n");
  });
}

Deno.test("an unattended run waits for its child and for that child's job, and nothing waits for a person", async () => {
  await using cm = withMcpAgent();
  const refused = await cm.run("exec", "fake", call("SessionStart", task("x")));
  assert.equal(refused.code, 5);

  const danger = call("Background", { command: "rm -rf build" });
  const both = `${danger}\n${call("Background", { command: "sleep 2" })}`;
  const events = jsonLines(await cm.ok("exec", "fake", "--json", "--approve-all", call("SessionStart", task(both))));
  const news = events.filter(({ type }) => type === "message.wake").map(({ text }) => text).join("\n");
  assert.match(news, /deniedRequests="1"[^]*Nobody is here[^]*<more>[^]*<answer>\nheard/);
  assert.deepEqual(await cm.json("list"), []);
});

Deno.test("a parent is told that its child stalled", async () => {
  await using cm = withMcpAgent({ watchdog: { idleTimeout: 6 } });
  await using parent = await watched(cm, "--approve-all");
  await use(cm, parent.id, "SessionStart", task("run sleep 600"));
  let news;
  do news = (await parent.next("message.wake")).text; while (!news.includes('event="exit"'));
  assert.match(news, /<error>\nIt stalled: no activity/);
});

Deno.test("a child inherits its parent's rules, and loses permissions when the parent does", async () => {
  await using cm = withMcpAgent();
  const parent = await cm.json("start", "fake", "--approve-all", "--allow", "make *");
  const id = idIn(await use(cm, parent.id, "SessionStart", task("hello", { permissionMode: "read-only" })));
  const { notices } = await cm.json("policy", "mode", parent.id, "ask");
  assert.deepEqual(notices.map(({ kind }) => kind), ["childNarrowed"]);
  assert.partialDeepStrictEqual(await cm.json("status", id), { permissionMode: "deny-all", allow: ["make *"] });
});
