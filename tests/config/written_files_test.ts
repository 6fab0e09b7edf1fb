// The files that people write, as they really save and type them.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readSchemaFile } from "../../lib/cli/parsing/schema_file.ts";
import { includedNames } from "../../lib/worktree/create/include.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test(".worktreeinclude may begin a path with ./, and UTF-16 is refused rather than read as empty", async () => {
  await using cm = new Sandbox();
  for (const name of [".gitignore", ".env", "sub/.env"]) cm.write(name, ".env\n");
  await cm.initRepository();
  cm.write(".worktreeinclude", "\ufeff./.env\r\n");
  assert.deepEqual(await includedNames(cm.project, { env: cm.env }), [".env"]);
  Deno.writeFileSync(cm.path(".worktreeinclude"), Buffer.from("\ufeff.env\r\n", "utf16le"));
  await assert.rejects(includedNames(cm.project, { env: cm.env }), /worktreeinclude: it is not saved as UTF-8/);
});

Deno.test("an output schema may have comments and trailing commas, and its mistakes name the cause", async () => {
  await using cm = new Sandbox();
  const read = (text, encoding = "utf8") => {
    Deno.writeFileSync(cm.path("s.json"), Buffer.from(text, encoding));
    return readSchemaFile(cm.path("s.json"));
  };
  assert.deepEqual(read('\ufeff// Mine.\r\n{ "const": { "é": 1 }, }'), { const: { é: 1 } });
  assert.throws(() => read('{ "const": "é" }', "latin1"), /not saved as UTF-8/);
  assert.throws(() => read('{\n"type": “object”}'), /s\.json: line 2: not valid JSON \(invalid symbol “ U\+201C\)/);
});

Deno.test("a pasted rule that cannot match, and a policy that its agent would skip, are pointed out", async () => {
  await using cm = new Sandbox({ config: { permission: { deny: ["terraform apply\u200b *"] } } });
  assert.match(await cm.ok("config"), /permission.deny has the character .* U\+200B/);
  cm.write(`${cm.userHome}/.gemini/policies/mine.toml`, "[[rule]]\ndecision = allow\n");
  assert.match(await cm.ok("policy", "import"), /mine.toml[^]*Invalid TOML.*line 2/);
});
