// Proposes the words that can come next on a command line. The shell completion scripts call this.
import { Client } from "../../client/client.ts";
import { localClient } from "../../client/local.ts";
import { PERMISSION_MODES } from "../../core/session/permission_mode.ts";
import { callerEnv } from "../../os/self.ts";
import { Home } from "../../store/home.ts";
import { COMMAND_LOADERS, loadCommands } from "../commands/mod.ts";
import { kebabCase, traitsOf } from "./command.ts";
import type { Traits } from "./traits.ts";

/** The shell inserts a proposal without quoting it, so only words that match this are proposed. */
const SHELL_SAFE_WORD = /^[\p{L}\p{N}_.@+/:-]+$/u;

interface Parameter {
  kind?: string;
  placeholder?: string;
  values?: readonly string[];
}

/** The parts of stricli's route objects that this file reads. */
interface Target {
  getAllEntries?(): readonly { name: { original: string }; target: Target }[];
  parameters?: { flags?: Record<string, Parameter>; positional?: { parameters?: Parameter[]; parameter?: Parameter } };
}

/** Functions that list a parameter's possible values, keyed by the parameter's placeholder in the help. */
const VALUE_SOURCES: Record<string, (client: Client, traits: Traits) => Promise<(string | null)[]>> = {
  async id(client, { completesEndedSessions }) {
    const ended = completesEndedSessions ? await client.call("history", {}) : [];
    return [...await client.call("list", {}), ...ended.reverse()].flatMap(({ id, name }) => [id, name]);
  },
  async request(client) {
    const [requests, sessions] = await Promise.all([client.call("perms", {}), client.call("list", {})]);
    return [
      ...requests.map(({ id }) => id),
      ...sessions.filter(({ pending }) => pending === 1).map(({ name }) => name),
    ];
  },
  grant: async (client) => (await client.call("grants", { env: callerEnv() })).map(({ id }) => id),
  "permission-mode": () => Promise.resolve([...PERMISSION_MODES]),
  agent: async (client) =>
    (await client.call("adapters", { cwd: Deno.cwd(), env: callerEnv() })).map(({ name }) => name),
  run: async (client) => (await client.call("queueList", {})).map(({ id }) => id),
  schedule: async (client) => (await client.call("scheduleList", {})).map(({ id }) => id),
  shell: () => Promise.resolve(["bash", "zsh", "fish"]),
};

async function valuesOf(parameter: Parameter | undefined, traits: Traits): Promise<readonly (string | null)[]> {
  const source = VALUE_SOURCES[parameter?.placeholder?.toLowerCase().split(" ")[0] ?? ""];
  return parameter?.values ?? await source?.(localClient(await Home.open()), traits) ?? [];
}

async function candidates(words: string[], partial: string): Promise<readonly (string | null)[]> {
  const [name] = words.splice(0, 1);
  if (name === undefined) return Object.keys(COMMAND_LOADERS);
  if (!Object.hasOwn(COMMAND_LOADERS, name)) return [];
  const commands = await loadCommands(name);
  const traits = traitsOf(commands, [name, ...words]);
  let target = commands[name] as unknown as Target | undefined;
  while (target?.getAllEntries) {
    const entries = target.getAllEntries();
    const word = words.shift();
    if (word === undefined) return entries.map(({ name }) => name.original);
    target = entries.find(({ name }) => name.original === word)?.target;
  }
  if (!target?.parameters || words.includes("--")) return [];

  const { flags = {}, positional } = target.parameters;
  const byName = new Map(
    Object.entries(flags).map(([name, flag]) => [`--${kebabCase(name)}`, flag]),
  );
  const takesValue = (word = ""): boolean => (byName.get(word)?.kind ?? "boolean") !== "boolean";
  if (takesValue(words.at(-1))) return await valuesOf(byName.get(words.at(-1)!), traits);
  if (partial.startsWith("-")) return [...byName.keys(), "--json", "--help"];
  const { length } = words.filter((word, index) => !word.startsWith("-") && !takesValue(words[index - 1]));
  return await valuesOf(positional?.parameters?.[length] ?? (length ? undefined : positional?.parameter), traits);
}

export async function complete(args: string[]): Promise<never> {
  const partial = args.at(-1) ?? "";
  for (const word of new Set(await candidates(args.slice(0, -1), partial))) {
    if (word?.startsWith(partial) && SHELL_SAFE_WORD.test(word)) console.log("%s", word);
  }
  Deno.exit(0);
}
