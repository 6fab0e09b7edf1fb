import { Ajv } from "ajv";
import assert from "node:assert/strict";
import { parseConfig } from "../../lib/config/parse.ts";
import { configJsonSchema, configKeys } from "../../lib/config/reference/json_schema.ts";

const validate = new Ajv({ strict: true, strictRequired: false, keywords: ["allowComments", "allowTrailingCommas"] })
  .compile(configJsonSchema());

const VALUES = [
  ...[null, true, -1, 0, 1, 1.5, 19, 20, 8000, 65536, 2 ** 20, 2 ** 53],
  ...["", "x", "a\0b", "two words", "en", "worktree", "pty", "Ctrl-F9", "ctrl+g", "Ctrl-H", "Banana", "é", "😀"],
  ...["https://box.example.org", "https://box.example.org/path", "HTTP://host/v1", "ftp://host", "(?<draft>)(?<text>)"],
  ...[[], [""], [1], ["x"], ["failed"], ["F7", "Alt-Z"], ["*.example.org:443"], ["a b"], ["Bash(ls *)"], ["Read"]],
  ...[{}, { A: "1" }, { "A=": "1" }, { A: 1 }, { "../x": "" }, { unknown: true }],
];
/** These rules involve several keys at once, and only the program checks them. */
const ACROSS_KEYS = ["configKeyTaken", "configKeyFixed", "configMissingKey"];

/** Returns null for a config that the program refuses for a reason that a schema cannot state. */
function isAccepted(config) {
  try {
    return Boolean(parseConfig(JSON.stringify(config), "f"));
  } catch (error) {
    return ACROSS_KEYS.includes(error.wire.data.key) ? null : false;
  }
}

const configWith = (path, value) =>
  path.replaceAll("<name>", "claude").split(".").reduceRight((inner, key) => ({ [key]: inner }), value);

Deno.test("the schema and the program agree on every kind of value under every key", () => {
  const counts = { true: 0, false: 0, null: 0 };
  const disagreements = [];
  for (const { path, schema } of configKeys()) {
    for (const value of [...VALUES, ...schema.enum ?? []]) {
      const config = configWith(path, value);
      const accepted = isAccepted(config);
      counts[accepted]++;
      if (validate(config) !== (accepted ?? true)) disagreements.push([accepted, JSON.stringify(config)]);
    }
  }
  assert.deepEqual(disagreements, []);
  assert.ok(counts.true > 1000 && counts.false > 1000, JSON.stringify(counts));
});

Deno.test("they agree on names: an agent that is not built in needs a command", () => {
  for (
    const [config, expected] of [
      [{ $schema: "./config.schema.json" }, true],
      [{ agents: { mine: { command: "mine" } } }, true],
      [{ agents: { cluade: { mode: "pty" } } }, false],
      [{ agents: { "my agent": { command: "mine" } } }, false],
      [{ builtin: { mcpServers: { "a b": {} } } }, false],
      [{ colls: 80 }, false],
      [[], false],
    ]
  ) assert.deepEqual([isAccepted(config), validate(config)], [expected, expected], JSON.stringify(config));
});

Deno.test("every default that an editor offers is accepted", () => {
  const withDefault = configKeys().filter(({ value }) => value !== undefined);
  assert.ok(withDefault.length > 100);
  for (const { path, value } of withDefault) assert.ok(isAccepted(configWith(path, value)), path);
  const { description, default: mode } = configJsonSchema().properties.permission.properties.mode;
  assert.deepEqual([description, mode], ["What is approved without asking: see the modes.", "approve-reads"]);
});
