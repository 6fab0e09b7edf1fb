// Slow: it runs the fault injector twice.
import assert from "node:assert/strict";
import { canConfine } from "../support/namespace.ts";

Deno.test("after forty faults nothing is lost, repeated or left", { ignore: !canConfine() }, async () => {
  const args = ["run", "-A", `${import.meta.dirname}/run.ts`, "--faults=40", "--seed=1"];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.equal(code, 0, await new Blob([stdout, stderr]).text());
});

Deno.test("nor after faults of the link to another machine", { ignore: !canConfine() }, async () => {
  const args = ["run", "-A", `${import.meta.dirname}/run.ts`, "--faults=8", "--seed=1", "--link"];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args }).output();
  assert.equal(code, 0, await new Blob([stdout, stderr]).text());
});
