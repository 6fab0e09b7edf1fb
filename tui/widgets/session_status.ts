import { hasEnded, type Session } from "../../lib/core/session/session.ts";
import { costText, exitText, shortPath } from "../../lib/show/session.ts";
import { workText } from "../../lib/show/session_list.ts";
import { agentText } from "../../lib/show/machine.ts";
import type { ConsoleState } from "../console_state.ts";
import type { Wording } from "../context.ts";
import { needsPerson } from "../session_tabs.ts";
import { span } from "../text/row.ts";
import type { Hint } from "./hints.ts";
import type { Status } from "./status_bar.ts";

export function stateText({ t }: Wording, session: Session): string {
  const { state, phase, exitCode, signal } = session;
  if (session.unreachable) return t.machines.states.unreachable;
  if (state === "exited" && (exitCode || signal)) return `${t.states[state]} (${exitText(session)})`;
  return state === "busy" && phase ? t.phases[phase] : t.states[state];
}

function hintsFor({ words: { keys, keyFor }, sessionTabs }: ConsoleState, session: Session): Hint[] {
  const ended = hasEnded(session);
  const others = sessionTabs.sessions.filter((other) => other !== session && needsPerson(other)).length;
  const unread = sessionTabs.sessions.filter((other) => other !== session && other.unread).length;
  const hasWork = Boolean(session.changes?.files) && session.state !== "busy" && !needsPerson(session);
  const hints: (Hint | false)[] = [
    others + unread > 0 && ["Tab", others ? keys.waiting(others) : keys.unread(unread)],
    session.queued > 0 && ["w", keys.queued],
    hasWork && ["d", keys.diff],
    ended && ["x", keys.dismiss],
    !session.question && ["i", ended ? keys.resume : keys.message],
    !ended && session.mode !== "native" && ["Enter", keys.type],
    session.state === "busy" && ["b", keys.interrupt],
    session.jobs > 0 && ["m", keys.jobs],
    ["?", keys.help],
  ];
  return hints.filter((hint) => hint !== false).map(([key, meaning]) => [keyFor(key), meaning]);
}

/** Returns the content of the status bar for when no dialog is open. */
export function sessionStatus(consoleState: ConsoleState): Omit<Status, "notices"> {
  const { t, words, shownSession: session, panes } = consoleState;
  if (!session) {
    const { keys, keyFor } = words;
    return {
      state: [],
      detail: [],
      hints: [[keyFor("c"), keys.start], [keyFor("q"), keys.quit], [keyFor("?"), keys.help]],
    };
  }
  const { queued, jobs, question, error, branch, dir, usage: { cost } } = session;
  const withSeparator = (text: string | false | null): string => text ? ` · ${text}` : "";
  return {
    state: [
      span(agentText(session), "bold"),
      span(
        withSeparator(stateText(consoleState, session)) + withSeparator(queued > 0 && `${queued} ${t.labels.queued}`),
      ),
      span(withSeparator(jobs > 0 && words.jobCount(jobs))),
      span(withSeparator(question?.needsKeys ? words.needsKeys : null), "barYellow"),
      span(withSeparator(panes.current?.note ?? null), "barFaint"),
    ],
    detail: error ? [span(withSeparator(error), "barRed")] : [
      span(
        [workText(t, session), Boolean(cost) && costText(cost), branch ?? shortPath(dir)].map(withSeparator).join(""),
        "barFaint",
      ),
    ],
    hints: hintsFor(consoleState, session),
  };
}
