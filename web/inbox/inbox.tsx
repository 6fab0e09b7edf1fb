// The first screen: everything that needs a person, across sessions.
import type { JSX } from "preact";
import type { Overview } from "../../lib/protocol/results.ts";
import { overview } from "../connection/daemon.ts";
import { Empty, Loaded, useTicks } from "../parts/load.tsx";
import { Page } from "../parts/page.tsx";
import { Link } from "../parts/router.tsx";
import { useValue } from "../parts/value.ts";
import { SessionRows } from "../sessions/list.tsx";
import { w } from "../words/mod.ts";
import { QuestionCard } from "./question.tsx";
import { RequestCard } from "./request.tsx";

export function waitingCount({ sessions, requests }: Overview): number {
  return requests.length + sessions.filter(({ question }) => question).length;
}

function Waiting({ sessions, requests }: Overview): JSX.Element {
  const toSee = sessions.filter(({ unread, stalled, state, pending, question }) =>
    !pending && !question && (stalled || state === "error" || (unread && state === "idle"))
  );
  const working = sessions.filter(({ state }) => state === "busy" || state === "starting").length;
  // The oldest request comes first, so that a new one moves no other.
  const inOrder = requests.toSorted((a, b) => a.askedAt.localeCompare(b.askedAt));
  return (
    <div class="contents">
      {inOrder.map((request) => (
        <RequestCard
          key={request.id}
          request={request}
          session={sessions.find(({ id }) => id === request.sessionId)}
        />
      ))}
      {sessions.map((session) =>
        session.question && (
          <QuestionCard
            key={session.id + session.question.id}
            session={session}
            question={session.question}
            namesSession
          />
        )
      )}
      {!waitingCount({ sessions, requests }) && !toSee.length && (
        <Empty title={w.inbox.empty}>
          <p>{w.inbox.working(working)}</p>
          <Link to={sessions.length ? "/sessions" : "/new"} class="button">
            {sessions.length ? w.sections.sessions : w.start.title}
          </Link>
        </Empty>
      )}
      {toSee.length > 0 && <h2 class="label">{w.inbox.toSee}</h2>}
      {toSee.length > 0 && <SessionRows sessions={toSee} />}
    </div>
  );
}

export function Inbox(): JSX.Element {
  useTicks(30_000);
  return (
    <Page title={w.sections.inbox}>
      <Loaded of={useValue(overview)}>{(data) => <Waiting {...data} />}</Loaded>
    </Page>
  );
}

/** The view that a notification opens. */
export function OneRequest({ id }: { id: string }): JSX.Element {
  const [sessionId = ""] = id.split(":");
  function content({ requests, sessions }: Overview): JSX.Element {
    const request = requests.find((request) => request.id === id);
    if (request) {
      return (
        <RequestCard
          key={id}
          request={request}
          session={sessions.find(({ id }) => id === sessionId)}
        />
      );
    }
    return (
      <Empty title={w.request.gone}>
        <Link to={`/sessions/${encodeURIComponent(sessionId)}`} class="button">{w.request.openSession}</Link>
      </Empty>
    );
  }
  return (
    <Page title={w.request.title} up="/">
      <Loaded of={useValue(overview)}>{content}</Loaded>
    </Page>
  );
}
