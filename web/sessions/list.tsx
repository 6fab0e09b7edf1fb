// The lists of running and of ended sessions.
import { agentText } from "../../lib/show/machine.ts";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { delay } from "../../lib/core/async.ts";
import type { Session } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { call, overview, useCanAct } from "../connection/daemon.ts";
import { folderName, relativeTime, sessionTitle } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Loaded, useLoad, useTicks } from "../parts/load.tsx";
import { LineCounts, Page, StateChip } from "../parts/page.tsx";
import { Link, useQuery } from "../parts/router.tsx";
import { useValue } from "../parts/value.ts";
import { t, w } from "../words/mod.ts";

const ROWS_AT_ONCE = 100;
/** A search reads every session's log, so it waits for a pause in the typing. */
const TYPING_PAUSE_MS = 250;

function lastActive({ endedAt, activeAt, startedAt }: Session): string {
  return endedAt ?? activeAt ?? startedAt;
}

function SessionRow({ session }: { session: Session }): JSX.Element {
  const { id, name, title, project, unread, changes, stalled, error } = session;
  const facts = [
    title && name && escapeLine(name),
    agentText(session),
    folderName(project),
    relativeTime(lastActive(session)),
  ];
  const problem = stalled ? t.stalled(stalled) : error;
  return (
    <Link to={`/sessions/${id}`} class="entry" isItem>
      <span class="row">
        {unread && <span class="dot new" role="img" aria-label={w.list.unread} />}
        <span class={unread ? "grow clip unread" : "grow clip"}>{sessionTitle(session)}</span>
        <StateChip session={session} />
      </span>
      <span class="row meta">
        <span class="grow clip">{facts.filter(Boolean).join(" · ")}</span>
        {changes && changes.files > 0 && <LineCounts {...changes} />}
      </span>
      {problem && <span class="meta clip minus">{escapeLine(problem)}</span>}
    </Link>
  );
}

export function SessionRows({ sessions }: { sessions: Session[] }): JSX.Element {
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  return (
    <div class="list">
      {sessions.slice(0, limit).map((session) => <SessionRow key={session.id} session={session} />)}
      {sessions.length > limit && (
        <button type="button" class="plain" onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
          {w.showMore(sessions.length - limit)}
        </button>
      )}
    </div>
  );
}

export function SessionsPage({ children }: { children: ComponentChildren }): JSX.Element {
  const start = useCanAct() && (
    <Link to="/new" class="button primary">
      <Icon name="plus" />
      {w.list.new}
    </Link>
  );
  return (
    <Page
      title={w.sections.sessions}
      actions={start}
      tabs={[["/sessions", w.list.running, "1"], ["/history", w.list.history, "2"], ["/usage", w.usage.title, "3"]]}
    >
      {children}
    </Page>
  );
}

export function Sessions(): JSX.Element {
  useTicks(30_000);
  const { data, error } = useValue(overview);
  // They are ordered by their start, so that no row moves while an agent works.
  const sessions = data?.sessions.toSorted((a, b) => b.startedAt.localeCompare(a.startedAt));
  return (
    <SessionsPage>
      <Loaded of={{ data: sessions, error }} empty={w.list.noneRunning}>
        {(sessions) => <SessionRows sessions={sessions} />}
      </Loaded>
    </SessionsPage>
  );
}

export function History(): JSX.Element {
  const [query, setQuery] = useQuery("q", { replace: true });
  const running = useValue(overview).data?.sessions.length;
  const found = useLoad(
    async (signal) => {
      if (query) await delay(TYPING_PAUSE_MS);
      const sessions = await call("history", { grep: query.trim() || undefined }, signal);
      return sessions.toSorted((a, b) => lastActive(b).localeCompare(lastActive(a)));
    },
    [query],
    running,
  );
  return (
    <SessionsPage>
      <input
        type="search"
        data-key="/"
        value={query}
        aria-label={w.list.search}
        placeholder={w.list.search}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
      />
      <Loaded of={found} empty={query ? w.nothingFound : t.noHistory}>
        {(sessions) => <SessionRows sessions={sessions} />}
      </Loaded>
    </SessionsPage>
  );
}
