import { createHash } from "node:crypto";

/** Seeded choices. Each part of the test has dice of its own, so that timing does not change what they come to. */
export function diceFor(seed: number, part: string) {
  let throws = 0;
  const below = (limit: number) =>
    createHash("sha256").update(`${seed} ${part} ${throws++}`).digest().readUInt32BE() % limit;
  return { below, pick: (choices) => choices[below(choices.length)] };
}
