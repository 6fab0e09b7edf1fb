// The commands that scripts run most. The packed file has an entry with only these: declaring the rest takes 2 ms.
import { buildCommand } from "@stricli/core";
import { option, OPTIONAL_SESSION, REQUEST, SESSION, toggle } from "./parameters.ts";

export const quickRoutes = {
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
};
