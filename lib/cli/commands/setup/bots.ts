import { chatEn, type ChatWords } from "../../../bots/words/en.ts";
import { chatZh } from "../../../bots/words/zh.ts";
import { escapeLine, shellQuote } from "../../../core/text/escape.ts";
import type { BotReport, BotsReport } from "../../../protocol/bots.ts";
import type { Context } from "../../cli.ts";
import { command, group } from "../../parsing/command.ts";
import { option, positionalArg } from "../../parsing/parameters.ts";
import { type Cell, table } from "../../show/table.ts";

type Words = ChatWords["check"];

/** Returns the problems that keep a bot from working, each with its fix. */
function problemsOf(words: Words, bot: BotReport, { portProblem }: BotsReport): string[] {
  const { platform, state, missingKeys, problem, webhook, allowedUsers } = bot;
  if (state === "off") return bot.enabled ? [words.switchOn] : [];
  return [
    missingKeys.length && words.missing(missingKeys.map((key) => `bots.${platform}.${key}`).join(", ")),
    webhook && portProblem && words.port(portProblem),
    problem && [problem.code, problem.message].filter(Boolean).join(": "),
    problem?.fix && `→ ${problem.fix}`,
    !problem && state === "connecting" && words.noAnswer,
    !allowedUsers && state !== "sending" && words.nobodyAllowed(platform),
  ].flatMap((line) => line ? [line] : []);
}

async function status(this: Context): Promise<void> {
  const { cli } = this;
  const words = (cli.t.language === "zh" ? chatZh : chatEn).check;
  const report = await cli.client.call("bots", {});
  const { config } = report;
  const inUse = report.bots.some(({ enabled }) => enabled);
  const isConfigExposed = inUse && !config.private;
  let ok = !isConfigExposed;
  const rows = report.bots.flatMap((bot): Cell[][] => {
    const { platform, state, mode, webhook, held } = bot;
    const problems = problemsOf(words, bot, report);
    const isHealthy = !problems.length && state !== "failed";
    ok &&= isHealthy;
    const mark: Cell = !isHealthy
      ? { text: "✗", colour: "red" }
      : state === "off"
      ? "·"
      : { text: "✓", colour: "green" };
    const facts = state === "off" ? [] : [mode, words.people(bot.allowedUsers, bot.subscribers)];
    const more = [...webhook ? [`${webhook}?token=…`] : [], ...held ? [words.held(held)] : [], ...problems];
    return [[mark, platform, [words.states[state], ...facts].join(" · ")], ...more.map((line) => ["", "", line])];
  });
  const remarks = [
    ...isConfigExposed ? [`✗ ${cli.t.doctor.configReadable(config.file)}: chmod 600 ${shellQuote(config.file)}`] : [],
    inUse ? words.seeLog(report.log) : words.noneOn(config.file),
  ];
  cli.print({ ok, ...report }, () => [table(cli, rows), "", ...remarks.map(escapeLine)].join("\n"));
  cli.exitCode = ok ? 0 : 1;
}

async function setup(this: Context, { domain }: { domain?: string }, platform: string): Promise<void> {
  await (await import("./bots_setup.ts")).setUpBot(this.cli, platform, domain);
}

export const commands = {
  bots: group({
    docs: { brief: "Check the chat bots, or set one up" },
    defaultCommand: "status",
    routes: {
      status: command({
        docs: { brief: "Check the chat bots' setup and connections, and say how to fix what is wrong" },
        parameters: {},
        func: status,
      }),
      setup: command({
        docs: { brief: "Set up a chat bot step by step, and put yourself on its allowlist" },
        parameters: {
          flags: { domain: option(String, "URL", "The API's base URL") },
          positional: {
            kind: "tuple",
            parameters: [positionalArg("platform", 'A platform that "bots" lists, such as telegram')],
          },
        },
        func: setup,
      }),
    },
  }),
};
