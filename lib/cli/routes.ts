// Every command's arguments and help. A command's code is loaded only when it runs.
import { buildCommand, buildRouteMap } from "@stricli/core";
import { MODES } from "../core/session.ts";
import { count, duration, eventTypes, option, positive, seconds, toggle, word } from "./parameters.ts";

const ID = word("id", "A session's id, its name, or a unique prefix of the id");
const SESSION = { kind: "tuple", parameters: [ID] } as const;
const OPTIONAL_SESSION = { kind: "tuple", parameters: [{ ...ID, optional: true }] } as const;
const REQUEST = { kind: "tuple", parameters: [word("request", 'A request\'s id, from "perms"')] } as const;

const AGENT = { ...word("agent", 'One of those in "adapters"'), optional: true } as const;
const DIR = option(String, "D", "The project's folder (default: here)");
const AGENT_BIN = option(String, "PATH", "The agent's program, in place of the one on the PATH");

const start = buildCommand({
  docs: {
    brief: "Start an agent in the background, and print the session's id",
    customUsage: [
      "<agent> [flags] [-- AGENT ARGS]",
      "shell [flags] [-- COMMAND]",
      '--agent "my-agent --stdio" [flags]',
    ],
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
      sandbox: {
        kind: "enum",
        values: ["none", "worktree"],
        optional: true,
        brief: "Give it a git worktree of its own",
      },
      approveReads: toggle("Approve reads inside the workspace, and what rules and grants cover (default)"),
      approveEdits: toggle("Approve edits inside the workspace too"),
      approveAll: toggle("Approve all but danger, and what cannot be understood"),
      ask: toggle("Ask about reads too"),
      denyAll: toggle("Refuse every request"),
      agent: option(String, "CMD", "In place of a name: a shell line that serves ACP on stdio"),
      agentBin: AGENT_BIN,
    },
    positional: { kind: "tuple", parameters: [AGENT] },
  },
  loader: () => import("./commands/start.ts"),
});

const say = buildCommand({
  docs: { brief: "Send a message, or answer the agent's question; resumes an ended session" },
  parameters: {
    flags: {
      wait: toggle("Wait for the turn to end, and print its reply"),
      image: { ...option(String, "F", "Attach a png, jpg, gif or webp"), variadic: true },
      audio: { ...option(String, "F", "Attach a wav, mp3, ogg, flac or m4a"), variadic: true },
    },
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

const policy = buildRouteMap({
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
      parameters: { flags: { agent: option(String, "NAME", "Only this agent's, with its own conversations here") } },
      loader: () => import("./commands/history.ts"),
    }),
    resume: buildCommand({
      docs: { brief: "Bring an ended or orphaned session back, with its context and worktree" },
      parameters: { flags: { all: toggle("Every orphaned session") }, positional: OPTIONAL_SESSION },
      loader: () => import("./commands/resume.ts"),
    }),
    say,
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
    wait,
    screen: buildCommand({
      docs: { brief: "Print a session's terminal screen, or its transcript" },
      parameters: { positional: SESSION },
      loader: () => import("./commands/screen.ts"),
    }),
    keys,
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
    logs,
    kill: buildCommand({
      docs: { brief: "End a session and all its processes" },
      parameters: { positional: SESSION },
      loader: () => import("./commands/kill.ts"),
    }),
    perms: buildCommand({
      docs: { brief: "Show the requests that wait for a decision" },
      parameters: { positional: OPTIONAL_SESSION },
      loader: () => import("./commands/perms.ts"),
    }),
    allow: buildCommand({
      docs: { brief: "Approve a request" },
      parameters: {
        flags: { always: toggle("Approve similar requests in this project from now on") },
        positional: REQUEST,
      },
      loader: async () => (await import("./commands/decide.ts")).allow,
    }),
    deny: buildCommand({
      docs: { brief: "Refuse a request" },
      parameters: { flags: { reason: option(String, "TEXT", "What to tell the agent") }, positional: REQUEST },
      loader: async () => (await import("./commands/decide.ts")).deny,
    }),
    policy,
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
    doctor: buildCommand({
      docs: { brief: "Check the agents and this machine, and say how to fix what is wrong" },
      parameters: {
        flags: {
          agentBin: AGENT_BIN,
          timeout: {
            kind: "parsed",
            parse: seconds,
            default: "40",
            placeholder: "SECONDS",
            brief: "Each agent's deadline",
          },
        },
        positional: { kind: "tuple", parameters: [AGENT] },
      },
      loader: () => import("./commands/doctor.ts"),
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
