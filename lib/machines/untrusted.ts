// Checks what another machine sends. It may be in an attacker's hands, so it must not be able to control a terminal
// here, break the list of the other machines' sessions, or pass off a request as one of another machine.
// deno-lint-ignore-file no-control-regex
import * as v from "valibot";
import { isSessionId } from "../core/ids.ts";
import { PERMISSION_MODES } from "../core/session/permission_mode.ts";
import { MODES, type Request, type Session, type State, STATE_BADGES } from "../core/session/session.ts";
import type { Frame } from "../core/terminal/frame.ts";
import { escapeControls } from "../core/text/escape.ts";
import { en } from "../i18n/en/mod.ts";
import { Failure, failure, type WireError } from "../i18n/failure.ts";
import type { QueuedRun, Schedule } from "../protocol/runs.ts";

/** The fields whose text an agent chooses. Frontends escape these anyway, and a patch has to stay exact. */
const AGENT_TEXT = new Set(["text", "patch", "diff", "command", "output", "prompt"]);
const MAX_DEPTH = 32;
/**
 * The sequences that a host paints rows with, and those that it sets input modes with. A link to a file is dropped,
 * because a click would open that path on this machine.
 */
const ROW_CONTROLS =
  /(\x1b\[[\d;]*[mGK]|\x1b\]8;(?:id=\d+;(?:https?:\/\/|mailto:)[!-~]+|;)\x1b\\)|\x1b\]8;[!-~]*\x1b\\|\p{Cc}/gu;
