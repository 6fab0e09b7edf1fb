// Telling sessions apart, hearing of their ends, steering them, and finding them again. The agent is the built-in one.
import assert from "node:assert/strict";
import { withModel } from "../agent/fixture.ts";
import { eventually } from "../support/processes.ts";
import { jsonLines } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";

const WORKTREE = ["--sandbox", "worktree", "--approve-all"];

async function worked(cm, prompt, ...flags) {
  const session = await cm.json("start", "builtin", prompt, ...flags);
  await cm.run("wait", session.id);
  return session;
}

function notifyTo(cm, settings = {}) {
  const file = cm.write(`${cm.root}/notified`, "");
  cm.configure({ notify: { command: `echo $CODEMONKEY_NOTIFY >>'${file}'`, ...settings } });
  return () => cm.read(file).trim().split("\n").filter(Boolean);
}

Deno.test("a turn that nobody watched is notified once, and is unread until someone looks", async () => {
  await using cm = await withModel();
  const notified = notifyTo(cm);
  await cm.ok("exec", "builtin", "@@say the caller reads this");
  const { id } = await worked(cm, "@@say done");
  await eventually(() => notified().length === 1, "the end was notified");
  assert.match(await cm.ok("list"), /unread/);
  await cm.ok("screen", id);
  assert.equal((await cm.json("status", id)).unread, undefined);

  // Each repair is a turn, but only the outcome is news.
  await worked(cm, "@@say no", "--check", "false", "--attempts", 2);
  await eventually(() => notified().length === 2, "the failed check was notified");
  await cm.ok("queue", "add", "builtin", "@@say later");
  await eventually(() => notified().length === 3, "the queued run was notified");
  assert.deepEqual(notified(), ["finished", "failed", "finished"]);

  const unread = async () => (await cm.json("history")).filter(({ unread }) => unread);
  await eventually(async () => (await unread()).length === 1, "the run had ended");
  await cm.ok("summary", (await unread())[0].id);
  assert.deepEqual(await unread(), []);

  const unwanted = await worked(cm, "@@say unwanted", "--sandbox", "worktree");
  assert.equal((await cm.json("status", unwanted.id)).unread, true);
  await cm.ok("discard", unwanted.id);
  assert.deepEqual(await unread(), []);
});

Deno.test("notify.on chooses what is notified", async () => {
  await using cm = await withModel();
  const notified = notifyTo(cm, { on: ["approval"] });
  const { id } = await worked(cm, "@@say done");
  await cm.ok("say", id, "@@run touch a");
  await eventually(() => notified().length, "the request was notified");
  assert.deepEqual(notified(), ["approval"]);
});

Deno.test("list shows each session's task and work, and fits the terminal", async () => {
  await using cm = await withModel({ config: { check: "true" } });
  const first = await worked(cm, "Count to three, in a file that has a rather short name\n@@run seq 3 >a", ...WORKTREE);
  const second = await worked(cm, "Count to five\n@@run seq 5 >a; rm README.md", ...WORKTREE);
  await cm.ok("check", first.id);
  await cm.ok("merge", first.id);
  await cm.fails(1, /conflict/, "merge", second.id);
  assert.match(await cm.ok("list"), /short name .* \+3 -0 +passed +merged .*\n.*Count to five .* \+5 -1 +conflicts/);

  await using terminal = new UserTerminal(cm, ["list"], { cols: 80 });
  await terminal.shows(/conflicts/);
  assert.match(terminal.rows[1], /^○ .*Count to three.*… +\+3 -0 +passed +merged$/);
  assert.match(terminal.rows[2], /^○ .*conflicts$/);

  await cm.ok("undo", second.id);
  assert.deepEqual((await cm.json("status", second.id)).changes, { files: 0, added: 0, removed: 0 });
});

