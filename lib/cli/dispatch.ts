import { buildApplication, buildRouteMap, help, run, text_en } from "@stricli/core";
import { Failure, failure } from "../i18n/failure.ts";
import { VERSION } from "../os/version.ts";
import { Cli } from "./cli.ts";
import { commandWords, splitArgs } from "./parsing/argv.ts";
import { type Commands, subcommandOf, traitsOf } from "./parsing/command.ts";
import { synonymOf } from "./parsing/synonyms.ts";
import { typoCorrection, usageFailure } from "./parsing/usage_failure.ts";

const DOCS = { brief: "Run coding agents in the background" };
const OVERVIEW_FLAG = /^(help|--help|-h|--all)$/;

async function printOverview(cli: Cli, words: string[]): Promise<void> {
  const { longOverview, overview } = await import("./help/overview.ts");
  const help = words.includes("--all") ? await longOverview() : overview();
  cli.print({ help }, () => help);
}

/** Parses the command line with stricli and runs the command. Errors that stricli would print are thrown instead. */
async function dispatch(commands: Commands, cli: Cli, words: string[]): Promise<void> {
  let thrown: unknown;
  const captureError = (error: unknown): string => {
    thrown ??= error;
    return "";
  };
  const command = ["codemonkey", ...words.slice(0, 1)].join(" ");
  const text: typeof text_en = {
    ...text_en,
    noCommandRegisteredForInput: ({ input, corrections }) =>
      captureError(
        failure(
          "usage",
          "noSuchCommand",
          input === words[0] ? "codemonkey" : command,
          input,
          synonymOf(
            input,
            (name) => input === words[0] ? name in commands : Boolean(subcommandOf(commands, words[0]!, name)),
          ) ?? typoCorrection(input, corrections),
        ),
      ),
    exceptionWhileParsingArguments: (error) => captureError(usageFailure(error, command)),
    exceptionWhileLoadingCommandFunction: captureError,
    exceptionWhileLoadingCommandContext: captureError,
    exceptionWhileRunningCommand: captureError,
  };
  const formatting = {
    useAliasInUsageLine: false,
    onlyRequiredInUsageLine: true,
    caseStyle: "convert-camel-to-kebab",
  } as const;
  const app = buildApplication(buildRouteMap({ docs: DOCS, routes: commands }), {
    name: "codemonkey",
    scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true },
    localization: { text },
  }, { help: help({ brief: "Print this help", defaultForRouteMap: true, formatting }) });

  // The parser prints nothing but its own help, and ours takes its place.
  let wantsHelp = false;
  const stdout = { write: () => void (wantsHelp = true) };
  const process = { stdout, stderr: { write(): void {} } };
  await run(app, words, { process, forCommand: async () => ({ process, cli: await cli.open() }) });
  if (thrown !== undefined) throw thrown;
  if (!wantsHelp) return;
  if (!Object.hasOwn(commands, words[0] ?? "")) return await printOverview(cli, words);
  const full = (await import("./help/overview.ts")).commandHelp(commands, words);
  cli.print({ help: `${full}\n` }, () => full);
}

export async function runCommand(load: (name?: string) => Promise<Commands>, args: string[]): Promise<never> {
  const named = commandWords(args);
  let cli = new Cli(splitArgs(args, {}), {});
  try {
    if (named[0] === "--version" || named[0] === "-V") cli.print({ version: VERSION }, () => VERSION);
    else if (named.every((word) => OVERVIEW_FLAG.test(word))) await printOverview(cli, named);
    else {
      const commands = await load(named[0]);
      const traits = traitsOf(commands, named);
      const argv = splitArgs(args, traits);
      await dispatch(commands, cli = new Cli(argv, traits), argv.words);
    }
  } catch (error) {
    await cli.fail(Failure.from(error));
  }
  Deno.exit(cli.exitCode);
}
