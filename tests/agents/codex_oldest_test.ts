// Slow: it runs the contract suite in every mode.
import assert from "node:assert/strict";
import { codex } from "../../adapters/codex/adapter.ts";
import { findAdapter } from "../../adapters/registry.ts";
import { runContract, turnWith } from "../support/contract.ts";
import { withRealAgents } from "../support/real_agents.ts";

const withOldest = () => withRealAgents({ env: { CODEMONKEY_CODEX: Deno.env.get("OLDEST_CODEX") } });
const { modes } = findAdapter("codex", { hasCommand: false, isLine: false });

// Hybrid mode covers everything that native mode does.
for (const mode of ["hybrid", "pty"]) {
  Deno.test(
    `the contract holds for the oldest codex in ${mode} mode`,
    (t) => runContract(t, "codex", mode, modes[mode], withOldest),
  );
}

Deno.test("the oldest codex runs a review's command only in the folder that it was judged for", async () => {
  await using cm = await withOldest();
  const { agents: [health] } = await cm.json("doctor", "codex");
  assert.partialDeepStrictEqual(health, { status: "ready", version: codex.oldestVersions.native });
  const { id } = await cm.json("start", "codex");
  for (const workdir of [cm.root, cm.project]) {
    await cm.ok("keys", id, `/review @@tool exec_command ${JSON.stringify({ cmd: "touch made", workdir })}`);
    const [request] = await cm.requests(id);
    assert.partialDeepStrictEqual(request, { command: "touch made", cwd: cm.project });
    await cm.ok("allow", request.id);
    await cm.ok("wait", id);
  }
  assert.deepEqual([cm.exists(`${cm.root}/made`), cm.exists("made")], [false, true]);
  assert.equal((await cm.events(id, "tool.started")).at(-1).title, "touch made");
  assert.equal((await turnWith(cm, id, "@@run touch plain", "deny")).request.command, "touch plain");
});
