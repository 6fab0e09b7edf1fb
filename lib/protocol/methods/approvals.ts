// The methods that answer requests, and that read the audit log.
import * as v from "valibot";
import type { Request } from "../../core/session/session.ts";
import type { AuditLine, DecideResult } from "../approvals.ts";
import { method, typed } from "../method.ts";
import { actor, callId, offset, session, text } from "../params.ts";
import type { Batch } from "../results.ts";

const decision = v.picklist(["allow", "deny"]);

export const approvalMethods = {
  perms: method({
    summary: "List the requests that wait for a decision",
    params: v.object({ session: v.optional(session) }),
    result: typed<Request[]>(),
    access: "anyone",
    reads: true,
    commands: ["perms"],
  }),
  /** A caller that may repeat its answer calls this first, so that the answer names the request by its id. */
  onlyRequest: method({
    summary: "Find a session's only waiting request, in order to give it this decision",
    params: v.object({ session, decision }),
    result: typed<Request>(),
    nameInRefusal: () => "allow",
    access: ({ decision }) => decision === "deny" ? "anyone" : "person",
    reads: true,
  }),
  decide: method({
    summary: "Approve or refuse a request",
    params: v.object({
      request: v.pipe(text, v.description("A request's id, its per_ part, or a session that has exactly one request")),
      callId,
      actor,
      decision,
      reason: v.optional(v.string()),
      always: v.optional(v.boolean()),
    }),
    result: typed<DecideResult>(),
    access: ({ decision }) => decision === "deny" ? "anyone" : "person",
    reads: false,
    commands: ["allow", "deny"],
  }),
  audit: method({
    summary: "Read the next batch of the audit log",
    params: v.object({ sessionId: v.optional(text), offset }),
    result: typed<Batch<AuditLine> | null>(),
    access: "anyone",
    reads: true,
    commands: ["audit"],
  }),
};
