// This test is here because it needs `mount`.
import assert from "node:assert/strict";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { realProcesses } from "../support/simulation/mod.ts";

Deno.test("a cache folder mounted noexec is skipped", async () => {
  using _ = realProcesses();
  await using cm = new Sandbox();
  const env = { XDG_CACHE_HOME: `${cm.root}/noexec` };
  Deno.mkdirSync(env.XDG_CACHE_HOME);
  const script = 'mount -t tmpfs -o noexec none "$XDG_CACHE_HOME" && "$0" --version && "$0" --version';
  const { code, stdout, stderr } = await cm.exec(["unshare", "--mount", "sh", "-c", script, BINARY], { env });
  assert.deepEqual([code, stderr], [0, ""]);
  assert.match(stdout, /^(\d+\.\d+\S*\n){2}$/);
});
