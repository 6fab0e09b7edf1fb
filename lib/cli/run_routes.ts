// Runs that need nobody: now, queued, or on a schedule.
import { buildCommand, buildRouteMap } from "@stricli/core";
import {
  AGENT,
  AGENT_FLAGS,
  BadValue,
  FILE_FLAGS,
  FORMAT_FLAGS,
  option,
  seconds,
  SESSION_FLAGS,
  toggle,
  word,
} from "./parameters.ts";

function names(text: string): string[] {
  const list = text.split(/[,，\s]+/).filter(Boolean);
  if (!list.length) throw new BadValue("agents");
  return list;
}

const LIMIT_FLAGS = {
  timeout: option(seconds, "S", "Stop the whole run (default: 3600 without a terminal, else none)"),
  fallback: option(names, "A,B", "The agents to try after a usage limit, or auto"),
  output: option(String, "FILE", "Write the final answer there"),
};
const RUN_FLAGS = {
  ...SESSION_FLAGS,
  ...FILE_FLAGS,
  ...LIMIT_FLAGS,
  prompt: option(String, "TEXT", "In place of <prompt>, for one that begins with a dash"),
  hold: toggle("Wait for the console or a chat to answer, rather than ask here or refuse"),
};
const HERE_FLAGS = { ...FORMAT_FLAGS, detach: toggle("Print the session's id, and let the run go on alone") };
const PROMPT = { ...word("prompt", "What to do, or - to read it from stdin"), optional: true } as const;
const RUN = {
  kind: "tuple",
  parameters: [word("run", "A run's id, a unique prefix of it, or its session's id")],
} as const;

const commands = () => import("./commands/queue.ts");

export const runRoutes = {
  exec: buildCommand({
    docs: {
      brief: "Run one prompt to its end, and exit with how it went",
      customUsage: ["[agent] <prompt|-> [flags] [-- AGENT ARGS]"],
    },
    parameters: { flags: { ...RUN_FLAGS, ...HERE_FLAGS }, positional: { kind: "tuple", parameters: [AGENT, PROMPT] } },
    loader: async () => (await import("./commands/exec.ts")).exec,
  }),
  review: buildCommand({
    docs: { brief: "Have an agent review your changes, without letting it change anything" },
    parameters: {
      flags: {
        uncommitted: toggle("The working tree, untracked files included (default)"),
        base: option(String, "REF", "This branch's commits since it left REF"),
        ...AGENT_FLAGS,
        ...LIMIT_FLAGS,
        ...HERE_FLAGS,
      },
      positional: { kind: "tuple", parameters: [AGENT] },
    },
    loader: async () => (await import("./commands/exec.ts")).review,
  }),
  queue: buildRouteMap({
    docs: { brief: "Keep runs on disk, and carry them out a few at a time" },
    routes: {
      add: buildCommand({
        docs: { brief: "Queue a run, and print its id", customUsage: ["[agent] <prompt|-> [flags] [-- AGENT ARGS]"] },
        parameters: {
          flags: {
            after: option(String, "RUN", "Wait for that run to complete, and pass its answer on"),
            ...RUN_FLAGS,
          },
          positional: { kind: "tuple", parameters: [AGENT, PROMPT] },
        },
        loader: async () => (await commands()).add,
      }),
      list: buildCommand({
        docs: { brief: "List the waiting, running and ended runs" },
        parameters: {},
        loader: async () => (await commands()).list,
      }),
      wait: buildCommand({
        docs: { brief: "Wait for a run, print its answer, and exit as it did" },
        parameters: { flags: { timeout: option(seconds, "S", "Give up waiting, with exit code 4") }, positional: RUN },
        loader: async () => (await commands()).wait,
      }),
      resume: buildCommand({
        docs: { brief: "Give your environment to a paused run, or to all that are paused" },
        parameters: { positional: { kind: "tuple", parameters: [{ ...RUN.parameters[0], optional: true }] } },
        loader: async () => (await commands()).resume,
      }),
      cancel: buildCommand({
        docs: { brief: "Cancel a waiting run, or stop a running one" },
        parameters: { positional: RUN },
        loader: async () => (await commands()).cancel,
      }),
    },
  }),
  schedule: buildRouteMap({
    docs: { brief: "Repeat a run" },
    routes: {
      add: buildCommand({
        docs: { brief: "Add a schedule, and print its id", customUsage: ['"<cron>" [agent] <prompt|-> [flags]'] },
        parameters: {
          flags: RUN_FLAGS,
          positional: {
            kind: "tuple",
            parameters: [word("cron", 'When, in local time, as in "30 2 * * 1-5"'), AGENT, PROMPT],
          },
        },
        loader: async () => (await commands()).addSchedule,
      }),
      list: buildCommand({
        docs: { brief: "List the schedules" },
        parameters: {},
        loader: async () => (await commands()).listSchedules,
      }),
      remove: buildCommand({
        docs: { brief: "Remove a schedule" },
        parameters: {
          positional: { kind: "tuple", parameters: [word("schedule", "Its id, or a unique prefix of it")] },
        },
        loader: async () => (await commands()).removeSchedule,
      }),
    },
  }),
  http: buildCommand({
    docs: { brief: "Show where the HTTP API listens, and where its token is" },
    parameters: {},
    loader: () => import("./commands/http.ts"),
  }),
  skill: buildCommand({
    docs: { brief: "Print a SKILL.md that teaches an agent to drive the others" },
    parameters: {},
    loader: () => import("./commands/skill.ts"),
  }),
  completions: buildCommand({
    docs: { brief: "Print a shell's completion script" },
    parameters: { positional: { kind: "tuple", parameters: [word("shell", "bash, zsh or fish")] } },
    loader: () => import("./commands/completions.ts"),
  }),
};
