// Keeping the API key from commands, and out of all that is said or stored.

const HIDDEN = "[API key hidden]";
/** Anything shorter is a placeholder such as "ollama", and an ordinary word in other people's files. */
const SHORTEST = 12;

export type Hide = (text: string) => string;

export function hiding(key: string): Hide {
  return (text) => key.length < SHORTEST ? text : text.replaceAll(key, HIDDEN);
}

export function withoutKey(env: Record<string, string>, key: string, variable: string): Record<string, string> {
  const hide = hiding(key);
  return Object.fromEntries(
    Object.entries(env).filter(([name, value]) => !name.endsWith(variable) && hide(value) === value),
  );
}
