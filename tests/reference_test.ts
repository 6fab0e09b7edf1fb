import assert from "node:assert/strict";
import { DESCRIPTIONS } from "../lib/config/reference/descriptions.ts";
import { configKeys } from "../lib/config/reference/json_schema.ts";
import { generatedFiles } from "../tools/reference/write.ts";
import { ROOT } from "./support/sandbox.ts";

Deno.test("the references of commands and keys, and the config's schema, are up to date", async () => {
  for (const [path, text] of Object.entries(await generatedFiles())) {
    const isCurrent = Deno.readTextFileSync(`${ROOT}/${path}`) === text;
    assert.ok(isCurrent, `${path} is out of date. Run: deno run -A tools/reference/write.ts`);
  }
});

Deno.test("every description is of a key that exists", () => {
  const paths = configKeys().map(({ path }) => path.replace(/^bots\.feishu/, "bots.<platform>"));
  assert.deepEqual(Object.keys(DESCRIPTIONS).filter((path) => !paths.includes(path)), []);
});