Deno.test("queued messages are listed and withdrawn, and --now goes before them", async () => {
  await using cm = await withModel();
  const { id } = await cm.json("start", "builtin", "@@run sleep 600", "--approve-all");
  const waiting = cm.run("say", id, "@@say first", "--wait");
  await eventually(async () => (await cm.json("queued", id)).length, "it was queued");
  await cm.ok("say", id, "@@say second");
  const [first] = await cm.json("queued", id);
  assert.match(await cm.ok("withdraw", id, first.turnId), /Withdrawn: @@say first/);
  assert.match((await waiting).stderr, /withdrawn before its turn/);
  await cm.fails(3, /not the id of one queued message/, "withdraw", id, first.turnId);

  assert.equal(await cm.ok("say", id, "@@say urgent", "--now", "--wait"), "urgent\n");
  await cm.ok("wait", id);
  const replies = jsonLines(await cm.ok("logs", id, "--json", "--type", "message.assistant.done"));
  assert.deepEqual(replies.map(({ text }) => text), ["urgent", "second"]);
  await cm.fails(3, /No message is queued/, "withdraw", id);
});

Deno.test("history finds sessions by text, file, age and folder, and usage totals them", async () => {
  await using cm = await withModel();
  const edit = await worked(cm, "Fix the Löwe\n@@run mkdir src; echo 1 >src/a.ts", ...WORKTREE);
  cm.write("lib/x", "");
  const talk = await worked(cm, "@@say zebra", "--dir", "lib");
  for (const { id } of [edit, talk]) await cm.ok("kill", id);
  const found = async (...flags) => (await cm.json("history", ...flags)).map(({ id }) => id);
  assert.deepEqual(await found("--grep", "LÖWE"), [edit.id]);
  for (const file of ["a.ts", "src", "./src/a.ts"]) assert.deepEqual(await found("--file", file), [edit.id]);
  assert.deepEqual(await found("--file", "ts"), []);
  assert.deepEqual(await found("--dir", "lib"), [talk.id]);
  assert.deepEqual(await found("--since", "1h", "--dir", "."), [edit.id, talk.id]);
  assert.match(await cm.ok("history", "--since", "0"), /No ended session matches/);

  await cm.ok("say", talk.id, "@@say giraffe", "--wait");
  await cm.ok("kill", talk.id);
  assert.deepEqual(await found("--grep", "giraffe"), [talk.id]);
  const output = (await cm.json("history")).reduce((sum, { usage }) => sum + usage.output, 0);
  const { rows, total } = await cm.json("usage", "--by", "project", "--since", "1d");
  assert.deepEqual(rows.map(({ key }) => key), [cm.project, `${cm.project}/lib`]);
  assert.ok(output > 0);
  assert.partialDeepStrictEqual(total, { sessions: 2, withoutCost: 2, usage: { output, cost: null } });
  assert.match(await cm.ok("usage"), /builtin +2 [^]*cost of 2 sessions is not known/);
});

Deno.test("a request names a file once, relative to the workspace, and its answer names the login", async () => {
  await using cm = await withModel();
  const { id } = await cm.json("start", "builtin", `@@write ${cm.project}/notes.txt`);
  await cm.ok("wait", id, "--for", "approval");
  const shown = await cm.ok("perms");
  assert.ok(!shown.includes(cm.project), shown);
  assert.match(shown, /\n {2}notes.txt\n {2}│ @@/);
  const { by } = await cm.json("deny", id, { env: { USER: "", LOGNAME: "" } });
  assert.equal(by, new TextDecoder().decode(new Deno.Command("id", { args: ["-un"] }).outputSync().stdout).trim());
});

Deno.test("a monitor's output keeps a git hash, and hides a token", async () => {
  await using cm = await withModel();
  const { id } = await cm.shell("exec cat");
  const hash = await cm.git("rev-parse", "HEAD");
  await cm.ok("background", id, "--", `echo ${hash} a1${"b".repeat(30)} token=${hash}`);
  const ends = async () => jsonLines(await cm.ok("logs", id, "--json", "--type", "monitor.exited"));
  await eventually(async () => (await ends()).length, "the job had ended");
  assert.deepEqual((await ends())[0].lastLines, [`${hash} ******** token=********`]);
});
