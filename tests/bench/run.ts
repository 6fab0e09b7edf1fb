// Measures the packed file beside its peers, in turn, and prints medians and ratios. It needs Linux, tmux, GNU time, npm
// and bubblewrap.
// Names on the command line pick the measurements: `deno task bench commands idle`.
// `deno task bench policy FILE` measures something else: how many of a file's commands need a person.
import { cpus, totalmem } from "node:os";
import { resolve } from "node:path";
import { commands } from "./commands.ts";
import { confinement } from "./confinement.ts";
import { echo } from "./echo.ts";
import { exec } from "./exec.ts";
import { flood } from "./flood.ts";
import { answer, queue } from "./growth.ts";
import { idle } from "./idle.ts";
import { isolated } from "./isolated.ts";
import { policy } from "./policy.ts";
import { events, sessions } from "./scale.ts";
import { checkpoint, history } from "./work.ts";
import { web } from "./web.ts";
import { machines } from "./machines.ts";

const BENCHES = {
  flood,
  echo,
  commands,
  exec,
  confinement,
  idle,
  turns: isolated("agents.ts", "turns"),
  memory: isolated("agents.ts", "memory"),
  crowd: isolated("crowd.ts", "crowd"),
  sessions,
  events,
  answer,
  queue,
  checkpoint,
  history,
  web,
  machines,
};

if (Deno.args[0] === "policy") {
  try {
    if (Deno.args.length !== 2) throw new Error("Usage: deno task bench policy FILE");
    // `deno task` runs in the project's root, and passes on the folder that it was started in.
    await policy(resolve(Deno.env.get("INIT_CWD") ?? ".", Deno.args[1]));
    Deno.exit(0);
  } catch (error) {
    console.error(error.message);
    Deno.exit(2);
  }
}

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Deno ${Deno.version.deno}\n`,
);
console.log("| Work | CodeMonkey | Beside | Result | Target |\n| --- | --- | --- | --- | --- |");
for (const name of Deno.args.length ? Deno.args : Object.keys(BENCHES)) {
  for await (const { work, ours, beside = "", result = "", target = "none", met = true } of BENCHES[name]()) {
    console.log(`| ${work} | ${ours} | ${beside} | ${result} | ${target}${met ? "" : " (missed)"} |`);
  }
}
