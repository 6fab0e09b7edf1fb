import { hasEnded, type Session } from "../../core/session/session.ts";
import { ifPresent } from "../../os/files.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import { digestOf, logSizeSince } from "../../store/derived/digest.ts";
import type { Sessions } from "../hosts/sessions.ts";

/** Whether `path` is `wanted` or lies in it. A relative one may start at any folder. */
function matchesPath(path: string, wanted: string): boolean {
  const name = wanted.replace(/^(\.\/)+|\/+$/g, "");
  return wanted.startsWith("/") ? `${path}/`.startsWith(`${name}/`) : `/${path}/`.includes(`/${name}/`);
}

export async function history(
  sessions: Sessions,
  { grep, file, sinceMs, dir }: Params<DaemonApi, "history">,
): Promise<Session[]> {
  const since = sinceMs === undefined ? 0 : Date.now() - sinceMs;
  const [text, folder] = [grep?.toLowerCase(), dir && (ifPresent(() => Deno.realPathSync(dir)) ?? dir)];
  const mayMatch = (id: string): boolean => {
    const paths = sessions.home.session(id);
    const size = logSizeSince(paths, since);
    if (size === null || (!text && !file && !folder)) return size !== null;
    const digest = digestOf(paths, size);
    return (!text || digest.text.includes(text)) && (!folder || matchesPath(digest.project, folder)) &&
      (!file || digest.files.some((path) => matchesPath(path, file)));
  };
  const views = await sessions.all(text || file || folder || since ? mayMatch : undefined);
  return views.map(({ session }) => session)
    .filter((session) => hasEnded(session) && Date.parse(session.endedAt ?? session.startedAt) >= since);
}
