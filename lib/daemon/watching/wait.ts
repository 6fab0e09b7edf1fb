import { messageOf } from "../../core/async.ts";
import { MAX_PATTERN_LENGTH } from "../../core/limits.ts";
import { hasEnded, type Session } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { ifPresent } from "../../os/files.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { watchedHost, watchLiveness } from "../../rpc/liveness.ts";
import type { SessionPaths } from "../../store/home.ts";
import { eventsBackwards } from "../../store/read_events.ts";
import { catchUp, unlessHostGone } from "../hosts/forward.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { kill } from "../sessions/kill.ts";

type WaitParams = Params<DaemonApi, "wait">;

const CONDITIONS: Record<NonNullable<WaitParams["for"]>, (session: Session) => boolean> = {
  // The "error" state counts as idle, because nothing is running or queued after a failed turn either.
  idle: ({ state }) => state === "idle" || state === "error",
  approval: ({ pending }) => pending > 0,
  input: ({ question }) => question !== null,
  exit: hasEnded,
};

async function compileWaitPattern(pattern: string): Promise<(text: string) => boolean> {
  if (pattern.length > MAX_PATTERN_LENGTH) throw failure("usage", "patternTooLong", MAX_PATTERN_LENGTH);
  const { compilePattern } = await import("../../core/text/pattern.ts");
  try {
    return compilePattern(pattern);
  } catch (error) {
    throw failure("usage", "badPattern", messageOf(error));
  }
}

/** Whether the text is on an ended session's last screen, or in its last reply. */
async function matchesFinalOutput(paths: SessionPaths, shows: (text: string) => boolean): Promise<boolean> {
  if (shows(ifPresent(() => Deno.readTextFileSync(paths.screen)) ?? "")) return true;
  for await (const event of eventsBackwards(paths.events)) {
    if (event.type === "turn.started") break;
    if (event.type === "message.assistant.done" && !event.subagent && shows(event.text)) return true;
  }
  return false;
}

/** Waits for the text to appear, and then for the condition. Throws if the session ends before either happens. */
export async function wait(sessions: Sessions, params: WaitParams, signal: AbortSignal): Promise<Session> {
  const { view, link } = await sessions.find(params.session);
  const session = (): Session => (link?.view ?? view).session;
  const { id } = view.session;
  const { text: pattern } = params;
  using _watch = params.overdue && link ? watchLiveness(watchedHost(sessions.home, id, "ending")) : null;

  if (pattern !== undefined) {
    const shows = await compileWaitPattern(pattern);
    const seen = await unlessHostGone(link, (host) => host.call("waitText", { pattern }, signal));
    if (!seen && !await matchesFinalOutput(sessions.home.session(id), shows)) {
      throw failure("failed", "endedBeforeText", id);
    }
    await catchUp(link, signal);
  }
  const condition = params.for ?? (pattern === undefined ? "idle" : null);
  if (!condition) return session();
  const isMet = CONDITIONS[condition];
  // The view can change again before this function resumes, so keep the state that matched.
  let matched = session();
  await link?.until(
    () => link.gone || link.closeError !== null || (isMet(matched = session()) && !hasEnded(matched)),
    signal,
  );
  // The agent has already ended. `kill` closes the session if there is disk space by now, and otherwise reports why
  // not.
  if (link?.closeError) await kill({ view, link }, signal);
  if (!link || link.gone) matched = session();
  if (!isMet(matched)) throw failure("failed", "endedBefore", id, condition);
  return matched;
}
