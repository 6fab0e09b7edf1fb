import { type Capability, modeWith } from "../capabilities.ts";
import type { Adapter } from "../contract.ts";
import { commandLine } from "./args.ts";
import { type Dialect, DIALECTS, plainDialect } from "./dialects.ts";

const PROTOCOL: Capability[] = ["events", "approvals", "model", "images", "resume", "commands"];

function adapterOf(dialect: Dialect): Adapter {
  const { name, aliases, programs, fixes, marks, has, unjudged } = dialect;
  return {
    name,
    aliases,
    fixes,
    version: dialect.version,
    marks,
    defaultMode: "native",
    modes: { native: modeWith([...PROTOCOL, ...has], unjudged) },
    programs: () => programs,
    command: (invocation) => commandLine(dialect, invocation),
    launch: async (context) => (await import("./launch.ts")).launch(dialect, context),
    launchInTerminal: async (context, launch) =>
      (await import("./launch.ts")).launchInTerminal(dialect, context, launch),
    check: async (context) => (await import("./inspect.ts")).check(dialect, context),
    conversations: async (context) => (await import("./inspect.ts")).conversations(dialect, context),
  };
}

export const ACP_AGENTS: Adapter[] = DIALECTS.map(adapterOf);

/** An agent of the user's own. What it can really do, it says when it starts. */
export function acpAdapter(name: string): Adapter {
  return adapterOf(plainDialect(name));
}