const INPUT_MODES = /\x1b(\[\?(1|9|100[02346]|2004)h|=|\[>4;\d+m|\[=\d+;1u|\[\d+ q)/g;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const [text, texts, maybeText] = [v.string(), v.array(v.string()), v.nullable(v.string())];
const time = v.pipe(text, v.isoTimestamp());
const sessionId = v.pipe(text, v.check(isSessionId));
const action = { kind: v.picklist(["command", "edit", "read", "fetch", "tool"]), tool: text, command: maybeText };
const size = v.object({ cols: count, rows: count });
const spec = v.looseObject({ agent: v.optional(text), line: v.optional(text), prompt: v.optional(text) });

export const SHAPES = {
  session: v.looseObject({
    ...{ id: sessionId, name: maybeText, agent: text, mode: v.picklist(MODES), model: maybeText },
    ...{ dir: text, project: text, branch: maybeText, error: maybeText, title: v.optional(text) },
    ...{ pending: count, queued: count, jobs: count, startedAt: time, endedAt: v.nullable(time) },
    ...{ agentGrants: texts, leftOut: texts, unasked: v.array(v.looseObject({ ...action, paths: texts })) },
    state: v.picklist(Object.keys(STATE_BADGES) as State[]),
    permissionMode: v.picklist(PERMISSION_MODES),
    parent: v.nullable(sessionId),
    worktree: v.nullable(v.looseObject({ repo: text, path: text, branch: text, base: text })),
    question: v.nullable(v.looseObject({ text, options: v.array(v.looseObject({ label: text, description: text })) })),
    usage: v.looseObject({ input: v.number(), output: v.number(), cost: v.nullable(v.number()) }),
    check: v.nullish(v.looseObject({ command: text, status: text })),
  }) as unknown as v.GenericSchema<Session>,
  request: v.looseObject({
    ...{ ...action, id: text, sessionId, askedAt: time, paths: texts, diff: maybeText, cwd: maybeText, reason: text },
    verdict: v.picklist(["allow", "ask", "danger"]),
    risk: v.picklist(["normal", "unknown", "danger"]),
    why: v.looseObject({ key: text, args: v.array(v.unknown()) }),
  }) as unknown as v.GenericSchema<Request>,
  run: v.looseObject({
    ...{ id: v.pipe(text, v.regex(/^run_[\da-f]{12}$/)), spec, sessionIds: v.array(sessionId), after: maybeText },
    ...{ status: v.picklist(Object.keys(en.run.states)), startedAt: v.nullable(time) },
  }) as unknown as v.GenericSchema<QueuedRun>,
  schedule: v.looseObject({
    ...{ id: v.pipe(text, v.regex(/^sch_[\da-f]{12}$/)), spec, cron: text, timezone: text },
    ...{ nextAt: v.nullable(time), lastRun: maybeText },
  }) as unknown as v.GenericSchema<Schedule>,
  job: v.looseObject({ id: text, sessionId, command: text }),
};

/** A recording is an agent's output, and stays exact. */
export const CAST = v.nullable(v.object({
  records: v.array(v.union([v.tuple([v.number(), text, text]), v.looseObject({ width: count, height: count })])),
  next: count,
}));

const FRAME = v.object({
  lines: v.array(v.tuple([count, text])),
  cursor: v.nullable(v.object({ x: count, y: count })),
  ...{ size, top: count, scroll: count, modes: text, bell: v.boolean() },
  ...{ history: v.optional(v.literal(true)), asksColours: v.optional(v.literal(true)) },
  clipboard: v.optional(v.pipe(text, v.regex(/^[A-Za-z\d+/]+={0,2}$/))),
});
const ERROR = v.object({
  code: v.number(),
  message: text,
  data: v.object({
    kind: v.pipe(text, v.regex(/^[a-z_]+$/)),
    exitCode: v.pipe(count, v.minValue(1), v.maxValue(255)),
    key: text,
    args: v.array(v.unknown()),
    translations: v.optional(v.record(text, text)),
  }),
});

/** The machine that sent something. `claim` says whether a session is that machine's, or can be from now on. */
export interface Sender {
  name: string;
  claim(sessionId: string): boolean;
}

function isOwnSession(id: unknown, sender: Sender): boolean {
  return typeof id === "string" && isSessionId(id) && sender.claim(id);
}

function isOwnRequest(id: unknown, sender: Sender): boolean {
  const [, session] = /^(cm_[\da-f]{12}):per_[\da-f]{8}$/.exec(String(id)) ?? [];
  return typeof id === "string" && session !== undefined && sender.claim(session);
}

/** Whether the ids in an object, which frontends pass to later calls, all lead back to the sender. */
function hasOwnIds(object: Record<string, unknown>, sender: Sender): boolean {
  const { id, sessionId, requestId, request } = object;
  if (sessionId !== undefined && sessionId !== null && !isOwnSession(sessionId, sender)) return false;
  if (requestId !== undefined && !isOwnRequest(requestId, sender)) return false;
  if (request && !isOwnRequest((request as Request).id, sender)) return false;
  if (id === undefined) return true;
  if ("verdict" in object) return isOwnRequest(id, sender);
  return !("permissionMode" in object || isSessionId(String(id))) || isOwnSession(id, sender);
}

function isKnownNotice(notice: { kind?: unknown; args?: unknown } | null): boolean {
  return Object.hasOwn(en.notices, String(notice?.kind)) && Array.isArray(notice!.args);
}

/** Returns a copy in which no text can control a terminal. Throws if it has an id that is not the sender's. */
export function checked<T>(value: T, sender: Sender, key = "", depth = 0): T {
  if (typeof value === "string") return (AGENT_TEXT.has(key) ? value : escapeControls(value)) as T;
  // A person's JSON Schema can have any keys, and is only ever shown as JSON.
  if (typeof value !== "object" || value === null || key === "outputSchema") return value;
  if (depth > MAX_DEPTH || !hasOwnIds(value as Record<string, unknown>, sender)) {
    throw failure("failed", "badAnswer", sender.name);
  }
  if (Array.isArray(value)) {
    const items = key === "notices" ? value.filter(isKnownNotice) : value;
    return items.map((item) => checked(item, sender, "", depth + 1)) as T;
  }
  const copy = Object.fromEntries(
    Object.entries(value).map(([key, item]) => [escapeControls(key), checked(item, sender, key, depth + 1)]),
  );
  // Only this machine says where something is.
  delete copy.unreachable;
  if ("machine" in copy || /^(cm|run|sch)_[\da-f]{12}$/.test(String(copy.id))) copy.machine = sender.name;
  return copy as T;
}

/** Like `checked`, and also throws unless the value has the given shape. */
export function checkedAs<T>(shape: v.GenericSchema<T>, value: unknown, sender: Sender): T {
  if (!v.is(shape, value)) throw failure("failed", "badAnswer", sender.name);
  return checked(value, sender);
}

/** Returns those items of a list that pass the checks, so that one bad item does not hide the others. */
export function checkedList<T>(shape: v.GenericSchema<T>, list: unknown, sender: Sender): T[] {
  return (Array.isArray(list) ? list : []).flatMap((item) => {
    try {
      return [checkedAs(shape, item, sender)];
    } catch (error) {
      if (error instanceof Failure) return [];
      throw error;
    }
  });
}

export function checkedSessionIds(list: unknown, sender: Sender): string[] {
  return Array.isArray(list) ? list.filter((id) => isOwnSession(id, sender)) : [];
}

/** Returns null for something that is no frame. */
export function checkedFrame(given: unknown): Frame | null {
  const { success, output } = v.safeParse(FRAME, given);
  if (!success) return null;
  const lines = output.lines.map(([row, text]): [number, string] => [row, text.replace(ROW_CONTROLS, "$1")]);
  return { ...output, lines, modes: output.modes.match(INPUT_MODES)?.join("") ?? "" };
}

export function checkedError(name: string, given: unknown): Failure {
  if (!v.is(ERROR, given)) return failure("failed", "badAnswer", name);
  const error = new Failure(checked(v.parse(ERROR, given), { name, claim: () => false }) as WireError);
  try {
    if (typeof error.translate(en) === "string") return error;
  } catch {
    // The arguments do not fit the message of this version.
  }
  return new Failure({ ...error.wire, data: { ...error.wire.data, key: "", args: [] } });
}
