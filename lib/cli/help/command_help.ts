// Writes the help of one command. The parser's own does not show which flags take a value.
import { type Commands, subcommandOf } from "../parsing/command.ts";
import { examplesOf } from "./examples.ts";
import { type Entry, referenceOf, referencesOf } from "./reference.ts";

/** A longer label gets a row of its own, so that it does not push every meaning to the right. */
const MAX_LABEL_WIDTH = 24;
const EVERY_COMMAND: Entry[] = [
  { label: "--json", meaning: "Print only JSON" },
  { label: "-h, --help", meaning: "Print this help" },
];

function rowsOf(entries: Entry[]): string[] {
  const width = Math.max(0, ...entries.map(({ label }) => label.length).filter((length) => length <= MAX_LABEL_WIDTH));
  return entries.flatMap(({ label, meaning }) =>
    label.length > width ? [label, `${" ".repeat(width)}  ${meaning}`] : [`${label.padEnd(width)}  ${meaning}`]
  );
}

function section(heading: string, rows: string[]): string[] {
  return rows.length ? [[heading, ...rows].join("\n  ")] : [];
}

/** Returns the help of the command, or subcommand, that these words begin with. */
export function commandHelp(commands: Commands, [first = "", second = ""]: string[]): string {
  const inner = subcommandOf(commands, first, second);
  const [name, target] = inner ? [`${first} ${second}`, inner] : [first, commands[first]!];
  const examples = section("EXAMPLES", examplesOf(name));
  if ("getAllEntries" in target) {
    const subcommands = referencesOf(name, target);
    const entries = subcommands.map(({ name, brief }) => ({ label: name.slice(first.length + 1), meaning: brief }));
    const usage = section("USAGE", subcommands.flatMap(({ usage }) => usage));
    return [...usage, target.brief, ...section("COMMANDS", rowsOf(entries)), ...examples].join("\n\n");
  }
  const { usage, brief, details, args, flags } = referenceOf(name, target);
  return [
    ...section("USAGE", usage),
    ...details ? [brief, details] : [brief],
    ...section("ARGUMENTS", rowsOf(args)),
    ...section("FLAGS", rowsOf([...flags, ...EVERY_COMMAND])),
    ...examples,
  ].join("\n\n");
}
