import type { Adapter } from "../contract.ts";
import { readArgs } from "./args.ts";

const protocol = { events: true, approvals: true, questions: true, usage: true, model: true };

export const opencode: Adapter = {
  name: "opencode",
  defaultMode: "hybrid",
  modes: {
    hybrid: { terminal: true, ...protocol },
    native: { terminal: false, ...protocol },
    pty: { terminal: true, ...protocol },
  },
  unjudged: [
    "plugins, custom tools, formatters, language servers and MCP servers that opencode's own config starts",
    "a !command that a person types in its terminal",
    'edits, reads and fetches that "Allow always" in its terminal covers; status lists them',
  ],
  command({ program = "opencode", args }) {
    readArgs(args);
    return [program, ...args];
  },
  launch: async (context) => (await import("./launch.ts")).launchOpencode(context),
};
