// Writes the reference of every command and flag, from their declarations.
import { loadCommands } from "../../lib/cli/commands/mod.ts";
import { groupedCommands } from "../../lib/cli/help/overview.ts";
import { type CommandReference, type Entry, referencesOf } from "../../lib/cli/help/reference.ts";
import { code, plain, table } from "./markdown.ts";

/** A flag that this many commands declare alike is explained once. */
const SHARED_BY = 4;

const identityOf = ({ label, meaning }: Entry): string => `${label} ${meaning}`;
const nameOf = ({ label }: Entry): string => label.split(" ")[0]!;
const rowOf = ({ label, meaning }: Entry): string[] => [code(label), plain(meaning)];

function commandSection(command: CommandReference, shared: Map<string, Entry>): string[] {
  const { name, brief, details, usage, args, flags, examples } = command;
  const { own = [], common = [] } = Object.groupBy(flags, (flag) => shared.has(identityOf(flag)) ? "common" : "own");
  // The page's introduction says what an id is.
  const rows = [...args.filter(({ meaning }) => !meaning.startsWith("A session's id,")), ...own].map(rowOf);
  const names = common.map(nameOf).map(code).join(", ");
  const block = (lines: string[]): string[] => lines.length ? [["```sh", ...lines, "```"].join("\n")] : [];
  return [
    `### ${name}`,
    [`${plain(brief)}.`, ...details ? [plain(details)] : []].join(" "),
    usage.map((line) => `    ${line}`).join("\n"),
    ...rows.length ? [table(["Argument or flag", "Meaning"], rows)] : [],
    ...names ? [`[Shared flags](#shared-flags): ${names}.`] : [],
    ...block(examples.filter((line) => !usage.includes(line))),
  ];
}

export async function commandReference(): Promise<string> {
  const commands = await loadCommands();
  const groups = groupedCommands().map(([job, names]) => (
    { job, names, references: names.flatMap((name) => referencesOf(name, commands[name]!)) }
  ));
  const alike = Map.groupBy(groups.flatMap(({ references }) => references).flatMap(({ flags }) => flags), identityOf);
  const common = [...alike.values()].filter((all) => all.length >= SHARED_BY).map(([flag]) => flag!);
  // A flag can mean something else in other commands, and only its first meaning is shared.
  const shared = new Map([...Map.groupBy(common, nameOf).values()].map(([flag]) => [identityOf(flag!), flag!]));
  const link = (name: string): string =>
    `[${code(name)}](#${referencesOf(name, commands[name]!)[0]!.name.replace(" ", "-")})`;
  return [
    table(["For", "Commands"], groups.map(({ job, names }) => [job, names.map(link).join(" ")])),
    ...groups.flatMap(({ job, references }) => [
      `## ${job}`,
      ...references.flatMap((reference) => commandSection(reference, shared)),
    ]),
    "## Shared flags",
    table(["Flag", "Meaning"], [...shared.values()].map(rowOf)),
  ].join("\n\n");
}
