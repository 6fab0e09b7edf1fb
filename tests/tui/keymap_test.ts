import assert from "node:assert/strict";
import { DEFAULT_KEYS, FIXED_KEYS } from "../../lib/core/terminal/bindings.ts";
import { ACTIONS } from "../../tui/keys.ts";

Deno.test("every key of the console has a name in the keys setting, or is listed as fixed", () => {
  const { detach: _, ...commands } = DEFAULT_KEYS;
  const named = Object.values(commands).flat();
  assert.deepEqual([...ACTIONS.keys()].filter((key) => !FIXED_KEYS.includes(key)).sort(), named.sort());
});
