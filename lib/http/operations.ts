// The daemon's calls over HTTP. Their names and parameters are those of the socket.
import { callerless } from "../client/callerless.ts";
import type { Client } from "../client/client.ts";
import { newRunId, newScheduleId, newSessionId, randomHex } from "../core/ids.ts";
import { failure } from "../i18n/failure.ts";
import { type DaemonApi, PARAMS } from "../rpc/daemon_api.ts";

type Method = keyof DaemonApi;

const NEW_IDS: Partial<Record<Method, () => string>> = {
  start: newSessionId,
  queueAdd: newRunId,
  scheduleAdd: newScheduleId,
};

/** Each operation, with the names of its parameters. */
export const OPERATIONS: Record<string, string[]> = Object.fromEntries(
  Object.entries(PARAMS).map(([method, { entries }]) => [method, Object.keys(entries)]),
);

/** Makes a call. What the command line takes from its own process, a body may leave out. */
export async function operate(client: Client, name: string, body: unknown, signal: AbortSignal): Promise<unknown> {
  if (!Object.hasOwn(OPERATIONS, name)) throw failure("not_found", "noSuchOperation", name);
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw failure("usage", "badCall", "the body must be a JSON object");
  }
  const method = name as Method;
  const takes = OPERATIONS[method]!;
  // A misspelt option would be passed over, and it could be the one that narrows what an agent may do.
  const stray = Object.keys(body).find((key) => !takes.includes(key));
  if (stray !== undefined) throw failure("usage", "badCall", `${method} takes ${takes.join(", ")}, and no "${stray}"`);

  const given = body as { env?: Record<string, string>; actor?: { by?: string } };
  const login = takes.includes("env") ? await callerless(client.home) : null;
  const params = {
    id: NEW_IDS[method]?.(),
    callId: randomHex(16),
    cwd: "/",
    language: "en",
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    ...method === "events" && { after: 0 },
    offset: 0,
    known: null,
    ...login,
    ...body,
    ...login && { env: { ...login.env, ...given.env } },
    actor: { by: given.actor?.by ?? "http", frontend: "http" },
  };
  return await client.call(method, params as never, signal);
}
