// Seeing what sessions do.
import { buildCommand } from "@stricli/core";
import { count, eventTypes, option, positive, seconds, SESSION, toggle } from "./parameters.ts";

export const watchRoutes = {
  tui: buildCommand({
    docs: { brief: 'Open the console on all sessions; plain "codemonkey" does too' },
    parameters: {},
    loader: () => import("./commands/tui.ts"),
  }),
  demo: buildCommand({
    docs: { brief: "Try the console on a scripted agent, in a temporary project" },
    parameters: {},
    loader: () => import("./commands/demo.ts"),
  }),
  attach: buildCommand({
    docs: { brief: "Use a session's terminal as your own, until Ctrl-]" },
    parameters: { flags: { readOnly: toggle("Only look") }, positional: SESSION },
    loader: () => import("./commands/attach.ts"),
  }),
  screen: buildCommand({
    docs: { brief: "Print a session's terminal screen, or its transcript" },
    parameters: { positional: SESSION },
    loader: () => import("./commands/screen.ts"),
  }),
  logs: buildCommand({
    docs: { brief: "Print a session's events" },
    parameters: {
      flags: {
        follow: toggle("Go on until the session ends"),
        type: { ...option(eventTypes, "T", "Only this type, or family of types"), variadic: "," },
        since: option(count, "SEQ", "Only events after this one"),
        tail: option(count, "N", "Only the last N"),
      },
      aliases: { f: "follow", n: "tail" },
      positional: SESSION,
    },
    loader: () => import("./commands/logs.ts"),
  }),
  summary: buildCommand({
    docs: { brief: "Say what a session has done, is doing, is blocked on, and what to run next" },
    parameters: {
      flags: {
        minutes: option(positive, "N", "Count only the last N minutes"),
        full: toggle("Reread every event from disk"),
      },
      positional: SESSION,
    },
    loader: () => import("./commands/summary.ts"),
  }),
  progress: buildCommand({
    docs: { brief: "Show a session's tool calls, changed files, tokens and cost" },
    parameters: { positional: SESSION },
    loader: () => import("./commands/progress.ts"),
  }),
  replay: buildCommand({
    docs: { brief: "Play a session's recording" },
    parameters: {
      flags: {
        speed: { kind: "parsed", parse: positive, default: "1", placeholder: "N", brief: "Times the real speed" },
        idleLimit: {
          kind: "parsed",
          parse: seconds,
          default: "2",
          placeholder: "S",
          brief: "The longest pause; 0 keeps them all",
        },
      },
      positional: SESSION,
    },
    loader: () => import("./commands/replay.ts"),
  }),
};
