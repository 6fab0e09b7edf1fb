// The policy, and dealing with what a session has changed.
import { buildCommand, buildRouteMap } from "@stricli/core";
import { DIR, duration, option, SESSION, toggle, word } from "./parameters.ts";

export const workRoutes = {
  policy: buildRouteMap({
    docs: { brief: "Explain a verdict, and manage grants" },
    routes: {
      check: buildCommand({
        docs: { brief: "Say how a command would be judged, without running it", customUsage: ["[--dir D] -- COMMAND"] },
        parameters: {
          flags: { dir: DIR },
          positional: {
            kind: "array",
            minimum: 1,
            parameter: word("command", "A shell line, or a program and its arguments"),
          },
        },
        loader: async () => (await import("./commands/policy.ts")).check,
      }),
      list: buildCommand({
        docs: { brief: 'List the grants that "allow --always" stored' },
        parameters: { flags: { dir: option(String, "D", "Only this project's") } },
        loader: async () => (await import("./commands/policy.ts")).list,
      }),
      revoke: buildCommand({
        docs: { brief: "Remove grants" },
        parameters: {
          flags: { all: toggle("All of this project's"), dir: DIR },
          positional: { kind: "array", parameter: word("grant", "A grant's id, or its pattern") },
        },
        loader: async () => (await import("./commands/policy.ts")).revoke,
      }),
    },
  }),
  audit: buildCommand({
    docs: { brief: "Show every decision: what was asked, how it was judged, and who decided" },
    parameters: { flags: { session: option(String, "ID", "Only this session's") } },
    loader: () => import("./commands/audit.ts"),
  }),
  diff: buildCommand({
    docs: { brief: "Show what a session has changed" },
    parameters: { flags: { stat: toggle("Only the files, with their line counts") }, positional: SESSION },
    loader: () => import("./commands/diff.ts"),
  }),
  merge: buildCommand({
    docs: { brief: "Bring a session's worktree into your checkout" },
    parameters: { positional: SESSION },
    loader: () => import("./commands/merge.ts"),
  }),
  prune: buildCommand({
    docs: { brief: "Delete old sessions' files, but never unmerged work" },
    parameters: {
      flags: {
        olderThan: {
          kind: "parsed",
          parse: duration,
          default: "30d",
          placeholder: "AGE",
          brief: "Ended this long ago",
        },
        dryRun: toggle("Only say what would go"),
      },
    },
    loader: () => import("./commands/prune.ts"),
  }),
};
