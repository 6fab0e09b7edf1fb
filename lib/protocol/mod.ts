// lib/protocol defines the protocol between frontends, the daemon and hosts: its methods, types and access rules, and
// both ends of a JSON-RPC connection. It uses no Deno or Node API, so a browser can import it.
// Each of the daemon's methods is declared once, in `methods/`, and this file joins them into one table. The client's
// types, the daemon's checks, the HTTP operations and the lists of read-only commands are all derived from that table.
import type { ApiOf, Method, ParamsSchema } from "./method.ts";
import { approvalMethods } from "./methods/approvals.ts";
import { policyMethods } from "./methods/policy.ts";
import { runMethods } from "./methods/runs.ts";
import { sessionMethods } from "./methods/sessions.ts";
import { setupMethods } from "./methods/setup.ts";
import { watchMethods } from "./methods/watching.ts";
import { webMethods } from "./methods/web.ts";
import { machineMethods } from "./methods/machines.ts";
import { workMethods } from "./methods/work.ts";

export const METHODS = {
  ...sessionMethods,
  ...watchMethods,
  ...approvalMethods,
  ...workMethods,
  ...policyMethods,
  ...runMethods,
  ...setupMethods,
  ...machineMethods,
  ...webMethods,
};

/** A client imports only this type, and so does not load the validator. */
export type DaemonApi = ApiOf<typeof METHODS>;
export type MethodName = keyof DaemonApi;

export type AnyMethod = Method<ParamsSchema, unknown, unknown, unknown>;

/** The table, for code that treats all methods alike. */
export const ALL_METHODS = new Map(Object.entries<object>(METHODS)) as ReadonlyMap<string, AnyMethod>;
