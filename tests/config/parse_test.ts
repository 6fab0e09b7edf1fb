import * as fc from "fast-check";
import assert from "node:assert/strict";
import { parseConfig } from "../../lib/config/parse.ts";

const FAULTS = {
  '{\n"cols": 80\n"rows": 20}': /^f:3: not valid JSON \(comma expected\)/,
  '{\r"cols": 80,\r"Rows": 20}': /^f:3: unknown key "Rows".*"rows"/,
  '{"recording": {\n"maxbytes": 1}}': /^f:2: unknown key "recording.maxbytes".*"recording.maxBytes"/,
  '{"agents": {"opencode": {\n\n"comand": "x"}}}': /^f:3: .*"agents.opencode.command"/,
  '{\n"cols": "80"}': /^f:2: "cols" must be number, not "80"/,
  '{"cols": 80.5}': /"cols" must be integer, not 80.5/,
  '{"rows": 1}': /"rows" must be >=5, not 1/,
  '{"language": "fr"}': /"language" must be \("en" \| "zh"\)/,
  '{"env": []}': /"env" must be Object, not Array/,
  '{"cols": 80,\n"cols": 90}': /^f:2: "cols" is set twice/,
  '{"__proto__": {"cols": 80}}': /unknown key "__proto__"/,
  '{"check": ""}': /"check" is empty/,
  '{"permission.mode": "ask"}': /Write it as "permission": \{ "mode": … \}/,
  '{\n"cols"：80}': /^f:2: not valid JSON \(invalid symbol ： U\+FF1A\)/,
  '{"summarizer": {"apiKey": sk1234}}': /invalid symbol s…\)/,
  "[]": /must be Object/,
  ["[".repeat(100_000)]: /nested more than 32 deep/,
};

Deno.test("each kind of error is reported with its line and the expected value", () => {
  for (const [text, message] of Object.entries(FAULTS)) assert.throws(() => parseConfig(text, "f"), { message });
});

Deno.test("any text is either read or refused as a config error", async () => {
  const piece = fc.constantFrom(
    "{",
    "}",
    "[",
    "]",
    ":",
    ",",
    '"cols"',
    '"env"',
    '"agents"',
    '"toString"',
    "80",
    "null",
    '"',
    "//",
    "/*",
    "\n",
  );
  await fc.assert(
    fc.property(fc.oneof(fc.string({ unit: piece }), fc.json()), (text) => {
      try {
        assert.equal(typeof parseConfig(text, "f"), "object");
      } catch (error) {
        assert.equal(error.wire?.data.kind, "config", error.stack);
      }
    }),
    { seed: 3, numRuns: 2000 },
  );
});
