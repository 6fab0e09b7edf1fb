// Decides where each of the daemon's calls is answered. That follows from the ids in its parameters, so a new method
// needs nothing here. It also decides who may reach another machine, where every call counts as a person's.
import { isSessionId } from "../../core/ids.ts";
import type { Session } from "../../core/session/session.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import { isPerson, requirePerson } from "../../protocol/access.ts";
import type { Call } from "../../protocol/method.ts";
import { ALL_METHODS, type MethodName } from "../../protocol/mod.ts";
import type { RunSpec } from "../../protocol/params.ts";
import type { Fleet } from "../fleet.ts";
import { type ListName, LISTS, type Remote } from "../remote.ts";
import { type AnyParams, forward } from "./forward.ts";
import { locateListed, locateRequest, locateSession } from "./locate.ts";

type RoutedCall = Call<unknown, unknown>;
type Answer = (remote: Remote, params: never, call: never, fleet: Fleet) => Promise<unknown>;
type Here = (params: AnyParams) => unknown;

/** Returns the session as last seen if its machine does not answer. */
async function status(remote: Remote, params: AnyParams, call: RoutedCall): Promise<unknown> {
  const known = [...remote.sessions, ...remote.lastListed("history")].find(({ id }) => id === params.session);
  const isLost = known && !remote.link.isUp && remote.status.state !== "connecting";
  if (isLost) return { ...known, unreachable: true };
  return await (await import("../code/land.ts")).status(remote, params as never, call);
}

/** A path that another machine has chosen must never be used as one of this machine. */
async function refuseFolder(remote: Remote, { session }: AnyParams, call: RoutedCall): Promise<never> {
  const { id, dir } = await forward(remote, "status", { session }, call);
  throw failure("usage", "folderElsewhere", id, remote.name, dir);
}

/** The calls that need more than being passed on. */
const ANSWERS: Partial<Record<MethodName, Answer>> = {
  status,
  path: refuseFolder,
  useTree: refuseFolder,
  view: async (remote, params, call) => (await import("./streams.ts")).view(remote, params, call),
  hold: async (remote, params, call) => (await import("./streams.ts")).hold(remote, params, call),
  start: async (...args) => (await import("../code/place.ts")).start(...args),
  lineup: async (...args) => (await import("../code/place.ts")).fallbackOrder(...args),
  queueAdd: async (...args) => (await import("../code/place.ts")).addRun("queueAdd", ...args),
  scheduleAdd: async (...args) => (await import("../code/place.ts")).addRun("scheduleAdd", ...args),
  merge: async (...args) => (await import("../code/land.ts")).merge(...args),
  pr: async (remote, params, call) => (await import("../code/land.ts")).pr(remote, params, call),
  sync: async (remote, params, call) => (await import("../code/land.ts")).sync(remote, params, call),
};

/** Returns the machine that a call is about, and its parameters with the full id in place of a name or a prefix. */
async function destinationOf(
  fleet: Fleet,
  params: AnyParams,
  signal: AbortSignal,
): Promise<[Remote, AnyParams] | null> {
  const spec = (params.spec ?? params) as Partial<RunSpec>;
  if (spec.machine !== undefined) return [fleet.named(spec.machine), params];
  const source = spec.from ?? spec.review?.session;
  if (source !== undefined) {
    const found = await locateSession(fleet, source, signal);
    return found && [found.remote, params];
  }
  for (const key of ["session", "sessionId", "request"]) {
    const selector = params[key];
    if (typeof selector !== "string") continue;
    const found = await (key === "request" ? locateRequest : locateSession)(fleet, selector, signal);
    return found && [found.remote, { ...params, [key]: found.id }];
  }
  return null;
}

function answerThere(
  fleet: Fleet,
  method: MethodName,
  [remote, params]: [Remote, AnyParams],
  call: RoutedCall,
): unknown {
  const { reads, commands } = ALL_METHODS.get(method)!;
  // Looking at a session must work for an agent too, and while its machine is unreachable.
  if (method === "markRead" && !(isPerson(call.caller) && remote.link.isUp)) return null;
  // The other machine cannot tell an agent from the person, so agents may only look. `lineup` sends the code.
  if (!reads || method === "lineup") requirePerson(call.caller, `${commands?.[0] ?? "exec"} --on ${remote.name}`);
  if (isPerson(call.caller) && params.env) fleet.useAgentOf(params.env as Record<string, string>, [remote]);
  const answer = ANSWERS[method];
  return answer ? answer(remote, params as never, call as never, fleet) : forward(remote, method, params, call);
}

function byTime<T>(items: T[], timeOf: (item: T) => string): T[] {
  return items.sort((a, b) => timeOf(a) < timeOf(b) ? -1 : timeOf(a) > timeOf(b) ? 1 : 0);
}

/** Answers a call that lists something of every machine. The running sessions and requests are always at hand. */
async function listEverywhere(
  fleet: Fleet,
  { method, params, here }: { method: string; params: AnyParams; here: Here },
  signal: AbortSignal,
): Promise<unknown[]> {
  const { env: _, ...sent } = params;
  const lists = await Promise.all([
    here(params) as Promise<unknown[]>,
    ...fleet.remotes.map((remote) =>
      method === "list"
        ? remote.sessions
        : method === "perms"
        ? remote.requests
        : remote.list(method as ListName, sent, signal)
    ),
  ]);
  const items = lists.flat() as Partial<Session & { askedAt: string; addedAt: string }>[];
  if (items.length === lists[0].length) return items;
  return byTime(items, ({ askedAt, addedAt, startedAt }) => askedAt ?? addedAt ?? startedAt ?? "");
}

export async function route(
  fleet: Fleet,
  { method, params, here }: { method: MethodName; params: AnyParams; here: Here },
  call: RoutedCall,
): Promise<unknown> {
  const { signal } = call;
  // A run is held before its session exists.
  if (method === "hold" && params.machine === undefined && isSessionId(String(params.session))) return here(params);
  const destination = await destinationOf(fleet, params, signal);
  if (destination) return await answerThere(fleet, method, destination, call);

  const isList = method === "list" || method === "perms" || Object.hasOwn(LISTS, method);
  if (isList && params.session === undefined) return await listEverywhere(fleet, { method, params, here }, signal);
  if (method === "compare") {
    const each = (params.sessions as string[]).map(async (selector) => {
      const found = await locateSession(fleet, selector, signal);
      const one = { ...params, sessions: [found?.id ?? selector] };
      return found ? answerThere(fleet, method, [found.remote, one], call) : here(one);
    });
    return (await Promise.all(each)).flat();
  }
  const key = ["run", "schedule"].find((key) => typeof params[key] === "string");
  if (!key) return await here(params);
  try {
    return await here(params);
  } catch (error) {
    if (Failure.from(error).wire.data.kind !== "not_found") throw error;
    const list = key === "run" ? "queueList" : "scheduleList";
    const found = await locateListed(fleet, { list, selector: params[key] as string }, signal);
    if (!found) throw error;
    return await answerThere(fleet, method, [found.remote, { ...params, [key]: found.id }], call);
  }
}
