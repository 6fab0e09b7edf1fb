import assert from "node:assert/strict";

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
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
export async function medians(rounds: number, ...measurements: (() => Promise<number>)[]) {
  const samples = measurements.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measurements.entries()) samples[index].push(await measure());
  }
  return samples.map((values) => median(values.slice(1)));
}

export function compared(work: string, ours: number, peer: string, theirs: number, limit: number) {
  const ratio = ours / theirs;
  const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
  return {
    work,
    ours: ms(ours),
    beside: `${peer}: ${ms(theirs)}`,
    result: `${ratio.toFixed(2)}x`,
    target: `≤ ${limit}x`,
    met: ratio <= limit,
  };
}
