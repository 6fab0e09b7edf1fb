// Measures the packed file beside its peers, in turn, and prints medians and ratios. It needs Linux, tmux, GNU time and npm.
// Names on the command line pick the measurements: `deno task bench commands idle`.
import { cpus, totalmem } from "node:os";
import { commands } from "./commands.ts";
import { echo } from "./echo.ts";
import { exec } from "./exec.ts";
import { flood } from "./flood.ts";
import { idle, mcp } from "./idle.ts";
import { events, sessions } from "./scale.ts";

const BENCHES = { flood, echo, commands, exec, idle, mcp, sessions, events };

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Deno ${Deno.version.deno}\n`,
);
console.log("| Work | CodeMonkey | Beside | Result | Target |\n| --- | --- | --- | --- | --- |");
for (const name of Deno.args.length ? Deno.args : Object.keys(BENCHES)) {
  for await (const { work, ours, beside = "", result = "", target = "none", met = true } of BENCHES[name]()) {
    console.log(`| ${work} | ${ours} | ${beside} | ${result} | ${target}${met ? "" : " (missed)"} |`);
  }
}
