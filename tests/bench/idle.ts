import { setTimeout as sleep } from "node:timers/promises";
import { parentOf } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { cpuMilliseconds, pssMegabytes, SETTLE_MS, sum, tmuxIn } from "./measure.ts";

const SESSIONS = 100;
const WINDOW_MS = 10_000;

export async function* idle() {
  await using cm = new Sandbox();
  await using tmux = await tmuxIn(cm);
  // In a repository a host also loads what it needs for git.
  await cm.initRepository();
  // The first session fills the compile cache, which only ever happens once.
  await cm.ok("kill", (await cm.shell("cat")).id);
  const ours = [cm.daemonPid];
  for (let n = 0; n < SESSIONS; n++) {
    const { hostPid } = await cm.json("start", "shell");
    ours.push(hostPid, parentOf(hostPid));
    await tmux.start(`idle${n}`, "exec /bin/sh");
  }
  const theirs = [Number(await tmux.run("display", "-p", "#{pid}"))];
  await sleep(SETTLE_MS);
  const cpu = () => [ours, theirs].map((pids) => sum(pids.map(cpuMilliseconds)));
  const before = cpu();
  await sleep(WINDOW_MS);
  const [percent, tmuxPercent] = cpu().map((ms, index) => Math.max(0, ms - before[index]) / WINDOW_MS * 100);
  const [each, tmuxEach] = [ours, theirs].map((pids) => sum(pids.map(pssMegabytes)) / SESSIONS);
  yield {
    work: `memory of an idle terminal session, ${SESSIONS} running`,
    ours: `${each.toFixed(1)} MB PSS`,
    beside: `tmux: ${tmuxEach.toFixed(2)} MB`,
    target: "≤ 30 MB",
    met: each <= 30,
  };
  yield {
    work: "CPU of those sessions and the daemon, in all",
    ours: `${percent.toFixed(2)}% of a core`,
    beside: `tmux: ${tmuxPercent.toFixed(2)}%`,
    target: "< 1%",
    met: percent < 1,
  };
}
