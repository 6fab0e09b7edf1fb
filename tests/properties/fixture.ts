import * as fc from "fast-check";

/** A seeded test of one property: the arbitraries, then the check. */
export function property(name: string, ...parts) {
  const check = parts.pop();
  Deno.test(
    name,
    () => fc.assert(fc.asyncProperty(...parts, async (...values) => void await check(...values)), { seed: 1 }),
  );
}

const awkward = fc.constantFrom(..."\x1b\r\n\t\x9b\u202e\u200b\ufeff\u2028'\"\\$`*,=- 模😀");
export const text = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "binary", minLength: 1, maxLength: 1 })) });
export const word = fc.stringMatching(/^[a-z]{1,8}$/);
export const cuts = fc.array(fc.nat());

/** The bytes or text in pieces. */
export function cutUp(whole, places: number[]) {
  const ends = [...places.map((place) => place % (whole.length + 1)).sort((a, b) => a - b), whole.length];
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end));
}

export function scratch() {
  const dir = Deno.realPathSync(Deno.makeTempDirSync());
  return { dir, file: `${dir}/file`, [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }) };
}
