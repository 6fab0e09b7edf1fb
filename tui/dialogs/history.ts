import type { ConsoleState } from "../console_state.ts";
import { TerminalPane } from "../panes/terminal_pane.ts";
import type { Dialog } from "./dialog.ts";

/**
 * Opens the history of the selected session's terminal. The host draws it in the pane, so this dialog only holds the
 * keyboard, which keeps its keys from answering a request. A pane without a terminal just scrolls back.
 */
export function openHistory(consoleState: ConsoleState): void {
  const pane = consoleState.panes.current;
  if (!(pane instanceof TerminalPane)) return pane?.scroll(1 - consoleState.paneRows);
  const dialog: Dialog = {
    kind: "panel",
    hints: [["Esc", consoleState.words.keys.close]],
    render: () => ({ rows: [] }),
    handle(input): void {
      const isHistoryKey = input.type === "key" && consoleState.keymap.bindings.history.includes(input.name);
      pane.browse(isHistoryKey ? { type: "key", name: "pageup" } : input);
    },
    back(): boolean {
      pane.browse({ type: "key", name: "escape" });
      return pane.showsHistory;
    },
  };
  pane.onHistoryClosed = () => consoleState.dialog === dialog && consoleState.setDialog(null);
  consoleState.setDialog(dialog);
  pane.browse({ type: "key", name: "pageup" });
}
