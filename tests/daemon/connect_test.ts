import assert from "node:assert/strict";
import { CONNECT_TIMEOUT_MS, connectIfRunning } from "../../lib/client/connect.ts";
import { Home } from "../../lib/store/home.ts";
import { Sandbox } from "../support/sandbox.ts";

/** Starts a server on the daemon's socket, which runs `blockingCode` before it greets anyone. */
async function startSlowDaemon(cm, home, blockingCode) {
  const server = cm.spawn([
    Deno.execPath(),
    "eval",
    `const listener = Deno.listen({ transport: "unix", path: ${JSON.stringify(home.daemon.socket)} });
    console.log("listening");
    ${blockingCode};
    const hello = new TextEncoder().encode(JSON.stringify({ params: { pid: Deno.pid } }) + "\\n");
    for await (const client of listener) await client.write(hello).catch(() => "it gave up");`,
  ]);
  const stdout = server.stdout.getReader();
  await stdout.read();
  return {
    pid: server.pid,
    async [Symbol.asyncDispose]() {
      server.kill("SIGKILL");
      await Promise.all([server.status, stdout.cancel(), server.stderr.cancel()]);
    },
  };
}

/** Makes the connection's next timeouts short, and calls `then` as the first of the usual length starts. */
function shortenTimeouts(count, then = () => {}) {
  const { timeout } = AbortSignal;
  AbortSignal.timeout = (ms) => {
    if (ms < CONNECT_TIMEOUT_MS) return timeout.call(AbortSignal, ms);
    if (count-- === 0) then();
    return timeout.call(AbortSignal, count < 0 ? ms : 50);
  };
  return { [Symbol.dispose]: () => AbortSignal.timeout = timeout };
}

Deno.test("a client waits past its timeout for a daemon that is computing", async () => {
  await using cm = new Sandbox();
  const home = await Home.open(`${cm.root}/data`);
  const done = `${cm.root}/done`;
  const busyLoop = `const { existsSync } = process.getBuiltinModule("node:fs"); while (!existsSync("${done}"));`;
  await using daemon = await startSlowDaemon(cm, home, busyLoop);
  using _short = shortenTimeouts(2, () => cm.write(done, ""));
  using connection = await connectIfRunning(home);
  assert.equal(connection.hello.pid, daemon.pid);
});

Deno.test("a client gives up on a daemon that is blocked, and says which process to kill", async () => {
  await using cm = new Sandbox();
  const home = await Home.open(`${cm.root}/data`);
  await using _daemon = await startSlowDaemon(cm, home, "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)");
  using _short = shortenTimeouts(Infinity);
  await assert.rejects(connectIfRunning(home), /The daemon does not answer. Kill the process in .*daemon\.pid/);
});
