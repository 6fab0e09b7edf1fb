// A client that has only one connection to the daemon, and no home folder, as one on another machine would.
import assert from "node:assert/strict";
import { Client } from "../../lib/client/client.ts";
import { viewTerminal } from "../../lib/client/terminal.ts";
import { ChangeNotifier } from "../../lib/core/async.ts";
import { newSessionId } from "../../lib/core/ids.ts";
import { dial } from "../../lib/rpc/wire.ts";
import { behaving, withFake } from "../adapters/acp/fixture.ts";
import { HANG, script } from "../run/fixture.ts";

const actor = { by: "tester", frontend: "test" };

async function remoteClient(cm) {
  await cm.ok("list");
  const client = new Client(await dial(`${cm.home}/daemon.sock`));
  cm.defer(() => client.close());
  const start = (params) => client.call("start", { dir: cm.project, env: cm.env, umask: 0o022, actor, ...params });
  return { client, start };
}

Deno.test("one connection carries a terminal, a job and the stream of changes at once", async () => {
  await using cm = withFake();
  const { client, start } = await remoteClient(cm);
  const changes = client.changes({ pauseMs: 0, signal: new AbortController().signal });
  const changesTo = async (count) => {
    while ((await changes.next()).value.sessions.length !== count);
  };
  await changesTo(0);
  const { id: session } = await start({ agent: "shell", args: ["tr a-z A-Z"] });
  await changesTo(1);

  const [drawn, rows] = [new ChangeNotifier(), []];
  const onFrame = ({ lines }) => (rows.push(...lines.map(([, text]) => text)), drawn.notify());
  const viewport = { cols: 80, rows: 24, scroll: 0 };
  const view = await viewTerminal(client, { session, viewport, readOnly: false, onFrame });
  view.type("hello\r");
  await drawn.until(() => rows.some((row) => row.includes("HELLO")));

  const job = await client.call("startJob", { session, actor, command: "sleep 600" });
  assert.equal((await client.call("stopJob", { session, job: job.id })).state, "stopped");
  await client.call("kill", { session });
  assert.equal(await view.done, "ended");
  await changesTo(0);
  await changes.return();
});

Deno.test("a run that is held through the daemon ends when its holder releases it", async () => {
  await using cm = withFake();
  const { client, start } = await remoteClient(cm);
  const [id, holding] = [newSessionId(), new AbortController()];
  await client.hold(id, holding.signal);
  await start({ id, agent: "fake", prompt: script(HANG), run: { timeout: 0, unattended: true, endsOnLimit: false } });
  assert.equal((await client.call("status", { session: id })).state, "busy");
  holding.abort();
  assert.equal((await cm.json("wait", id, "--for", "exit")).state, "exited");
});

Deno.test("an attachment can travel inside the call", async () => {
  await using cm = withFake();
  const { client, start } = await remoteClient(cm);
  const initialize = { protocolVersion: 1, agentCapabilities: { promptCapabilities: { image: true } } };
  const env = { ...cm.env, ...behaving({ answers: { initialize: { result: initialize } } }).env };
  const { id: session } = await start({ agent: "fake", env });
  const say = (data) =>
    client.call("say", { session, text: "look", attachments: [{ kind: "image", data }], env, umask: 0o022, actor });
  const png = Uint8Array.fromHex("89504e470d0a1a0a0000000d49484452");
  await say(png.toBase64());
  const [{ attachments: [{ mime, path }] }] = await cm.events(session, "message.user");
  assert.deepEqual([mime, Deno.readFileSync(path)], ["image/png", png]);
  for (const data of ["not base64!", btoa("plain text")]) {
    await assert.rejects(say(data), (error) => error.wire.data.kind === "usage");
  }
});
