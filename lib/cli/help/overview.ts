// This folder has the help: the overview, and each command's flags and examples. It is loaded through this file.
// This file is the overview, which has to fit on a screen of 24 rows and 80 columns.
import { COMMAND_LOADERS, loadCommands } from "../commands/mod.ts";

export { commandHelp } from "./command_help.ts";

const WIDTH = 80;
const LABEL_WIDTH = 14;

/** The commands for each job. A command that is not named here is shown under "Other". */
const GROUPS: Record<string, string> = {
  "Sessions": "start list status history resume kill",
  "Steer": "say queued withdraw abort wait attach keys set set-mode",
  "Approve": "perms allow deny policy audit trust",
  "Watch": "tui screen logs summary progress replay usage",
  "Check work": "diff compare check run path undo",
  "Land work": "sync merge pr discard prune",
  "Unattended": "exec review queue schedule",
  "Jobs": "monitor background jobs",
  "Connect": "web machine bots http mcp skill agent memory",
  "Set up": "init doctor adapters config completions demo",
  "Daemon": "daemon stop-daemon restart-daemon",
};

const HEADING = `Run coding agents in the background, and answer them from anywhere.

Usage: codemonkey <command> [flags]
  codemonkey                              Open the console
  codemonkey start claude "Fix the bug"   Start a session in the background
  codemonkey exec codex "Why so slow?"    Run one prompt, and print the answer`;

const FOOTER = `"codemonkey help <command>" has flags and examples, "help --all" a line on each.
Every command takes --json. --version (-V) prints the version.`;

export function groupedCommands(): [string, string[]][] {
  const all = Object.keys(COMMAND_LOADERS);
  const groups = Object.entries(GROUPS).map(([job, names]): [string, string[]] => [job, names.split(" ")]);
  const others = all.filter((name) => !groups.some(([, names]) => names.includes(name)));
  return others.length ? [...groups, ["Other", others]] : groups;
}

function groupRows([job, names]: [string, string[]]): string[] {
  const rows = [job.padEnd(LABEL_WIDTH - 2)];
  for (const name of names) {
    if (`${rows.at(-1)}  ${name}`.length > WIDTH) rows.push(" ".repeat(LABEL_WIDTH - 2));
    rows[rows.length - 1] += `  ${name}`;
  }
  return rows;
}

export function overview(): string {
  return [HEADING, groupedCommands().flatMap(groupRows).join("\n"), FOOTER].join("\n\n");
}

/** Lists every command under its job, with what it does. */
export async function longOverview(): Promise<string> {
  const commands = await loadCommands();
  const width = Math.max(...Object.keys(commands).map((name) => name.length));
  return groupedCommands().map(([job, names]) =>
    [job, ...names.map((name) => `  ${name.padEnd(width)}  ${commands[name]!.brief}`)].join("\n")
  ).join("\n\n");
}
