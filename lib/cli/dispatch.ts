import { buildApplication, help, type RouteMap, run, text_en } from "@stricli/core";
import { Failure, failure } from "../i18n/failure.ts";
import { VERSION } from "../rpc/wire.ts";
import { splitArgs } from "./argv.ts";
import { Cli, type Context } from "./cli.ts";
import { meantBy, usageFailure } from "./usage_failure.ts";

/** Parses the command line and runs the command. What stricli would print as an error is thrown instead. */
async function dispatch(routes: RouteMap<Context>, cli: Cli, words: string[]): Promise<void> {
  let thrown: unknown;
  const keep = (error: unknown): string => {
    thrown ??= error;
    return "";
  };
  const command = ["codemonkey", ...words.slice(0, 1)].join(" ");
  const text: typeof text_en = {
    ...text_en,
    noCommandRegisteredForInput: ({ input, corrections }) =>
      keep(
        failure(
          "usage",
          "noSuchCommand",
          input === words[0] ? "codemonkey" : command,
          input,
          meantBy(input, corrections),
        ),
      ),
    exceptionWhileParsingArguments: (error) => keep(usageFailure(error, command)),
    exceptionWhileLoadingCommandFunction: keep,
    exceptionWhileLoadingCommandContext: keep,
    exceptionWhileRunningCommand: keep,
  };
  const formatting = {
    useAliasInUsageLine: false,
    onlyRequiredInUsageLine: true,
    caseStyle: "convert-camel-to-kebab",
  } as const;
  const app = buildApplication(routes, {
    name: "codemonkey",
    scanner: { caseStyle: "allow-kebab-for-camel", allowArgumentEscapeSequence: true },
    localization: { text },
  }, { help: help({ brief: "Print this help", defaultForRouteMap: true, formatting }) });

  const stdout = { write: (usage: string) => cli.print({ help: usage }, () => usage.trimEnd()) };
  const process = { stdout, stderr: { write(): void {} } };
  await run(app, words, { process, forCommand: async ({ prefix }) => ({ process, cli: await cli.open(prefix[1]!) }) });
  if (thrown !== undefined) throw thrown;
}

export async function runCommand(routes: RouteMap<Context>, args: string[]): Promise<never> {
  const { words, ...argv } = splitArgs(args);
  const cli = new Cli(argv);
  try {
    if (words[0] === "--version" || words[0] === "-V") cli.print({ version: VERSION }, () => VERSION);
    else await dispatch(routes, cli, words);
  } catch (error) {
    await cli.fail(Failure.from(error));
  }
  Deno.exit(cli.exitCode);
}
