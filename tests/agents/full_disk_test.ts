// Here, and not among the end-to-end tests, because only this suite has a mount namespace of its own.
import assert from "node:assert/strict";
import { gone } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("on a full disk a session lives on and reports the loss, and ending it deletes nothing", async () => {
  await using cm = new Sandbox();
  const disk = cm.env.CODEMONKEY_HOME = `${cm.root}/disk`;
  Deno.mkdirSync(disk);
  assert.equal((await cm.exec(["mount", "-t", "tmpfs", "-o", "size=1m,mode=700", "tmpfs", disk])).code, 0);
  cm.defer(() => cm.exec(["umount", "--lazy", disk]));
  const { id, pid } = await cm.shell("echo ready; read go; seq 300000; echo done; cat");
  cm.write(`${disk}/spare`, "x".repeat(100_000));
  await cm.ok("keys", id, "Enter");
  await cm.ok("wait", id, "--text", "^done");
  assert.match((await cm.events(id, "--type", "session.error"))[0].message, /Output is missing from .*stream\.cast/);

  await cm.exec(["sh", "-c", `cat /dev/zero > ${disk}/fill`]);
  await cm.ok("say", id, "x".repeat(10_000));
  await cm.fails(1, /Cannot write .*events\.jsonl.*Free some disk space/, "say", id, "more");
  await cm.ok("kill", id);
  await gone(pid);
  assert.deepEqual((await cm.json("history")).map((session) => session.id), [id]);

  Deno.removeSync(`${disk}/spare`);
  assert.equal((await cm.json("status", id)).state, "orphaned");
  assert.match(cm.read(cm.sessionFile(id, "events.jsonl")), /"state":"orphaned"\}\n$/);
  assert.match(cm.read(cm.sessionFile(id, "stream.cast")), /ready/);
});
