// Finds the machine that has a session, a request, a run or a schedule. Null stands for this machine.
import { findByIdOrPrefix, isBareRequestId, isSessionId } from "../../core/ids.ts";
import { hasEnded } from "../../core/session/session.ts";
import { Failure, failure } from "../../i18n/failure.ts";
import type { Fleet } from "../fleet.ts";
import type { Listed, ListName, Remote } from "../remote.ts";

const CANDIDATES_SHOWN = 5;

export interface Located {
  remote: Remote;
  id: string;
}

function hasPrefix(id: string, selector: string): boolean {
  return selector !== "" && (id.startsWith(selector) || id.startsWith(`cm_${selector}`));
}

function onlyOne(selector: string, found: Located[], hereId?: string): Located | null {
  const ids = [...new Set([...found.map(({ id }) => id), ...hereId ? [hereId] : []])].sort();
  if (ids.length < 2) return hereId ? null : found[0] ?? null;
  throw failure("usage", "ambiguousSession", selector, ids.length, ids.slice(0, CANDIDATES_SHOWN).join(", "));
}

function matching(
  remotes: Remote[],
  itemsOf: (remote: Remote) => Listed[],
  fits: (item: Listed) => boolean,
): Located[] {
  return remotes.flatMap((remote) => itemsOf(remote).filter(fits).map(({ id }) => ({ remote, id })));
}

/** Has each machine's list brought up to date, as far as the machine answers. */
async function askAll(fleet: Fleet, list: ListName, signal: AbortSignal): Promise<void> {
  await Promise.all(fleet.remotes.map((remote) => remote.list(list, {}, signal)));
}

/** A name means a session here before one elsewhere, so another machine cannot draw a person's words to itself. */
export async function locateSession(fleet: Fleet, selector: string, signal: AbortSignal): Promise<Located | null> {
  if (isSessionId(selector)) {
    if (fleet.isHere(selector)) return null;
    const owner = fleet.ownerOf(selector);
    if (owner) return { remote: owner, id: selector };
  }
  const here = await fleet.context.findHere(selector).catch((error) => {
    if (Failure.from(error).is("noSuchSession")) return null;
    throw error;
  });
  const { remotes } = fleet;
  const live = (remote: Remote): Listed[] => remote.sessions;
  const ended = (remote: Remote): Listed[] => remote.lastListed("history");
  const hasName = ({ name }: Listed): boolean => name === selector;
  const fitsId = ({ id }: Listed): boolean => hasPrefix(id, selector);
  if (here && (here.id === selector || hasName(here) && !hasEnded(here))) return null;
  const named = matching(remotes, live, hasName);
  if (named.length && (!here || hasName(here))) return onlyOne(selector, named);
  if (here) return hasName(here) ? null : onlyOne(selector, matching(remotes, live, fitsId), here.id);
  const running = matching(remotes, live, fitsId);
  if (running.length) return onlyOne(selector, running);

  await Promise.all([
    askAll(fleet, "history", signal),
    ...remotes.map(async (remote) => {
      if (await remote.link.answers()) await remote.refresh(signal);
    }),
  ]);
  const all = (remote: Remote): Listed[] => [...ended(remote), ...live(remote)];
  const latest = remotes.flatMap((remote) => matching([remote], all, hasName).slice(-1));
  return onlyOne(selector, latest.length ? latest : matching(remotes, all, fitsId));
}

/** The `id` of the result is what to call the request there. */
export async function locateRequest(fleet: Fleet, given: string, signal: AbortSignal): Promise<Located | null> {
  if (isBareRequestId(given)) {
    const found = matching(fleet.remotes, ({ requests }) => requests, ({ id }) => id.endsWith(`:${given}`));
    return onlyOne(given, found);
  }
  const [, selector = given, own = ""] = /^(.+)(:per_\w+)$/.exec(given) ?? [];
  const found = await locateSession(fleet, selector, signal);
  return found && { ...found, id: found.id + own };
}

/** Finds a run or a schedule that this machine does not have. */
export async function locateListed(
  fleet: Fleet,
  { list, selector }: { list: "queueList" | "scheduleList"; selector: string },
  signal: AbortSignal,
): Promise<Located | null> {
  await askAll(fleet, list, signal);
  const items = (remote: Remote): Listed[] => remote.lastListed(list);
  const id = findByIdOrPrefix([...new Set(fleet.remotes.flatMap(items).map(({ id }) => id))], selector);
  return matching(fleet.remotes, items, (item) => item.id === id || Boolean(item.sessionIds?.includes(selector)))[0] ??
    null;
}
