// Living in the console: finding the session that has news, steering it, and reviewing and landing its work.
import assert from "node:assert/strict";
import { markdownRows } from "../../tui/text/markdown.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { withModel } from "../agent/fixture.ts";
import { eventually } from "../support/processes.ts";
import { click, ConsoleUser, pasted } from "./fixture.ts";

const WORKTREE = ["--sandbox", "worktree", "--approve-all"];
const lastMessage = (cm) => JSON.stringify(cm.model.requests.at(-1).messages.at(-1));

async function worked(cm, prompt, ...flags) {
  const session = await cm.json("start", "builtin", prompt, ...flags);
  await cm.ok("wait", session.id);
  return session;
}

Deno.test("the sidebar puts first what needs a person, Tab goes on to the unread, and / finds the rest", async () => {
  await using cm = await withModel();
  const read = await worked(cm, "Old news\n@@say one");
  await cm.ok("screen", read.id);
  const unread = await worked(cm, "Fresh news\n@@say **two** `2`");
  const asking = await cm.json("start", "builtin", "Needs me\n@@run touch a");
  await cm.ok("wait", asking.id, "--for", "approval");
  await using user = new ConsoleUser(cm, { cols: 160, rows: 30 });
  await user.shows(/Needs you 1\n.*! Needs me[^]*○ Old news[^]*◆ Fresh news/);

  await user.hit("i", /Deny the request, and tell/);
  await user.hit(pasted("use b instead"), /use b instead/);
  await user.hit("Enter", /DONE: .*use b instead/);
  assert.ok(!cm.exists("a"));

  await user.hit("Tab", /● two 2/);
  assert.ok(user.cellAt("two 2").isBold());
  await eventually(async () => !(await cm.json("status", unread.id)).unread, "it was read");
  await user.hit("/", /Find a session/);
  await user.hit(pasted("old"), /› old/);
  await user.hit("Enter", /● one/);
  await user.hit(click(130, user.rows.findLastIndex((row) => row.includes("Fresh news"))), /● two 2/);

  await user.hit(":", /Commands/);
  await user.hit(pasted("permission"), /› permission/);
  await user.hit("Enter", /Permission mode of/);
  await user.hit(pasted("deny-all"), /› deny-all/);
  await user.hit("Enter", /approve-reads.*deny-all/);
  assert.equal((await cm.json("status", unread.id)).permissionMode, "deny-all");
});

Deno.test("a task is started from the form, commented on, and merged with one key", async () => {
  await using cm = await withModel({ config: { check: "test -f a.ts", permission: { mode: "approve-all" } } });
  await using user = new ConsoleUser(cm);
  await user.shows(/No session is running/);
  await user.hit("c", /‹ builtin ›/);
  await user.hit("Up", /› Base/);
  await user.hit(pasted("main"), /\[x\]/);
  for (const field of [/› Permissions/, /› Model/, /› Prompt/]) await user.hit("Up", field);
  await user.hit(pasted("Add a constant\n@@run echo 'const a = 1;' >a.ts"), /a\.ts/);
  await user.hit("Enter", /idle · \+1 -0/);

  await user.hit("d", /c comment/);
  await user.hit(click(20, user.rows.findLastIndex((row) => row.includes("const a = 1;"))), /const a = 1;/);
  await user.hit("c", /Comment on a.ts:1/);
  await user.hit(pasted("Name it better"), /Name it better/);
  await user.hit("Enter", /send 1/);
  await user.hit("s", /Comments sent: 1/);
  await eventually(() => /a\.ts.*Name it better/.test(lastMessage(cm)), "the agent had the comment");
  await user.shows(/[○◆] Add a constant[^]*● pong/);

  await user.hit("M", /Merge .* into your checkout/);
  await user.hit("Enter", () => cm.exists("a.ts"));
  assert.equal(await cm.git("log", "-1", "--format=%s"), "Add a constant");
});

Deno.test("a run that ended unwatched has a tab, and a shell opens in its tree", async () => {
  await using cm = await withModel();
  await cm.ok("queue", "add", "builtin", "Overnight\n@@run echo 42 >answer", ...WORKTREE);
  await eventually(async () => (await cm.json("history")).length, "the run had ended");
  await using user = new ConsoleUser(cm);
  await user.shows(/◆ Overnight/);
  await user.hit("!", /Typing into shell/);
  await user.hit("cat answer\r", /^42$/m);
});

Deno.test("a queued message is withdrawn into the draft, and sent now", async () => {
  await using cm = await withModel();
  const { id } = await cm.json("start", "builtin", "@@run sleep 600", "--approve-all");
  await cm.ok("say", id, "@@say later");
  await using user = new ConsoleUser(cm);
  await user.shows(/1 queued/);
  await user.hit("w", /Queued for/);
  await user.hit("Enter", /Withdrawn/);
  await user.hit("i", /│ @@say later[^]*send now/);
  await user.hit("\x13", /● later/);
});

Deno.test("Markdown keeps every word, stays text, and fits", () => {
  const text = [
    "# Title",
    "A [link](http://a.test/x) <b>tag</b> & \x1b[31m \\*star\\*",
    "1. one\n   - [x] nested\n2. two",
    "> quoted",
    "```sh\necho hi\n```",
    "| name | meaning |\n|-|-|\n| a | a cell that is wider than the pane is |",
  ].join("\n\n");
  const lines = markdownRows(text, 36).map((row) => row.map(({ text }) => text).join("").trimEnd());
  assert.ok(lines.every((line) => line.length <= 36 && !line.includes("\x1b")));
  assert.match(
    lines.join("\n"),
    /^Title\n\nA link \(http:\/\/a.test\/x\) <b>tag<\/b>\s+& [^]*\*star\*\n\n1\. one\n {3}• \[x\] nested\n2\. two\n\n│ quoted\n\n {2}echo hi\n\nname: a\nmeaning: a cell/,
  );
});

Deno.test("/ prefers the session whose title has the words as they were typed", async () => {
  await using cm = withFake();
  for (const title of ["Task 1 of 12", "Task 12 of 12", "Task 2 of 12"]) await cm.ok("start", "fake", title);
  await using user = new ConsoleUser(cm);
  await user.shows(/● Task/);
  await user.hit("/", /Find a session/);
  await user.hit(pasted("task 12"), /› task 12.*\n.*Task 12 of 12.*\n.*Task \d of 12/);
  await user.hit("Enter", /● Task 12 of 12/);
});
