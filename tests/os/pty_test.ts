import assert from "node:assert/strict";
import { Pty } from "../../lib/os/terminal/pty.ts";

/** More than the threads that Deno has for calls that block. */
const TERMINALS = 40;

Deno.test("closing a terminal whose program is silent hangs it up, and leaves no thread waiting for it", async () => {
  // Nothing else keeps the event loop alive while a program exits.
  using _alive = setInterval(() => {}, 1000);
  for (let count = 0; count < TERMINALS; count++) {
    const ready = Promise.withResolvers();
    const options = { cwd: "/", env: {}, cols: 80, rows: 24, onData: () => Promise.resolve(ready.resolve()) };
    const pty = new Pty(["/bin/sh", "-c", "printf .; exec /bin/sleep 20"], options);
    await ready.promise;
    // This waits its turn on the same threads, so the wait for more output has begun by the time it is done.
    await Deno.stat("/");
    await pty.close();
    assert.deepEqual(await pty.exited, { exitCode: null, signal: "SIGHUP" });
  }
});
