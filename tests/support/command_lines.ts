import { loadCommands } from "../../lib/cli/commands/mod.ts";

const COMMANDS = await loadCommands();

/** Returns what is wrong with a command line that follows "codemonkey": an unknown command, or the flags that it lacks. */
export function mistakesIn(line: string): string[] {
  const words = line.replace(/"[^"]*"/g, "").split(" -- ")[0].split(/ +/);
  let target = { getRoutingTargetForInput: (word) => COMMANDS[word], getDefaultCommand() {} };
  while (target?.getRoutingTargetForInput && words[0]) {
    target = target.getRoutingTargetForInput(words.shift()) ?? target.getDefaultCommand();
  }
  if (!target) return [line];
  const nameOf = (flag) => flag.slice(2).replace(/-(.)/g, (_, letter) => letter.toUpperCase());
  return words.filter((word) => /^--(?!json$|help$)/.test(word) && !(nameOf(word) in (target.parameters?.flags ?? {})));
}
