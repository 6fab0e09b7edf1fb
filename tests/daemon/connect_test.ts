import assert from "node:assert/strict";
import { connectIfRunning } from "../../lib/client/connect.ts";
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

/** Makes each timeout that starts from now on short, and reports how many have started. */
function shortenTimeouts(onStart = () => {}) {
  const { timeout } = AbortSignal;
  let count = 0;
  AbortSignal.timeout = () => (onStart(++count), timeout.call(AbortSignal, 50));
  return { [Symbol.dispose]: () => AbortSignal.timeout = timeout };
}

Deno.test("a client waits past its timeout for a daemon that is computing", async () => {
  await using cm = new Sandbox();
  const home = await Home.open(`${cm.root}/data`);
  const done = `${cm.root}/done`;
  const busyLoop = `const { existsSync } = process.getBuiltinModule("node:fs"); while (!existsSync("${done}"));`;
  await using daemon = await startSlowDaemon(cm, home, busyLoop);
  using _short = shortenTimeouts((count) => count === 3 && cm.write(done, ""));
  using connection = await connectIfRunning(home);
  assert.equal(connection.hello.pid, daemon.pid);
});

Deno.test("a client gives up on a daemon that is blocked, and says which process to kill", async () => {
  await using cm = new Sandbox();
  const home = await Home.open(`${cm.root}/data`);
  await using _daemon = await startSlowDaemon(cm, home, "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)");
  using _short = shortenTimeouts();
  await assert.rejects(connectIfRunning(home), /The daemon does not answer. Kill the process in .*daemon\.pid/);
});
