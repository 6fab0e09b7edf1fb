// Asks a person questions on the terminal, a line at a time.
import type { Cli } from "./cli.ts";

const MAX_ANSWER_BYTES = 1024;

/** Whether somebody is there to see a question and answer it. */
export async function canAsk(cli: Cli): Promise<boolean> {
  if (cli.json || !Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) return false;
  return (await import("../os/libc.ts")).isForeground(0);
}

/** Returns the answer in lower case, or null at the end of the input. */
export async function answerTo(cli: Cli, question: string): Promise<string | null> {
  // Anything typed before the question appeared must not count as the answer.
  (await import("../os/libc.ts")).discardInput(0);
  cli.write(question);
  const buffer = new Uint8Array(MAX_ANSWER_BYTES);
  const count = await Deno.stdin.read(buffer);
  return count ? new TextDecoder().decode(buffer.subarray(0, count)).normalize("NFKC").trim().toLowerCase() : null;
}

export function isYes(answer: string | null): boolean {
  return answer === "y" || answer === "yes";
}

/** Returns null if nobody is there to answer. */
export async function confirms(cli: Cli, question: string): Promise<boolean | null> {
  if (!await canAsk(cli)) return null;
  cli.exitOnInterrupt();
  return isYes(await answerTo(cli, question));
}
