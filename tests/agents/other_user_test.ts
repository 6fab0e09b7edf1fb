import assert from "node:assert/strict";
import { assertStrangerRefused, canBeStranger } from "../e2e/stranger.ts";
import { withRealAgents } from "../support/real_agents.ts";
import { realServices } from "../support/simulation/mod.ts";

Deno.test("another user gets into neither opencode's server nor codex's", { ignore: !canBeStranger }, async () => {
  using _ = realServices();
  await using cm = await withRealAgents();
  await cm.ok("start", "opencode", "--mode", "native");
  await cm.ok("start", "opencode", "--mode", "hybrid");
  await cm.ok("start", "codex", "--mode", "hybrid");
  const requests = [
    "GET /",
    "GET /permission",
    "GET /global/event",
    "POST /session",
    "GET /file/content?path=README.md",
  ];
  const { ports, sockets } = await assertStrangerRefused(cm, requests);
  assert.equal(ports.length, 2);
  assert.equal(sockets.length, 5, "the daemon's, three hosts' and that of codex's terminal");
});
