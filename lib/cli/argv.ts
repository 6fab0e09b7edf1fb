export interface Argv {
  /** What the parser is given. */
  words: string[];
  json: boolean;
  /** For `start`, the words after `--`, which are the agent's. */
  passOn: string[];
}

/** Takes out `--json`, which every command has, and shields the words that are not ours from the parser. */
export function splitArgs(args: string[]): Argv {
  const dashes = args.includes("--") ? args.indexOf("--") : args.length;
  const own = args.slice(0, dashes).filter((word) => word !== "--json");
  const json = own.length < dashes;
  const [command, id, ...keys] = own;
  if (command === "start") return { words: own, json, passOn: args.slice(dashes + 1) };
  // After its session, all that `keys` is given is for the terminal, flags too.
  if (command === "keys" && id !== undefined && !id.startsWith("-")) {
    return { words: [command, id, "--", ...keys, ...args.slice(keys.length ? dashes : dashes + 1)], json, passOn: [] };
  }
  if (command === "help") return { words: [...own.slice(1), "--help"], json, passOn: [] };
  return { words: [...own, ...args.slice(dashes)], json, passOn: [] };
}
