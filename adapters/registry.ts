import type { Adapter } from "./contract.ts";
import { opencode } from "./opencode/adapter.ts";
import { shell } from "./terminal/shell.ts";

export const ADAPTERS: Adapter[] = [opencode, shell];

export function findAdapter(name: string): Adapter | undefined {
  return ADAPTERS.find((adapter) => adapter.name === name);
}
