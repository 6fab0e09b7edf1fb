// Starting, talking to and ending sessions.
import { buildCommand } from "@stricli/core";
import {
  AGENT,
  FILE_FLAGS,
  FORMAT_FLAGS,
  ID,
  option,
  OPTIONAL_SESSION,
  seconds,
  SESSION,
  SESSION_FLAGS,
  toggle,
  word,
} from "./parameters.ts";

export const sessionRoutes = {
  start: buildCommand({
    docs: {
      brief: "Start an agent in the background, and print the session's id",
      customUsage: [
        "<agent> [flags] [-- AGENT ARGS]",
        "shell [flags] [-- COMMAND]",
        '--agent "my-agent --stdio" [flags]',
      ],
    },
    parameters: {
      flags: { prompt: option(String, "TEXT", "The first message"), ...SESSION_FLAGS },
      positional: { kind: "tuple", parameters: [AGENT] },
    },
    loader: () => import("./commands/start.ts"),
  }),
  history: buildCommand({
    docs: { brief: "List the ended and orphaned sessions" },
    parameters: { flags: { agent: option(String, "NAME", "Only this agent's, with its own conversations here") } },
    loader: () => import("./commands/history.ts"),
  }),
  resume: buildCommand({
    docs: { brief: "Bring an ended or orphaned session back, with its context and worktree" },
    parameters: { flags: { all: toggle("Every orphaned session") }, positional: OPTIONAL_SESSION },
    loader: () => import("./commands/resume.ts"),
  }),
  say: buildCommand({
    docs: { brief: "Send a message, or answer the agent's question; resumes an ended session" },
    parameters: {
      flags: {
        wait: toggle("Wait for the turn to end, and print its reply"),
        ...FILE_FLAGS,
        ...FORMAT_FLAGS,
      },
      positional: { kind: "tuple", parameters: [ID, word("text", "The message, or - to read it from stdin")] },
    },
    loader: () => import("./commands/say.ts"),
  }),
  "set-mode": buildCommand({
    docs: { brief: "Change the agent's own mode, such as plan" },
    parameters: { positional: { kind: "tuple", parameters: [ID, word("mode", "As the agent names it")] } },
    loader: async () => (await import("./commands/configure.ts")).setMode,
  }),
  set: buildCommand({
    docs: { brief: "Change one of the agent's own settings, such as model" },
    parameters: {
      positional: { kind: "tuple", parameters: [ID, word("key", "The setting"), word("value", "Its value")] },
    },
    loader: async () => (await import("./commands/configure.ts")).set,
  }),
  abort: buildCommand({
    docs: { brief: "Interrupt the turn, and reject what is pending" },
    parameters: { positional: SESSION },
    loader: () => import("./commands/abort.ts"),
  }),
  wait: buildCommand({
    docs: { brief: "Wait until a session is idle, needs a person, shows some text, or ends" },
    parameters: {
      flags: {
        for: {
          kind: "enum",
          values: ["idle", "approval", "input", "exit"],
          optional: true,
          brief: "What to wait for (default: idle, unless --text is given)",
        },
        text: option(String, "REGEX", "Wait for a match on the screen or in the reply"),
        timeout: option(seconds, "SECONDS", "Give up with exit code 4 (default: 0, no limit)"),
      },
      positional: SESSION,
    },
    loader: () => import("./commands/wait.ts"),
  }),
  keys: buildCommand({
    docs: {
      brief: "Type into a session's terminal, and print the screen once it settles",
      customUsage: ["<id> <key or text>...", "<id> /command [arguments]"],
      fullDescription: "Keys: Enter Escape Tab ShiftTab Backspace Up Down Left Right Home End PageUp PageDown,\n" +
        "and CtrlA to CtrlZ. Anything else is typed as it is. A leading /command is submitted whole.",
    },
    parameters: {
      positional: { kind: "array", minimum: 2, parameter: word("id keys", "The session, then keys and text") },
    },
    loader: () => import("./commands/keys.ts"),
  }),
  kill: buildCommand({
    docs: { brief: "End a session and all its processes" },
    parameters: { positional: SESSION },
    loader: () => import("./commands/kill.ts"),
  }),
};
