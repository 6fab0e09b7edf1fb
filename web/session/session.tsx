// One session's page: its heading, and the tab that the address names.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Session } from "../../lib/core/session/session.ts";
import { agentText } from "../../lib/show/machine.ts";
import { call, overview, useCanAct } from "../connection/daemon.ts";
import { folderName, sessionTitle } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { Loaded, useLoad } from "../parts/load.tsx";
import { Page, StateChip } from "../parts/page.tsx";
import { useValue } from "../parts/value.ts";
import { t, w } from "../words/mod.ts";
import { Chat } from "./chat.tsx";
import { Details } from "./details.tsx";
import { Jobs } from "./jobs.tsx";
import type { TabProps } from "./tab.ts";

type TabView = (props: TabProps) => JSX.Element;

/** Returns a view whose code is loaded when it is first shown. */
function lazy(load: () => Promise<TabView>): TabView {
  return (props) => <Loaded of={useLoad(load)}>{(View) => <View {...props} />}</Loaded>;
}

const TABS = {
  "": Chat,
  review: lazy(async () => (await import("../review/review.tsx")).Review),
  terminal: lazy(async () => (await import("./terminal.tsx")).LiveTerminal),
  jobs: Jobs,
  replay: lazy(async () => (await import("./replay.tsx")).Replay),
} satisfies Record<string, TabView>;

type Tab = keyof typeof TABS;

export function isSessionTab(name: string): name is Tab {
  return Object.hasOwn(TABS, name);
}

function useMarkRead(session: Session | undefined, refresh: () => void): void {
  const isWanted = useCanAct() && session?.unread;
  useEffect(() => {
    if (!isWanted) return;
    const mark = (): void =>
      void (document.hidden || call("markRead", { session: session.id }).then(refresh, console.warn));
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [isWanted, session?.turns]);
}

export function SessionPage({ selector, tab }: { selector: string; tab: Tab }): JSX.Element {
  const running = useValue(overview).data?.sessions;
  const [id, setId] = useState(selector);
  const live = running?.find((session) => session.id === id);
  const read = useLoad((signal) => call("status", { session: selector }, signal), [selector], live === undefined);
  const session = live ?? read.data;
  const [showsDetails, setShowsDetails] = useState(false);
  useEffect(() => read.data && setId(read.data.id), [read.data?.id]);
  useMarkRead(session, read.reload);
  if (!session) {
    return (
      <Page title={w.session.title} up="/sessions">
        <Loaded of={read}>{() => null}</Loaded>
      </Page>
    );
  }

  const View: TabView = TABS[tab];
  const tabs = (Object.keys(TABS) as Tab[])
    .filter((name) => session.mode !== "native" || (name !== "terminal" && name !== "replay"));
  const phase = session.state === "busy" && session.phase && t.phases[session.phase];
  return (
    <Page
      fills
      up="/sessions"
      title={sessionTitle(session)}
      subtitle={
        <span class="row">
          <StateChip session={session} />
          <span class="clip">
            {[phase, agentText(session), folderName(session.project)].filter(Boolean).join(" · ")}
          </span>
        </span>
      }
      actions={
        <button type="button" class="plain" aria-label={w.session.details} onClick={() => setShowsDetails(true)}>
          <Icon name="info" />
        </button>
      }
      tabs={tabs.map((name, index) => [
        `/sessions/${selector}${name && "/"}${name}`,
        w.session.tabs[name || "chat"],
        `${index + 1}`,
      ])}
    >
      <View session={session} refresh={read.reload} />
      {showsDetails && <Details session={session} onClose={() => setShowsDetails(false)} />}
    </Page>
  );
}
