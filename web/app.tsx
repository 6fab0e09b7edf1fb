// Chooses the view for the address, and puts the navigation and the connection's state around it.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { credential } from "./connection/credential.ts";
import { overview, status } from "./connection/daemon.ts";
import { Pairing } from "./connection/pairing.tsx";
import { Inbox, OneRequest, waitingCount } from "./inbox/inbox.tsx";
import { Audit } from "./more/audit.tsx";
import { Grants } from "./more/grants.tsx";
import { Queue, Schedules } from "./more/runs.tsx";
import { Settings } from "./more/settings.tsx";
import { Toasts } from "./parts/action.tsx";
import { sessionTitle } from "./parts/format.ts";
import { Icon, type IconName } from "./parts/icon.tsx";
import { Empty, Problem } from "./parts/load.tsx";
import { Page, pageTitle } from "./parts/page.tsx";
import { address, Link } from "./parts/router.tsx";
import { useValue } from "./parts/value.ts";
import { isSessionTab, SessionPage } from "./session/session.tsx";
import { History, Sessions } from "./sessions/list.tsx";
import { NewSession } from "./sessions/start.tsx";
import { UsagePage } from "./sessions/usage.tsx";
import { Shortcuts } from "./shortcuts.tsx";
import { language, w } from "./words/mod.ts";

const VIEWS = new Map<string, () => JSX.Element>(Object.entries({
  "": Inbox,
  sessions: Sessions,
  history: History,
  usage: UsagePage,
  new: NewSession,
  queue: Queue,
  schedules: Schedules,
  settings: Settings,
  grants: Grants,
  audit: Audit,
}));

/** Each section's first view is where its link leads. */
const SECTIONS: { name: IconName & keyof typeof w.sections; key: string; views: string[] }[] = [
  { name: "inbox", key: "i", views: ["", "requests"] },
  { name: "sessions", key: "s", views: ["sessions", "history", "usage", "new"] },
  { name: "queue", key: "q", views: ["queue", "schedules"] },
  { name: "more", key: "m", views: ["settings", "grants", "audit"] },
];

function View({ pathname }: { pathname: string }): JSX.Element {
  const [first = "", id, tab = "", ...rest] = pathname.slice(1).split("/");
  const Named = id ? undefined : VIEWS.get(first);
  if (Named) return <Named />;
  if (id && first === "requests" && !tab) return <OneRequest id={decodeURIComponent(id)} />;
  if (id && first === "sessions" && isSessionTab(tab) && !rest.length) {
    return <SessionPage key={id} selector={decodeURIComponent(id)} tab={tab} />;
  }
  return (
    <Page title={w.notFound} up="/">
      <Empty title={w.noSuchView} />
    </Page>
  );
}

function Guarded({ pathname, children }: { pathname: string; children: ComponentChildren }): ComponentChildren {
  const [error, reset] = useErrorBoundary(console.error);
  useEffect(() => error && reset(), [pathname]);
  if (!error) return children;
  return (
    <Page title="CodeMonkey" up="/">
      <Problem error={error} retry={() => location.reload()} />
    </Page>
  );
}

function Navigation({ pathname }: { pathname: string }): JSX.Element {
  const { data } = useValue(overview);
  const [, view = "", openId] = pathname.split("/");
  const [waiting, title] = [data ? waitingCount(data) : 0, useValue(pageTitle)];
  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ""}${title} · CodeMonkey`;
    navigator.setAppBadge?.(waiting).catch(() => "the app is not installed");
  }, [waiting, title]);
  return (
    <nav class={view === "sessions" && openId ? "sections in-session" : "sections"} aria-label="CodeMonkey">
      <div class="brand">
        <img src="/icon.svg" alt="" width="28" height="28" />CodeMonkey
      </div>
      {SECTIONS.map(({ name, key, views }) => (
        <Link key={name} to={`/${views[0]}`} class="section" current={views.includes(view)} shortcut={key}>
          <Icon name={name} />
          {w.sections[name]}
          {name === "inbox" && waiting > 0 && <span class="badge">{waiting}</span>}
        </Link>
      ))}
      <div class="running">
        {data?.sessions.map((session) => (
          <Link key={session.id} to={`/sessions/${session.id}`} current={session.id === openId}>
            <span class={`dot ${session.state}`} role="img" aria-label={w.states[session.state]} />
            <span class={session.unread ? "clip unread" : "clip"}>{sessionTitle(session)}</span>
          </Link>
        ))}
        <Link to="/new" shortcut="n">
          <Icon name="plus" />
          {w.start.title}
        </Link>
      </div>
    </nav>
  );
}

function ConnectionBanner(): JSX.Element {
  const now = useValue(status);
  return <div class="banner" role="status">{now === "online" || now === "connecting" ? "" : w.connection[now]}</div>;
}

export function App(): JSX.Element {
  const [{ pathname, hash }, paired, shownIn] = [useValue(address), useValue(credential), useValue(language)];
  if (!paired || pathname === "/pair") return <Pairing code={pathname === "/pair" ? hash.slice(1) : ""} />;
  return (
    <div class="app" key={shownIn}>
      <ConnectionBanner />
      <Navigation pathname={pathname} />
      <Guarded pathname={pathname}>
        <View pathname={pathname} />
      </Guarded>
      <Toasts />
      <Shortcuts />
    </div>
  );
}
