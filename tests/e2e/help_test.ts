import assert from "node:assert/strict";
import { COMMAND_LOADERS } from "../../lib/cli/commands/mod.ts";
import { EXAMPLES } from "../../lib/cli/help/examples.ts";
import { withFake } from "../adapters/acp/fixture.ts";
import { prefixFor } from "../machines/fixture.ts";
import { mistakesIn } from "../support/command_lines.ts";
import { Sandbox } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";

Deno.test("the overview fits on one screen, and lists each command once", async () => {
  await using cm = new Sandbox();
  const help = await cm.ok("--help");
  const rows = help.trimEnd().split("\n");
  assert.ok(rows.length < 24 && rows.every((row) => row.length <= 80), help);
  const listed = help.split("\n\n")[2].split("\n").flatMap((row) => row.slice(14).split("  "));
  assert.deepEqual(listed.sort(), Object.keys(COMMAND_LOADERS).sort());
  for (const words of [[], ["help"], ["-h"]]) assert.equal(await cm.ok(...words), help);
});

Deno.test("a command's help has examples, which use only flags that it has", async () => {
  await using cm = new Sandbox();
  assert.match(await cm.ok("help", "exec"), /--max-cost USD +Stop[^]*\nEXAMPLES\n {2}codemonkey exec /);
  assert.match(await cm.ok("schedule", "run", "--help"), /EXAMPLES\n {2}codemonkey schedule run \w+\n$/);
  assert.deepEqual(EXAMPLES.filter((line) => mistakesIn(line).length), []);
});

Deno.test("other programs' words, and an agent's name after --agent, get the right suggestion", async () => {
  await using cm = withFake();
  await cm.fails(2, /Did you mean "list"\?/, "ls");
  await cm.fails(2, /Did you mean "kill"\?/, "stop", "x");
  await cm.fails(2, /Did you mean "cancel"\?/, "queue", "stop", "x");
  await cm.fails(2, /Did you mean "remove"\?/, "schedule", "rm", "x");
  for (const command of [["start"], ["exec"], ["queue", "add"]]) {
    await cm.fails(2, /Did you mean the agent codex\?/, ...command, "--agent", "codex", "hi");
  }
  await cm.fails(2, /Did you mean the agent fake\?/, "start", "--agent", "fake");
  assert.equal(await cm.ok("exec", "--agent", "fake-acp", "hi"), "hi\n");
});

Deno.test("start says what it has started, only on a terminal", async () => {
  await using cm = withFake();
  await using terminal = new UserTerminal(cm, ["start", "fake", "hi"], { cols: 200 });
  await terminal.shows(/Started fake 1\.2\.3 \(native mode, approve-reads\) in \S*project\s+cm_/);
  assert.equal((await cm.run("start", "fake", "hi")).stderr, "");
});

Deno.test("start does not give this machine's version of an agent that runs on another", async () => {
  await using server = withFake();
  await using cm = withFake();
  await cm.initRepository();
  await cm.ok("machine", "add", "big", "--command", prefixFor(server));
  await using terminal = new UserTerminal(cm, ["start", "fake", "--on", "big"], { cols: 200 });
  await terminal.shows(/Started fake.*mode/);
  assert.match(terminal.text, /Started fake \(native mode/);
});
