import { ACP_AGENTS, acpAdapter } from "./acp/adapter.ts";
import { codex } from "./codex/adapter.ts";
import type { Adapter } from "./contract.ts";
import { opencode } from "./opencode/adapter.ts";
import { shell } from "./terminal/shell.ts";

/** What the user's config or command line says an agent is. */
export interface Definition {
  /** Whether it names a program to run. An unknown name needs one. */
  hasCommand: boolean;
  /** It was given as a shell line, with `--agent`, so its name is only a label. */
  isLine: boolean;
}

const BUILT_IN: Adapter[] = [opencode, codex, ...ACP_AGENTS, shell];

export const BUILT_IN_NAMES: string[] = BUILT_IN.map(({ name }) => name);

/** The name that an alias stands for. */
export function canonicalName(name: string): string {
  return BUILT_IN.find(({ aliases }) => aliases?.includes(name))?.name ?? name;
}

export function findAdapter(name: string, { hasCommand, isLine }: Definition): Adapter | undefined {
  if (isLine) return acpAdapter(name);
  return BUILT_IN.find((adapter) => adapter.name === name) ?? (hasCommand ? acpAdapter(name) : undefined);
}
