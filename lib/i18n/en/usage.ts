import { MAX_SECONDS } from "../../core/limits.ts";

const expected = {
  count: "a whole number",
  attempts: "a whole number from 1",
  seconds: `0 to ${MAX_SECONDS} seconds`,
  positive: "a number above 0",
  tokens: "a number of tokens such as 50000, 500k or 2m",
  duration: "a duration such as 30d, 12h or 90m",
  eventType: "an event type such as tool.started, or a family such as tool",
  agents: "agents such as claude,cursor, or auto",
};

export type Expected = keyof typeof expected;

const see = (command: string): string => `See "${command} --help".`;

/** Mistakes in a command line. Each begins with the command, as in "codemonkey list". */
export const usageErrors = {
  noSuchFlag: (command: string, flag: string, nearest: string) =>
    `Unknown flag ${flag}.${nearest && ` Did you mean ${nearest}?`} ${see(command)}`,
  flagNeedsValue: (command: string, flag: string) => `${flag} needs a value. ${see(command)}`,
  flagRepeated: (command: string, flag: string) => `${flag} can be given only once. ${see(command)}`,
  badValue: (command: string, flag: string, value: string, kind: Expected) =>
    `${flag} takes ${expected[kind]}, not "${value}". ${see(command)}`,
  notAChoice: (command: string, flag: string, value: string, choices: string) =>
    `${flag} takes one of ${choices}, not "${value}". ${see(command)}`,
  missingArgument: (command: string, name: string) => `<${name}> is missing. ${see(command)}`,
  extraArgument: (command: string, word: string, takesText: boolean) =>
    `"${word}" is one argument too many. ${takesText ? "Put text with spaces in quotes. " : ""}${see(command)}`,
  badUsage: (command: string, problem: string) => `${problem}. ${see(command)}`,
  lineIsAgent: (agent: string) =>
    `--agent takes a shell line that serves ACP. Did you mean the agent ${agent}? Give its name alone, without --agent.`,
  outputIsDash: () => '--output takes a file. For the answer alone on stdout, use "codemonkey exec --format quiet".',
  noSuchCommand: (command: string, name: string, nearest: string) =>
    `Unknown command "${name}".${nearest && ` Did you mean "${nearest}"?`} ${see(command)}`,
};
