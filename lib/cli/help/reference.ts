// Describes a command from its declaration, for its help and for the manual's list of commands.
import type { Command, RouteMap } from "@stricli/core";
import type { Context } from "../cli.ts";
import { kebabCase } from "../parsing/command.ts";
import { examplesOf } from "./examples.ts";

/** An argument or a flag, as it is typed. */
export interface Entry {
  label: string;
  meaning: string;
}

export interface CommandReference {
  name: string;
  usage: string[];
  brief: string;
  details?: string;
  args: Entry[];
  flags: Entry[];
  examples: string[];
}

export type Target = Command<Context> | RouteMap<Context>;

/** The parts of the parser's declarations that are shown. Its own types differ for each kind of parameter. */
interface Parameter {
  brief: string;
  placeholder?: string;
  optional?: boolean;
  values?: readonly string[];
  variadic?: boolean | string;
  default?: unknown;
}

function argumentsOf({ parameters: { positional } }: Command<Context>): Entry[] {
  if (!positional) return [];
  const isList = positional.kind === "array";
  const all: readonly Parameter[] = isList
    ? [{ ...positional.parameter, optional: !positional.minimum }]
    : positional.parameters;
  // A list can be several kinds of word, as in "id -- command".
  const required = (words = ""): string => words.replace(/\w[\w-]*/g, "<$&>");
  return all.map(({ placeholder, optional, brief }) => ({
    label: `${optional ? `[${placeholder}]` : required(placeholder)}${isList ? "..." : ""}`,
    meaning: brief,
  }));
}

function flagsOf({ parameters: { flags = {}, aliases = {} } }: Command<Context>): Entry[] {
  return Object.entries<Parameter>(flags).map(([name, flag]) => {
    const short = Object.entries(aliases).filter(([, long]) => long === name).map(([letter]) => `-${letter}`);
    const long = `--${kebabCase(name)}`;
    const value = flag.values?.join("|") ?? flag.placeholder;
    const remarks = [
      ...flag.variadic ? ["repeatable"] : [],
      ...typeof flag.default === "string" ? [`default: ${flag.default}`] : [],
    ];
    return {
      label: [...short, value ? `${long} ${value}` : long].join(", "),
      meaning: remarks.length ? `${flag.brief} (${remarks.join("; ")})` : flag.brief,
    };
  });
}

/** `name` is the command's words, such as "queue add". */
export function referenceOf(name: string, command: Command<Context> & { traits?: object }): CommandReference {
  const [args, flags] = [argumentsOf(command), flagsOf(command)];
  const custom = (command.traits as { docs?: { customUsage?: string[] } } | undefined)?.docs?.customUsage;
  const usual = [...args.map(({ label }) => label), ...flags.length ? ["[flags]"] : []].join(" ");
  return {
    name,
    usage: (custom ?? [usual]).map((line) => `codemonkey ${name} ${line}`.trimEnd()),
    brief: command.brief,
    details: command.fullDescription,
    args,
    flags,
    examples: examplesOf(name),
  };
}

/** Describes a command, or each subcommand of a group. */
export function referencesOf(name: string, target: Target): CommandReference[] {
  if (!("getAllEntries" in target)) return [referenceOf(name, target)];
  return target.getAllEntries().flatMap((entry) => referencesOf(`${name} ${entry.name.original}`, entry.target));
}
