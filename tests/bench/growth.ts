// Whether time and memory grow faster than the work. Each is measured at one size, and at ten times that.
import assert from "node:assert/strict";
import { newRunId } from "../../lib/core/ids.ts";
import { dial } from "../../lib/rpc/wire.ts";
import { BINARY, ROOT, Sandbox } from "../support/sandbox.ts";
import { compared, cpuMilliseconds, medians, mustRun, peakMegabytes, timed } from "./measure.ts";

const AGENT = `${Deno.execPath()} run -A --no-config ${ROOT}/tests/support/fake_acp.ts`;
const PIECE = `${"word ".repeat(19)}end.\n`;

export async function* answer() {
  await using cm = new Sandbox();
  const memory = {};
  const stream = (megabytes) => async () => {
    const { id, hostPid } = await cm.json("start", "--agent", AGENT);
    const script = JSON.stringify([{ say: PIECE, times: megabytes * 1e6 / PIECE.length }]);
    const say = ["/usr/bin/time", "-f", "%M", "-o", "peak", BINARY, "say", id, script, "--wait"];
    const time = await timed(() => mustRun(cm, ["sh", "-c", '"$@" >answer', "sh", ...say]));
    assert.equal(Deno.statSync(cm.path("answer")).size, megabytes * 1e6);
    memory[megabytes] = { say: Number(cm.read("peak")) * 1024 / 1e6, host: peakMegabytes(hostPid) };
    await cm.ok("kill", id);
    Deno.removeSync(cm.sessionFile(id, ""), { recursive: true });
    return time;
  };
  const [large, small] = await medians(3, stream(50), stream(5));
  yield compared("a 50 MB answer through `say --wait`, in pieces of 100 bytes", large, "5 MB", small, 10);
  yield compared("the peak memory of `say`", memory[50].say, "5 MB", memory[5].say, 2, "MB");
  yield compared("the peak memory of the host", memory[50].host, "5 MB", memory[5].host, 2, "MB");
}

/** Returns the daemon's CPU time for queueing and running this many runs. */
async function daemonTimeFor(count: number) {
  await using cm = new Sandbox();
  const { id: first } = await cm.json("queue", "add", "--agent", AGENT, "hi");
  const { spec, actor } = await cm.json("queue", "wait", first).then(() => cm.json("queue", "list")).then(([run]) =>
    run
  );
  using daemon = await dial(`${cm.home}/daemon.sock`);
  const before = cpuMilliseconds(cm.daemonPid);
  const ids = Array.from({ length: count }, newRunId);
  for (const id of ids) await daemon.call("queueAdd", { id, spec, actor, env: cm.env, umask: 0o22 });
  for (const run of ids) assert.equal((await daemon.call("queueWait", { run })).status, "completed");
  return cpuMilliseconds(cm.daemonPid) - before;
}

export async function* queue() {
  const [large, small] = [await daemonTimeFor(1000), await daemonTimeFor(100)];
  yield compared("the daemon's CPU time for 1,000 queued runs", large, "100 runs", small, 10);
}
