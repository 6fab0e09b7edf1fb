import type { Adapter } from "./contract.ts";
import { codex } from "./codex/adapter.ts";
import { opencode } from "./opencode/adapter.ts";
import { shell } from "./terminal/shell.ts";

/** What the user's config or command line says an agent is. */
export interface Definition {
  /** Whether it names a program to run. An unknown name needs one. */
  hasCommand: boolean;
  /** It was given as a shell line, with `--agent`, so its name is only a label. */
  isLine: boolean;
}

const BUILT_IN: Adapter[] = [opencode, codex, shell];

export const BUILT_IN_NAMES: string[] = BUILT_IN.map(({ name }) => name);

/** The name that an alias stands for. */
export function canonicalName(name: string): string {
  return BUILT_IN.find(({ aliases }) => aliases?.includes(name))?.name ?? name;
}

export function findAdapter(name: string, _definition: Definition): Adapter | undefined {
  return BUILT_IN.find((adapter) => adapter.name === name);
}
