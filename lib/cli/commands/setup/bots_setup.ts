// The `bots setup` command, which takes a person from a platform's console to a working bot.
import { chatEn } from "../../../bots/words/en.ts";
import { setupEn, setupFailure, setupZh } from "../../../bots/words/setup.ts";
import { chatZh } from "../../../bots/words/zh.ts";
import { editConfig } from "../../../config/edit.ts";
import { userConfig } from "../../../config/resolve.ts";
import { randomHex } from "../../../core/ids.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { PLATFORM_ENTRIES, PLATFORMS } from "../../../platforms/registry.ts";
import type { Cli } from "../../cli.ts";
import { TerminalQuestions } from "./terminal_questions.ts";

const CODE_LENGTH = 10;

export async function setUpBot(cli: Cli, given: string, domain: string | undefined): Promise<void> {
  const { language } = cli.t;
  const [words, { check }] = language === "zh" ? [setupZh, chatZh] : [setupEn, chatEn];
  const platform = PLATFORMS.find((name) => name === given.toLowerCase());
  const guide = platform && (await PLATFORM_ENTRIES[platform].load()).default.setup?.[language];
  if (!platform || !guide) throw setupFailure("usage", "unknownPlatform", given, PLATFORMS.join(", "));
  if (cli.json || !Deno.stdin.isTerminal() || !Deno.stdout.isTerminal()) throw setupFailure("usage", "needsTerminal");
  const present: Record<string, unknown> = { ...userConfig(cli.home).bots[platform] };

  using questions = new TerminalQuestions((text) => cli.write(text));
  const { signal } = questions;
  let step = 0;
  const showSteps = (steps: string[]): void => cli.write(steps.map((text) => `${++step}. ${text}\n`).join(""));
  showSteps(guide.steps);
  cli.write(guide.manifest ? `\n${guide.manifest}\n\n` : "\n");
  const settings: Record<string, string> = domain === undefined ? {} : { domain };
  for (const [key, label] of Object.entries(guide.credentials)) {
    do {
      const value = await questions.secret(words.ask(label, Boolean(present[key])));
      if (value) settings[key] = value;
    } while (!settings[key] && !present[key]);
  }

  cli.write(`${words.checking}\n`);
  const { state, problem } = await cli.client.call("checkBot", { platform, settings }, signal);
  if (state !== "connected" && state !== "listening") {
    const reason = problem ? [problem.code, problem.message].filter(Boolean).join(": ") : check.noAnswer;
    throw setupFailure("failed", "notConnected", problem?.fix ? `${reason}. ${problem.fix}` : reason);
  }
  cli.write(`${cli.paint("green", "✓")} ${words.connected}\n\n`);
  const code = randomHex(CODE_LENGTH).toUpperCase();
  showSteps([...guide.stepsWhenConnected, words.sendCode(cli.paint("bold", code))]);
  const { chat, user, name } = await cli.client.call("pairBot", { platform, settings, code }, signal);

  cli.write(`\n${escapeLine(words.sender(name ? `${name} <${user}>` : user))}\n`);
  if (!await questions.confirm(words.askAllow)) throw setupFailure("failed", "declined");
  const subscribes = await questions.confirm(escapeLine(words.askSubscribe(chat)));
  const path = (key: string): string[] => ["bots", platform, key];
  editConfig(cli.home.config, [
    { path: ["bots", "enabled"], set: true },
    { path: path("enabled"), set: true },
    ...Object.entries(settings).map(([key, value]) => ({ path: path(key), set: value })),
    { path: path("allowedUsers"), add: user },
    ...subscribes ? [{ path: path("subscribers"), add: chat }] : [],
  ]);
  // This makes the daemon start the bot, and waits for its connection.
  await cli.client.call("bots", {}, signal);
  cli.write(`${cli.paint("green", "✓")} ${escapeLine(words.done(cli.home.config))}\n`);
}
