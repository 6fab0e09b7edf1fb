import type { Adapter } from "../contract.ts";

/** Any command in a terminal, or the user's shell. */
export const shell: Adapter = {
  name: "shell",
  defaultMode: "pty",
  modes: { pty: { terminal: true, events: false, approvals: false, questions: false, usage: false, model: false } },
  unjudged: ["everything: a plain program has no way to ask"],
  command({ program, args, env }) {
    const userShell = program ?? (env.SHELL || "/bin/sh");
    const [line] = args;
    if (line === undefined) return [userShell];
    // A shell line that is only a program's name is run directly, so that a missing one fails the start.
    return args.length > 1 || /^[\w./+-]+$/.test(line) ? args : [userShell, "-c", line];
  },
  launch: async (context) => (await import("./shell_agent.ts")).launchShell(context),
};
