// The console's steps from an agent's work to a merged change. Each that changes something asks first.
import { processLoginEnv } from "../../lib/client/own_process.ts";
import type { Actor, Session } from "../../lib/core/session/session.ts";
import { checkResultText } from "../../lib/core/session/work_text.ts";
import { formatNotice, type Notice } from "../../lib/i18n/notice.ts";
import { callerEnv } from "../../lib/os/self.ts";
import type { SessionDiff } from "../../lib/protocol/methods/work.ts";
import { comparedCells, comparedHeader, mergeLines, pullRequestLine, syncLine, undoLine } from "../../lib/show/work.ts";
import type { ConsoleState } from "../console_state.ts";
import { type Choice, confirmDialog, type Question } from "../dialogs/confirm.ts";
import { pager, type PagerOptions } from "../dialogs/pager.ts";
import { labelOf } from "../session_tabs.ts";
import { paragraph, span } from "../text/row.ts";
import { alignColumns } from "../widgets/list.ts";

const FILES_SHOWN = 8;

type Params = { session: string; env: Record<string, string>; umask: number; actor: Actor; callId: string };
type Step = (params: Params) => Promise<{ lines: string[]; notices?: Notice[] }>;

/** Carries out a step, shows that it is under way, and then shows what it says. */
async function perform(consoleState: ConsoleState, session: Session, step: Step): Promise<void> {
  const { notices, words, t, client, sessionTabs } = consoleState;
  const busy = words.working(labelOf(session));
  notices.showHint(busy);
  try {
    const result = await step({ session: session.id, ...processLoginEnv(), ...consoleState.actorParams() });
    const lines = [...result.lines, ...result.notices?.map((notice) => formatNotice(t, notice)) ?? []];
    notices.clear();
    if (lines.length) notices.showResult(lines.join(" "));
  } finally {
    notices.remove(busy);
    // The daemon reports changes only to running sessions.
    sessionTabs.replaceEnded(await client.call("status", { session: session.id }));
  }
}

function ask(
  consoleState: ConsoleState,
  session: Session,
  question: Omit<Question, "choices">,
  steps: [key: string, meaning: string, step: Step][],
): void {
  const choices = steps.map(([key, meaning, step]): Choice => ({
    key,
    meaning,
    act: () => perform(consoleState, session, step),
  }));
  const cancel = { key: "Esc", meaning: consoleState.words.keys.cancel };
  consoleState.setDialog(confirmDialog(consoleState, { ...question, choices: [...choices, cancel] }));
}

/** The merge is refused if the session's files are no longer those of `diff`. */
export function confirmMerge(consoleState: ConsoleState, session: Session, { tree, files }: SessionDiff): void {
  const { client, t, words } = consoleState;
  const merge = (options: { squash: boolean; done: boolean }): Step => async (params) => {
    const result = await client.call("merge", { ...params, ...options, expect: tree });
    const { leftOut } = result;
    return { lines: [...mergeLines(t, result), ...leftOut.length ? [t.leftOutOfMerge(leftOut.join(", "))] : []] };
  };
  const rows = alignColumns(
    files.slice(0, FILES_SHOWN).map(({ path, added, removed }) => [
      span(`+${added ?? "?"}`, "green"),
      span(`-${removed ?? "?"}`, "red"),
      span(path),
    ]),
  );
  if (files.length > FILES_SHOWN) rows.push([span(words.moreFiles(files.length - FILES_SHOWN), "dim")]);
  ask(consoleState, session, { title: words.mergeQuestion(labelOf(session)), text: session.title ?? "", rows }, [
    ["Enter", words.keys.squashAndEnd, merge({ squash: true, done: true })],
    ["1", words.keys.squash, merge({ squash: true, done: false })],
    ["2", words.keys.mergeCommits, merge({ squash: false, done: false })],
  ]);
}

export async function merge(consoleState: ConsoleState, session: Session): Promise<void> {
  const diff = await consoleState.client.call("diff", { session: session.id, env: callerEnv() });
  if (!consoleState.dialog && !consoleState.typing) confirmMerge(consoleState, session, diff);
}

export function check(consoleState: ConsoleState, session: Session): Promise<void> {
  const { client, t } = consoleState;
  return perform(consoleState, session, async (params) => {
    const result = await client.call("check", params);
    const [title, { output }] = [checkResultText(t, result), result];
    const isInView = !consoleState.dialog && !consoleState.typing && consoleState.shownSession?.id === session.id;
    if (result.status === "failed" && isInView) {
      const load: PagerOptions["load"] = (show) => show((width) => paragraph(output, width));
      consoleState.setDialog(pager(consoleState, { title, key: "K", load, startsAtEnd: true }));
    }
    return { lines: [`${labelOf(session)}: ${title}`] };
  });
}

export function undo(consoleState: ConsoleState, session: Session): void {
  const { client, t, words } = consoleState;
  ask(consoleState, session, { title: words.undoQuestion(labelOf(session)), text: words.undoMeans }, [
    ["Enter", words.keys.undo, async (params) => ({ lines: [undoLine(t, await client.call("undo", params))] })],
  ]);
}

export function sync(consoleState: ConsoleState, session: Session): void {
  const { client, t, words } = consoleState;
  const step: Step = async (params) => {
    const result = await client.call("sync", params);
    return { lines: [syncLine(t, result)], notices: result.notices };
  };
  const text = words.syncMeans(session.worktree?.from ?? "HEAD");
  ask(consoleState, session, { title: words.syncQuestion(labelOf(session)), text }, [["Enter", words.keys.sync, step]]);
}

export function pullRequest(consoleState: ConsoleState, session: Session): void {
  const { client, t, words } = consoleState;
  const step = (draft: boolean): Step => async (params) => {
    const result = await client.call("pr", { ...params, draft });
    return { lines: [pullRequestLine(t, result)], notices: result.notices };
  };
  ask(consoleState, session, { title: words.pushQuestion(labelOf(session)), text: words.pushMeans }, [
    ["Enter", words.keys.push, step(false)],
    ["1", words.keys.draft, step(true)],
  ]);
}

export function discard(consoleState: ConsoleState, session: Session): void {
  const { client, t, words } = consoleState;
  ask(
    consoleState,
    session,
    { title: words.discardQuestion(labelOf(session)), text: words.discardMeans, style: "red" },
    [
      [
        "Enter",
        words.keys.discard,
        async (params) => ({ lines: [t.landing.discarded((await client.call("discard", params)).id)] }),
      ],
    ],
  );
}

/** Shows a row for each session that has a tab, and works in the same project. */
export function compare(consoleState: ConsoleState, { project }: Session): void {
  const { client, t, words, sessionTabs } = consoleState;
  const sessions = sessionTabs.sessions.filter((session) => session.project === project);
  consoleState.setDialog(pager(consoleState, {
    title: words.comparison,
    key: "=",
    async load(show) {
      const results = await client.call("compare", { sessions: sessions.map(({ id }) => id), env: callerEnv() });
      const rows = results.map((row, at) => [
        span(labelOf(sessions[at]!), "bold"),
        ...comparedCells(t, row).map(({ text, colour }) => span(text, ...colour ? [colour] : [])),
      ]);
      show(() => alignColumns([["", ...comparedHeader(t)].map((label) => span(label, "dim")), ...rows]));
    },
  }));
}
