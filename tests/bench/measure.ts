import assert from "node:assert/strict";

/** V8 collects garbage a few times in the first 40 s, and then never again. */
export const SETTLE_MS = 60_000;

export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const pssMegabytes = (pid) =>
  Number(/^Pss: +(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/smaps_rollup`))[1]) * 1024 / 1e6;

export const peakMegabytes = (pid) =>
  Number(/^VmHWM:\s+(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/status`))[1]) * 1024 / 1e6;
export const cpuMilliseconds = (pid) =>
  sum(
    [...Deno.readDirSync(`/proc/${pid}/task`)].map(({ name }) =>
      parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${name}/schedstat`))
    ),
  ) / 1e6;

export function quantile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
}

/** A tmux server of the sandbox's own, kept up by one session. */
export async function tmuxIn(cm) {
  const command = ["/usr/bin/env", "tmux", "-f", "/dev/null", "-S", cm.path("tmux.sock")];
  const run = (...args) => mustRun(cm, [...command, ...args]);
  await run("new", "-d", "-s", "keep", "cat", ";", "set", "-g", "status", "off");
  const start = (name, line, ...more) => run("new", "-d", "-s", name, "-x", "120", "-y", "40", line, ...more);
  return { command, run, start, [Symbol.asyncDispose]: () => run("kill-server") };
}

export async function timed(action: () => Promise<unknown>) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export async function mustRun(cm, command: string[]) {
  const { code, stdout, stderr } = await cm.exec(command);
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Runs the measurements in turn, so that a slow spell of the machine hits all alike. The first round warms up. */
export async function samplesOf(rounds: number, ...measurements: (() => Promise<number>)[]) {
  const samples = measurements.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measurements.entries()) samples[index].push(await measure());
  }
  return samples.map((values) => values.slice(1));
}

export async function medians(rounds: number, ...measurements: (() => Promise<number>)[]) {
  return (await samplesOf(rounds, ...measurements)).map((values) => quantile(values, 0.5));
}

export function compared(work: string, ours: number, peer: string, theirs: number, limit?: number, unit = "ms") {
  const ratio = ours / theirs;
  const shown = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`;
  return {
    work,
    ours: shown(ours),
    beside: `${peer}: ${shown(theirs)}`,
    result: `${ratio.toFixed(2)}x`,
    ...limit && { target: `≤ ${limit}x`, met: ratio <= limit },
  };
}
