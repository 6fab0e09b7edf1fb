// Slow: it runs every agent twice.
import assert from "node:assert/strict";
import { withRealAgents } from "../support/real_agents.ts";

for (const agent of ["claude", "codex", "opencode", "qwen", "gemini"]) {
  Deno.test(`${agent}: --output-schema gives valid JSON, or fails`, async () => {
    await using cm = await withRealAgents();
    cm.write("object.json", '{"type": "object", "required": ["n"]}');
    const args = ["--output-schema", "object.json"];
    assert.equal(await cm.ok("exec", agent, '@@say {"n": 3}', ...args), '{"n":3}\n');
    await cm.fails(1, /no answer that fits the schema/, "exec", agent, '@@say {"m": 3}', ...args);
  });
}
