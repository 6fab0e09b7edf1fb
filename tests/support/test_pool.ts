// Runs batches of test files side by side, each in a `deno test` process of its own. `deno test --parallel` would
// compile the program again for each file, and run them as threads of one process that is too large to fork quickly.
import { globSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";

const ERROR_LINES = 25;
const BATCH_MODULE = join(import.meta.dirname, "test_batch.ts");

function filesIn(path: string) {
  return Deno.statSync(path).isFile ? [path] : globSync(`${path}/**/*_test.ts`);
}

/** A file's size roughly tells how long it runs. One that is small but slow says so with a `// Slow:` comment. */
function weightOf(file: string) {
  const text = Deno.readTextFileSync(file);
  return text.length + (/^\/\/ Slow:/m.test(text) ? 1e6 : 0);
}

/** Puts files of one folder together, as they use the same code. */
function batchesOf(files: string[], maxWeight: number) {
  const batches = [];
  for (const file of files.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const [folder, weight] = [dirname(file), weightOf(file)];
    let batch = batches.find((batch) => batch.folder === folder && batch.weight + weight <= maxWeight);
    if (!batch) batches.push(batch = { folder, weight: 0, files: [] });
    batch.files.push(file);
    batch.weight += weight;
  }
  return batches.toSorted((a, b) => b.weight - a.weight);
}

/** The start of the first error in a batch's output. It is repeated at the end, as a long log is often cut to its end. */
function firstError(output: string) {
  const lines = stripVTControlCharacters(output).split("\n FAILURES")[0].split("\n");
  const start = lines.findIndex((line) => line.startsWith("error: "));
  return start < 0 ? "" : lines.slice(Math.max(start - 1, 0), start + ERROR_LINES).join("\n");
}

/**
 * Takes `deno test`'s arguments: files and folders, `--ignore=PATH`, and other flags in the form `--flag=value`.
 * `commandFor` wraps the command line for one batch, which has up to `batchBytes` of source. Prints the output of the
 * batches that fail, and returns whether all passed.
 */
export async function runTestFiles(
  args: string[],
  { jobsPerCore, batchBytes = 0 },
  commandFor: (command: string[]) => Deno.Command | Promise<Deno.Command>,
) {
  const ignored = args.flatMap((arg) => /^--ignore=(.*)/.exec(arg)?.[1] ?? []).flatMap(filesIn);
  const flags = args.filter((arg) => /^-(?!-ignore=)/.test(arg));
  const files = args.filter((arg) => !arg.startsWith("-")).flatMap(filesIn).filter((file) => !ignored.includes(file));
  // The longer batches start first, so that none is left to run alone at the end.
  const waiting = batchesOf(files, batchBytes);
  const [began, failures, totals] = [performance.now(), [], { passed: 0, failed: 0, ignored: 0 }];
  const secondsSince = (time) => `${Math.round((performance.now() - time) / 1000)} s`;

  async function work() {
    for (let batch; (batch = waiting.shift());) {
      const started = performance.now();
      const denoArgs = ["test", "-A", "--no-check", ...flags, BATCH_MODULE, "--", ...batch.files];
      const command = await commandFor([Deno.execPath(), ...denoArgs]);
      const { code, stdout, stderr } = await command.output();
      const output = await new Blob([stdout, stderr]).text();
      const summary = output.split("\n").findLast((line) => /\d+ passed/.test(line)) ?? "";
      // A process that ends early, and so prints no summary, can still exit with 0.
      const success = code === 0 && summary !== "";
      for (const [, count, kind] of summary.matchAll(/(\d+) (passed|failed|ignored)/g)) totals[kind] += Number(count);
      const name = `${batch.folder}/${batch.files.map((file) => basename(file)).join(" ")}`;
      console.log(`${success ? "ok    " : "FAILED"} ${name} (${secondsSince(started)})`);
      if (success) continue;
      failures.push({ name, output });
      console.log(`\n== ${name}\n${output}`);
    }
  }
  const jobs = Math.ceil(Deno.env.get("DENO_JOBS") ?? navigator.hardwareConcurrency * jobsPerCore);
  await Promise.all(Array.from({ length: jobs }, work));

  for (const { name, output } of failures) console.log(`\nFAILED ${name}\n${firstError(output)}`);
  const counts = Object.entries(totals).map(([kind, count]) => `${count} ${kind}`).join(", ");
  console.log(`\n${failures.length ? "FAILED" : "ok"}: ${counts}, in ${files.length} files (${secondsSince(began)})`);
  return !failures.length && totals.passed > 0;
}
