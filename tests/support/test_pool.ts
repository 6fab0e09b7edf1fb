// Runs test files side by side, each in a `deno test` process of its own. `deno test --parallel` would run them as
// threads of one large process, and each of the thousands of programs that the tests start would have to fork all of it.
import { globSync } from "node:fs";
import { stripVTControlCharacters } from "node:util";

const ERROR_LINES = 25;

function filesIn(path: string) {
  return Deno.statSync(path).isFile ? [path] : globSync(`${path}/**/*_test.ts`);
}

/** A file's size roughly tells how long it runs. One that is small but slow says so with a `// Slow:` comment. */
function weightOf(file: string) {
  const text = Deno.readTextFileSync(file);
  return text.length + (/^\/\/ Slow:/m.test(text) ? 1e6 : 0);
}

/** The start of the first error in a file's output. It is repeated at the end, as a long log is often cut to its end. */
function firstError(output: string) {
  const lines = stripVTControlCharacters(output).split("\n FAILURES")[0].split("\n");
  const start = lines.findIndex((line) => line.startsWith("error: "));
  return start < 0 ? "" : lines.slice(Math.max(start - 1, 0), start + ERROR_LINES).join("\n");
}

/**
 * Takes `deno test`'s arguments: files and folders, `--ignore=PATH`, and other flags in the form `--flag=value`.
 * `commandFor` wraps the command line for one file. Prints the output of the files that fail, and returns whether all
 * passed.
 */
export async function runTestFiles(
  args: string[],
  jobsPerCore: number,
  commandFor: (command: string[]) => Deno.Command,
) {
  const ignored = args.flatMap((arg) => /^--ignore=(.*)/.exec(arg)?.[1] ?? []).flatMap(filesIn);
  const flags = args.filter((arg) => /^-(?!-ignore=)/.test(arg));
  const files = args.filter((arg) => !arg.startsWith("-")).flatMap(filesIn).filter((file) => !ignored.includes(file));
  // The longer files start first, so that none is left to run alone at the end.
  const waiting = files.toSorted((a, b) => weightOf(b) - weightOf(a));
  const [began, failures, totals] = [performance.now(), [], { passed: 0, failed: 0, ignored: 0 }];
  const secondsSince = (time) => `${Math.round((performance.now() - time) / 1000)} s`;

  async function work() {
    for (let file; (file = waiting.shift());) {
      const started = performance.now();
      const command = commandFor([Deno.execPath(), "test", "-A", "--no-check", ...flags, file]);
      const { success, stdout, stderr } = await command.output();
      const output = await new Blob([stdout, stderr]).text();
      const summary = output.split("\n").findLast((line) => /\d+ passed/.test(line)) ?? "";
      for (const [, count, kind] of summary.matchAll(/(\d+) (passed|failed|ignored)/g)) totals[kind] += Number(count);
      console.log(`${success ? "ok    " : "FAILED"} ${file} (${secondsSince(started)})`);
      if (success) continue;
      failures.push({ file, output });
      console.log(`\n== ${file}\n${output}`);
    }
  }
  const jobs = Math.ceil(Deno.env.get("DENO_JOBS") ?? navigator.hardwareConcurrency * jobsPerCore);
  await Promise.all(Array.from({ length: jobs }, work));

  for (const { file, output } of failures) console.log(`\nFAILED ${file}\n${firstError(output)}`);
  const counts = Object.entries(totals).map(([kind, count]) => `${count} ${kind}`).join(", ");
  console.log(`\n${failures.length ? "FAILED" : "ok"}: ${counts}, in ${files.length} files (${secondsSince(began)})`);
  return !failures.length && totals.passed > 0;
}
