// Every command's arguments and help. A command's code is loaded only when it runs.
import { buildCommand, buildRouteMap } from "@stricli/core";
import { MODES } from "../core/session.ts";
import { count, eventTypes, option, seconds, toggle, word } from "./parameters.ts";

const ID = word("id", "A session's id, its name, or a unique prefix of the id");
const SESSION = { kind: "tuple", parameters: [ID] } as const;
const REQUEST = { kind: "tuple", parameters: [word("request", 'A request\'s id, from "perms"')] } as const;

const start = buildCommand({
  docs: {
    brief: "Start an agent in the background, and print the session's id",
    customUsage: ["<agent> [flags] [-- AGENT ARGS]", "shell [flags] [-- COMMAND]"],
  },
  parameters: {
    flags: {
      dir: option(String, "D", "Where the agent works (default: here)"),
      mode: {
        kind: "enum",
        values: MODES,
        optional: true,
        brief: "Protocol, terminal, or both (default: the agent's)",
      },
      name: option(String, "N", "A name to use in place of the id"),
      model: option(String, "M", "The model, as the agent names it"),
      prompt: option(String, "TEXT", "The first message"),
    },
    positional: { kind: "tuple", parameters: [word("agent", 'One of those in "adapters"')] },
  },
  loader: () => import("./commands/start.ts"),
});

const say = buildCommand({
  docs: { brief: "Send a message, or answer the agent's question" },
  parameters: {
    flags: { wait: toggle("Wait for the turn to end, and print its reply") },
    positional: { kind: "tuple", parameters: [ID, word("text", "The message, or - to read it from stdin")] },
  },
  loader: () => import("./commands/say.ts"),
});

const wait = buildCommand({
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
});

const keys = buildCommand({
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
});

const logs = buildCommand({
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
});

export const routes = buildRouteMap({
  docs: {
    brief: "Run coding agents in the background, and answer them from anywhere",
    fullDescription: "Run coding agents in the background, and answer them from anywhere.\n" +
      "Every command takes --json. --version (-V) prints the version.",
  },
  routes: {
    start,
    list: buildCommand({
      docs: { brief: "List the running sessions" },
      parameters: {},
      loader: () => import("./commands/list.ts"),
    }),
    status: buildCommand({
      docs: { brief: "Show one session, with its question and pending requests" },
      parameters: { positional: SESSION },
      loader: () => import("./commands/status.ts"),
    }),
    history: buildCommand({
      docs: { brief: "List the ended and orphaned sessions" },
      parameters: {},
      loader: () => import("./commands/history.ts"),
    }),
    say,
    abort: buildCommand({
      docs: { brief: "Interrupt the turn, and reject what is pending" },
      parameters: { positional: SESSION },
      loader: () => import("./commands/abort.ts"),
    }),
    wait,
    screen: buildCommand({
      docs: { brief: "Print a session's terminal screen" },
      parameters: { positional: SESSION },
      loader: () => import("./commands/screen.ts"),
    }),
    keys,
    logs,
    kill: buildCommand({
      docs: { brief: "End a session and all its processes" },
      parameters: { positional: SESSION },
      loader: () => import("./commands/kill.ts"),
    }),
    perms: buildCommand({
      docs: { brief: "Show the requests that wait for a decision" },
      parameters: { positional: { kind: "tuple", parameters: [{ ...ID, optional: true }] } },
      loader: () => import("./commands/perms.ts"),
    }),
    allow: buildCommand({
      docs: { brief: "Approve a request" },
      parameters: { positional: REQUEST },
      loader: async () => (await import("./commands/decide.ts")).allow,
    }),
    deny: buildCommand({
      docs: { brief: "Refuse a request" },
      parameters: { flags: { reason: option(String, "TEXT", "What to tell the agent") }, positional: REQUEST },
      loader: async () => (await import("./commands/decide.ts")).deny,
    }),
    adapters: buildCommand({
      docs: { brief: "Show what each agent can do in each mode" },
      parameters: {},
      loader: () => import("./commands/adapters.ts"),
    }),
    config: buildCommand({
      docs: { brief: "Show the settings in force here, and where each comes from" },
      parameters: {},
      loader: () => import("./commands/config.ts"),
    }),
    trust: buildCommand({
      docs: { brief: "Accept this project's .codemonkey.json as it is now" },
      parameters: { flags: { revoke: toggle("Take the trust back") } },
      loader: () => import("./commands/trust.ts"),
    }),
    daemon: buildCommand({
      docs: { brief: "Run the daemon in the foreground, with its log visible" },
      parameters: {},
      loader: () => import("./commands/daemon.ts"),
    }),
    "stop-daemon": buildCommand({
      docs: { brief: "End every session, then stop the daemon" },
      parameters: {},
      loader: () => import("./commands/stop_daemon.ts"),
    }),
    "restart-daemon": buildCommand({
      docs: { brief: "Replace the daemon; sessions carry on" },
      parameters: {},
      loader: () => import("./commands/restart_daemon.ts"),
    }),
  },
});
