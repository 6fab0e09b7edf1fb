import * as v from "valibot";
import type { AdapterInfo } from "../../adapters/contract.ts";
import type { ConfigReport, TrustReport } from "../config/report.ts";
import { EVENT_TYPES, type Resolution, type SessionEvent } from "../core/events.ts";
import { isSessionId } from "../core/ids.ts";
import { MODES, type Request, type Session } from "../core/session.ts";
import type { Language } from "../i18n/language.ts";
import type { AbortResult, Receipt } from "./host_api.ts";

const text = v.pipe(v.string(), v.excludes("\0"));
const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const path = v.pipe(text, v.startsWith("/"));
const actor = v.object({ by: text, frontend: text });
const env = v.record(text, text);
/** A session's id, its name, or a unique prefix of its id. */
const session = text;
const callId = text;

/** The parameters of every call to the daemon. Clients import only the types, and are spared the validator. */
export const PARAMS = {
  settings: v.object({ cwd: path }),
  config: v.object({ cwd: path }),
  trust: v.object({ cwd: path, revoke: v.optional(v.boolean()) }),
  adapters: v.object({ cwd: path, env }),
  start: v.object({
    // The caller picks the id, so that a start repeated after a daemon's death finds its session.
    id: v.pipe(v.string(), v.check(isSessionId)),
    agent: text,
    dir: path,
    mode: v.optional(v.picklist(MODES)),
    name: v.optional(text),
    model: v.optional(text),
    prompt: v.optional(v.string()),
    args: v.array(text),
    env,
    umask: count,
    actor,
  }),
  list: v.object({}),
  history: v.object({}),
  status: v.object({ session }),
  kill: v.object({ session }),
  say: v.object({ session, callId, actor, text: v.string() }),
  abort: v.object({ session, callId, actor }),
  keys: v.object({ session, callId, keys: v.array(v.string()) }),
  screen: v.object({ session }),
  wait: v.object({
    session,
    for: v.optional(v.picklist(["idle", "approval", "input", "exit"])),
    text: v.optional(v.string()),
  }),
  events: v.object({
    session,
    after: count,
    types: v.optional(v.array(v.picklist(EVENT_TYPES))),
    /** Starts this many matching events before the end, if that is later than `after`. */
    tail: v.optional(count),
    /** Waits for an event, rather than answering with none. */
    wait: v.optional(v.boolean()),
  }),
  perms: v.object({ session: v.optional(session) }),
  decide: v.object({
    request: text,
    callId,
    actor,
    decision: v.picklist(["allow", "deny"]),
    reason: v.optional(v.string()),
  }),
  shutdown: v.object({ endSessions: v.boolean() }),
};

export interface EventBatch {
  sessionId: string;
  events: SessionEvent[];
  /** Where the next call goes on. */
  after: number;
  /** The session's newest event. */
  head: number;
  /** Whether the session has ended, so that `head` is its last event. */
  ended: boolean;
}

export interface Started extends Session {
  /** Settings of the project file that did not apply, because it is not trusted. */
  untrusted?: { file: string; keys: string[] };
}

export interface Decided extends Resolution {
  /** True when another answer came first. The other fields are then that answer's. */
  alreadyHandled: boolean;
}

interface Results {
  settings: { language: Language | null };
  config: ConfigReport;
  trust: TrustReport;
  adapters: (AdapterInfo & { path: string | null })[];
  start: Started;
  list: Session[];
  history: Session[];
  status: Session;
  kill: Session;
  say: Receipt;
  abort: AbortResult;
  keys: { sessionId: string; screen: string };
  screen: { sessionId: string; screen: string };
  wait: Session;
  events: EventBatch;
  perms: Request[];
  decide: Decided;
  shutdown: { ended: number };
}

export type DaemonApi = { [M in keyof typeof PARAMS]: (params: v.InferOutput<(typeof PARAMS)[M]>) => Results[M] };
