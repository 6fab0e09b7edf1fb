import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { BINARY } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";

Deno.test("a message from inside a session", async (t) => {
  using _ = realServices();
  await using cm = withFake();
  const [wide, same, ended] = await Promise.all(
    [["--approve-all"], [], ["--approve-edits"]].map((flags) => cm.json("start", "fake", ...flags)),
  );
  await cm.ok("kill", ended.id);
  const shell = await cm.json("start", "shell");

  /** Runs a command in a new session, without the session's variables and from a process that has left its parent. */
  async function inside(words: string, ...flags) {
    const command = `env -i HOME="$HOME" USER=tester PATH="$PATH" '${BINARY}' ${words}`;
    cm.write("attempt", `(${command} 2>&1 &) | cat >said`);
    const { id } = await cm.json("start", "shell", ...flags, "--", "sh", "attempt");
    await cm.ok("wait", id, "--for", "exit");
    return { id, said: cm.read("said") };
  }

  await t.step("is refused for a session with wider permissions, running or ended, and for a shell", async () => {
    assert.match((await inside(`say ${wide.id} hello`)).said, /has wider permissions \(approve-all\)/);
    assert.match((await inside(`say ${ended.id} hello`)).said, /has wider permissions \(approve-edits\)/);
    assert.match((await inside(`say ${same.id} hello`, "--deny-all")).said, /has wider permissions/);
    assert.match((await inside(`say ${shell.id} 'touch ran'`)).said, /"say" is refused from inside a session/);
    assert.match((await inside("start fake --prompt hello", "--read-only")).said, /refused from inside a session/);
    for (const { id } of [wide, same, ended, shell]) {
      assert.deepEqual(await cm.events(id, "message.user"), []);
    }
    assert.equal((await cm.json("status", ended.id)).state, "exited");
  });

  await t.step("is otherwise recorded under the session that sent it", async () => {
    const { id, said } = await inside(`say ${same.id} hello --wait`);
    assert.equal(said, "hello\n");
    await cm.ok("say", same.id, "again", "--wait");
    const messages = await cm.events(same.id, "message.user");
    assert.deepEqual(messages.map(({ by, frontend }) => [by, frontend]), [[id, "session"], ["tester", "cli"]]);
  });
});
