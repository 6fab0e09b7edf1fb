// Functions for declaring a command: its help, its flags, its code and its `Traits`.
import {
  buildCommand,
  buildRouteMap,
  type Command,
  type CommandBuilderArguments,
  type RouteMap,
  type RouteMapBuilderArguments,
} from "@stricli/core";
import type { Context } from "../cli.ts";
import type { Traits } from "./traits.ts";

export type DeclaredCommand = (Command<Context> | RouteMap<Context>) & { traits: Traits };
export type Commands = Record<string, DeclaredCommand>;

export function command<
  const F extends Readonly<Partial<Record<keyof F, unknown>>> = Record<never, never>,
  const A extends readonly unknown[] = [],
>(
  declaration: CommandBuilderArguments<F, A, Context> & Traits,
): DeclaredCommand {
  return Object.assign(buildCommand(declaration), { traits: declaration });
}

/** Declares a command with subcommands. Each subcommand inherits the group's traits in addition to its own. */
export function group<Name extends string>(
  declaration: RouteMapBuilderArguments<Name, Context> & Traits,
): DeclaredCommand {
  return Object.assign(buildRouteMap(declaration), { traits: declaration });
}

export function traitsOf(commands: Commands, [name = "", subcommand = ""]: string[]): Traits {
  if (!Object.hasOwn(commands, name)) return {};
  return { ...commands[name]!.traits, ...subcommandOf(commands, name, subcommand)?.traits };
}

/** Returns a subcommand, or undefined if the command has none of that name. */
export function subcommandOf(commands: Commands, name: string, subcommand: string): DeclaredCommand | undefined {
  const declared = Object.hasOwn(commands, name) ? commands[name]! : {};
  return "getRoutingTargetForInput" in declared
    ? (declared as RouteMap<Context>).getRoutingTargetForInput(subcommand) as DeclaredCommand | undefined
    : undefined;
}

/** Spells a flag's name as it is typed: `dryRun` becomes `dry-run`. */
export function kebabCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
