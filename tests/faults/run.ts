// The long run: `deno task faults --faults 1000 --seed 7`.
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { confined } from "../support/namespace.ts";
import { trial } from "./trial.ts";

const options = {
  faults: { type: "string" },
  seed: { type: "string" },
  link: { type: "boolean" },
  confined: { type: "boolean" },
};
const { values } = parseArgs({ args: Deno.args, options });
const faults = Number(values.faults ?? 1000);
const seed = Number(values.seed ?? Date.now() % 1_000_000);
assert.ok(Number.isInteger(faults) && faults > 0 && Number.isInteger(seed), "--faults and --seed take whole numbers");

if (values.confined) {
  console.log({ ...await trial({ seed, faults, link: values.link }), seconds: Math.round(performance.now() / 1000) });
} else {
  console.log(`${faults} faults, with the seed ${seed}`);
  const flags = ["--confined", `--faults=${faults}`, `--seed=${seed}`, ...values.link ? ["--link"] : []];
  const [program, ...args] = confined([Deno.execPath(), "run", "-A", import.meta.filename, ...flags]);
  Deno.exit((await new Deno.Command(program, { args }).spawn().status).code);
}
