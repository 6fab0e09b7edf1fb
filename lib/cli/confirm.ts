import type { Cli } from "./cli.ts";

const MAX_ANSWER_BYTES = 1024;

/** Asks a question on the terminal. Returns null if nobody is there to see it and answer. */
export async function confirms(cli: Cli, question: string): Promise<boolean | null> {
  if (cli.json || !Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) return null;
  const { discardInput, isForeground } = await import("../os/libc.ts");
  if (!isForeground(0)) return null;
  cli.exitOnInterrupt();
  // Anything typed before the question appeared must not count as the answer.
  discardInput(0);
  cli.write(question);
  const buffer = new Uint8Array(MAX_ANSWER_BYTES);
  const answer = new TextDecoder().decode(buffer.subarray(0, await Deno.stdin.read(buffer) ?? 0));
  return /^y(es)?$/i.test(answer.normalize("NFKC").trim());
}
