// Checkpoints in a large repository, and searches among many ended sessions.
import assert from "node:assert/strict";
import { newSessionId } from "../../lib/core/ids.ts";
import { Snapshotter } from "../../lib/worktree/checkpoints/snapshotter.ts";
import { checkoutAt } from "../../lib/worktree/git/repository.ts";
import { withModel } from "../agent/fixture.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { medians, mustRun, timed } from "./measure.ts";

function below(work: string, ms: number, limit: number) {
  return { work, ours: `${ms.toFixed(0)} ms`, beside: "", result: "", target: `< ${limit} ms`, met: ms < limit };
}

export async function* checkpoint() {
  await using cm = new Sandbox();
  await cm.initRepository();
  for (let n = 0; n < 50_000; n++) cm.write(`src/${n % 50}/${n % 1000}/file${n}.ts`, `export const n = ${n};\n`);
  await cm.git("add", ".");
  await cm.git("commit", "-qm", "Many files");
  const options = { env: cm.env };
  const place = { store: `${cm.root}/store`, index: `${cm.root}/index` };
  const snapshotter = new Snapshotter(await checkoutAt(cm.project, options), place, options);
  const trees = new Set([(await snapshotter.take()).tree]);
  const [ms] = await medians(41, () => {
    const count = trees.size;
    cm.write("src/7/7/file7.ts", `export const n = -${count};\n`);
    return timed(async () => assert.equal(trees.add((await snapshotter.take()).tree).size, count + 1));
  });
  yield below("a checkpoint of one changed file among 50,000", ms, 100);
}

export async function* history() {
  await using cm = await withModel();
  const { id: model } = await cm.json("start", "builtin", "--approve-all");
  for (let turn = 0; turn < 5; turn++) {
    await cm.ok("say", model, `${"Some words of a task. ".repeat(20)}NEEDLE\n@@run seq 200 | tee NEEDLE.txt`, "--wait");
  }
  await cm.ok("kill", model);
  const files = ["events.jsonl", "meta.json"].map((name) => [name, cm.read(cm.sessionFile(model, name))]);
  for (let n = 1; n < 10_000; n++) {
    const id = newSessionId();
    for (const [name, text] of files) {
      cm.write(cm.sessionFile(id, name), text.replaceAll(model, id).replaceAll("NEEDLE", n % 100 ? "hay" : "NEEDLE"));
    }
  }
  const search = (...flags) => timed(() => mustRun(cm, [BINARY, "history", ...flags]));
  const first = await search("--grep", "needle");
  assert.equal((await cm.json("history", "--grep", "needle")).length, 100);
  for (const flags of [["--grep", "needle"], ["--file", "NEEDLE.txt"], ["--since", "2d"], ["--dir", "."]]) {
    const [ms] = await medians(5, () => search(...flags));
    const row = below(`\`history ${flags[0]}\` on 10,000 sessions`, ms, 1000);
    yield flags[0] === "--grep" ? { ...row, beside: `the first time: ${first.toFixed(0)} ms` } : row;
  }
}
