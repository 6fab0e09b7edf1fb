import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually, killHard } from "../support/processes.ts";
import { jsonLines } from "../support/sandbox.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { untilMachineIs, withMachine } from "./fixture.ts";

/** How much longer the link stays down under a run. Set it to 60 or more to try a long drop. */
const DROP_SECONDS = Number(Deno.env.get("CODEMONKEY_TEST_DROP_SECONDS") ?? 0);

Deno.test("when the link fails", async (t) => {
  await using cm = await withMachine({ config: { notify: { enabled: false } } });
  const { server } = cm;
  const shell = await cm.json("start", "shell", "--on", "big", "--", "echo ready; exec cat");
  /** Starts `exec` with a command that goes on until the file `name` exists. */
  const startRun = async (name) => {
    const script = server.write(name, `touch $0.began; until [ -e $0.go ]; do sleep 0.05; done; echo ${name}`);
    const run = cm.follow("exec", "builtin", "--on", "big", "--approve-all", "--json", `@@run sh ${script}`);
    await eventually(() => server.exists(`${name}.began`), "the run began");
    return run;
  };

  await t.step("sessions show as last seen, and a run and a viewer go on when it is back", async () => {
    await using run = await startRun("first");
    await using viewer = new UserTerminal(cm, ["attach", shell.id]);
    await viewer.shows(/ready/);
    const mend = cm.cutLink();
    await untilMachineIs(cm, "unreachable");
    assert.match(await cm.ok("list"), /big +shell +pty +unreachable, was/);
    await cm.fails(1, /big is unreachable \(No route to host\)/, "kill", shell.id);
    await cm.ok("restart-daemon");
    assert.partialDeepStrictEqual(await cm.json("status", shell.id), {
      id: shell.id,
      unreachable: true,
      endedAt: null,
    });
    assert.deepEqual(await cm.json("history"), []);
    await server.ok("keys", shell.id, "meanwhile");
    await sleep(DROP_SECONDS * 1000);
    mend();
    await viewer.shows(/meanwhile/);
    server.write("first.go", "");
    const lines = jsonLines((await run.rest()).join("\n"));
    assert.partialDeepStrictEqual(lines.at(-1), { status: "completed" });
    assert.deepEqual(lines.slice(0, -1), await server.events(lines.at(-1).sessionId));
  });

  await t.step("a run whose exec is killed while the link is down ends when it is back", async () => {
    await using run = await startRun("second");
    const { id } = (await server.json("list")).at(-1);
    const mend = cm.cutLink();
    await untilMachineIs(cm, "unreachable");
    await killHard(run.child.pid);
    mend();
    await server.ok("wait", id, "--for", "exit");
  });

  await t.step("a message that is sent into a link that then breaks arrives once", async () => {
    await untilMachineIs(cm, "up");
    const { id } = await cm.json("start", "builtin", "--on", "big");
    await using said = cm.follow("say", id, "@@slow 1", "--wait");
    await using begun = server.follow("logs", id, "--follow", "--type", "turn.started");
    await begun.next();
    cm.cutLink()();
    assert.equal((await said.child.status).code, 0);
    assert.equal((await cm.events(id, "message.user")).length, 1);
  });

  await t.step("the daemon there stays stopped after stop-daemon, until it is needed", async () => {
    await server.ok("stop-daemon");
    await eventually(async () => !(await cm.json("list")).length, "no session was listed");
    assert.ok(!server.exists(`${server.home}/daemon.pid`));
    const { id } = await cm.json("start", "shell", "--on", "big", "--", "cat");
    assert.deepEqual((await cm.json("list")).map(({ id }) => id), [id]);
  });
});
