// The lists that find a session, change its permission mode, and take back its queued messages.
import { PERMISSION_MODES } from "../../lib/core/session/permission_mode.ts";
import { type Session, STATE_BADGES } from "../../lib/core/session/session.ts";
import { clip } from "../../lib/core/text/escape.ts";
import { formatNotice } from "../../lib/i18n/notice.ts";
import { isUnread, repositoryName, workText } from "../../lib/show/session_list.ts";
import type { ConsoleState } from "../console_state.ts";
import { labelOf, UNREAD_BADGE } from "../session_tabs.ts";
import { span } from "../text/row.ts";
import { alignColumns } from "../widgets/list.ts";
import { sidebarGroups } from "../widgets/sidebar.ts";
import { pickerDialog } from "./picker.ts";

const COLUMN_WIDTH = 20;
const MESSAGE_SHOWN = 1000;

export function findSession(consoleState: ConsoleState): void {
  const { t, words, sessionTabs } = consoleState;
  const sessions = sidebarGroups(sessionTabs.sessions).flatMap(([, group]) => group.map(([session]) => session));
  const rows = alignColumns(
    sessions.map((session) => [
      span(`${isUnread(session) ? UNREAD_BADGE : STATE_BADGES[session.state]} ${labelOf(session)}`, "bold"),
      span(repositoryName(session), "dim"),
      span([session.title, workText(t, session)].filter(Boolean).join(" · ")),
    ]),
    COLUMN_WIDTH,
  );
  const items = sessions.map(({ id, agent, name, branch, state }, index) => ({
    row: rows[index]!,
    keywords: [id, agent, name, branch, t.states[state]].join(" "),
    choose: () => sessionTabs.selectWhenListed(id),
  }));
  consoleState.setDialog(pickerDialog(consoleState, { title: words.findSession, verb: words.keys.open, items }));
}

export function choosePermissionMode(consoleState: ConsoleState, session: Session): void {
  const { t, words, notices, client } = consoleState;
  const rows = alignColumns(PERMISSION_MODES.map((mode) => [span(mode, "bold"), span(words.modes[mode])]));
  const items = PERMISSION_MODES.map((permissionMode, index) => {
    const change = async (): Promise<void> => {
      const result = await client.call("setPermissionMode", {
        session: session.id,
        permissionMode,
        ...consoleState.actorParams(),
      });
      notices.showResult(t.notices.modeChanged(labelOf(session), result.previous, permissionMode));
      for (const notice of result.notices) notices.showResult(formatNotice(t, notice));
    };
    return { row: rows[index]!, choose: () => consoleState.runInBackground(change()) };
  });
  const selected = PERMISSION_MODES.indexOf(session.permissionMode);
  consoleState.setDialog(
    pickerDialog(consoleState, { title: words.modeOf(labelOf(session)), verb: words.keys.set, items, selected }),
  );
}

/** A withdrawn message becomes the draft, so that it can be corrected and sent again. */
export async function chooseQueued(consoleState: ConsoleState, session: Session): Promise<void> {
  const { t, words, notices, client, unsentMessages } = consoleState;
  const messages = await client.call("queued", { session: session.id });
  if (!messages.length) return notices.showHint(t.overview.nothingQueued);
  const withdraw = async (turnId: string): Promise<void> => {
    const { text } = await client.call("withdraw", { session: session.id, turnId, ...consoleState.actorParams() });
    unsentMessages.set(session.id, [unsentMessages.get(session.id), text].filter(Boolean).join("\n"));
    notices.showResult(words.withdrawn);
  };
  const items = messages.map(({ turnId, text }) => ({
    row: [span(clip(text, MESSAGE_SHOWN))],
    choose: () => consoleState.runInBackground(withdraw(turnId)),
  }));
  if (consoleState.dialog || consoleState.typing) return;
  consoleState.setDialog(
    pickerDialog(consoleState, { title: words.queuedFor(labelOf(session)), verb: words.keys.withdraw, items }),
  );
}
