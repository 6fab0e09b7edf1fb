// A session's conversation, with what waits for an answer and the field to write in.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { hasEnded, type Session } from "../../lib/core/session/session.ts";
import { overview, status, useCanAct } from "../connection/daemon.ts";
import { QuestionCard } from "../inbox/question.tsx";
import { RequestCard } from "../inbox/request.tsx";
import { useAction } from "../parts/action.tsx";
import { Empty, Loaded } from "../parts/load.tsx";
import { Link } from "../parts/router.tsx";
import { useValue } from "../parts/value.ts";
import { w } from "../words/mod.ts";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.ts";
import { EntryView } from "./entry.tsx";
import type { TabProps } from "./tab.ts";

const NEAR_END_PX = 80;

/** Reads earlier events when it is pressed, or is about to scroll into view. */
function Earlier({ conversation, firstSeq }: { conversation: Conversation; firstSeq?: number }): JSX.Element {
  const button = useRef<HTMLButtonElement>(null);
  const { busy, run } = useAction();
  const isOnline = useValue(status) === "online";
  const read = (): Promise<void> => run(() => conversation.readEarlier());
  useEffect(() => {
    const options = { root: button.current!.closest(".scroller"), rootMargin: "1000px" };
    const observer = new IntersectionObserver((seen) => seen.at(-1)!.isIntersecting && isOnline && read(), options);
    observer.observe(button.current!);
    return () => observer.disconnect();
  }, [firstSeq, isOnline]);
  return (
    <button type="button" class="plain earlier" ref={button} onClick={read}>{busy ? w.loading : w.chat.earlier}</button>
  );
}

function Waiting({ session }: { session: Session }): JSX.Element | null {
  const { id, question } = session;
  const requests = useValue(overview).data?.requests.filter(({ sessionId }) => sessionId === id) ?? [];
  if (!requests.length && !question) return null;
  return (
    <div class="scroller dock" tabIndex={0}>
      <div class="column">
        {requests.map((request) => <RequestCard key={request.id} request={request} />)}
        {question && <QuestionCard key={question.id} session={session} question={question} />}
      </div>
    </div>
  );
}

export function Chat({ session, refresh }: TabProps): JSX.Element {
  const conversation = useMemo(() => new Conversation(session.id), [session.id]);
  const [attempt, setAttempt] = useState(0);
  const [isAtEnd, setAtEnd] = useState(true);
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const left = new AbortController();
    conversation.follow(left.signal);
    return () => left.abort();
  }, [conversation, hasEnded(session), session.hostPid, attempt]);

  // The scroller's column is reversed, so it counts from the end, and stays there by itself as text arrives.
  const onScroll = (): void => setAtEnd(conversation.isAtEnd = scroller.current!.scrollTop > -NEAR_END_PX);
  const toEnd = (): void => scroller.current?.scrollTo(0, 0);
  const shown = useValue(conversation.shown);
  const entries = useMemo(
    () => shown.data?.map((entry) => <EntryView key={entry.seq} entry={entry} dir={session.dir} />),
    [shown],
  );
  return (
    <div class="pane">
      <div class="scroller conversation" ref={scroller} tabIndex={0} onScroll={onScroll}>
        <div class="column">
          {conversation.hasEarlier && shown.data && (
            <Earlier conversation={conversation} firstSeq={shown.data[0]?.seq} />
          )}
          <Loaded of={{ ...shown, reload: () => setAttempt(attempt + 1) }}>
            {({ length }) =>
              length ? entries : (
                <Empty title={w.chat.empty}>
                  {session.mode !== "native" && (
                    <Link to={`/sessions/${session.id}/terminal`} class="button">{w.session.tabs.terminal}</Link>
                  )}
                </Empty>
              )}
          </Loaded>
          {session.state === "busy" && <p class="meta loading">{w.working}</p>}
        </div>
      </div>
      <div class="to-end">
        {!isAtEnd && <button type="button" class="small" onClick={toEnd}>{w.chat.latest}</button>}
      </div>
      <Waiting session={session} />
      {useCanAct() && <Composer session={session} onSent={() => (toEnd(), refresh())} />}
    </div>
  );
}
