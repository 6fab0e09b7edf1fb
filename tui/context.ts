import { Client } from "../lib/client/client.ts";
import type { Actor, Session } from "../lib/core/session/session.ts";
import type { Colours } from "../lib/core/terminal/colours.ts";
import type { Size } from "../lib/core/terminal/frame.ts";
import type { Catalogue } from "../lib/i18n/en/mod.ts";
import type { Keymap } from "./keymap.ts";
import { Notices } from "./notices.ts";
import { SessionTabs } from "./session_tabs.ts";
import type { ConsoleWords } from "./words/en.ts";

export interface Wording {
  t: Catalogue;
  words: ConsoleWords;
}

/** The part of the console's state that the panes and `PendingInput` use. */
export interface ConsoleContext extends Wording {
  readonly client: Client;
  readonly passiveClient: Client;
  readonly sessionTabs: SessionTabs;
  readonly notices: Notices;
  readonly keymap: Keymap;
  /** The colours of the user's terminal, as far as it has told them. */
  readonly colours: Colours;
  /**
   * The ids of requests and questions that were answered in this console, and that the daemon still lists as pending.
   */
  readonly answeredIds: Set<string>;
  /** The selected session. It is undefined while the daemon is stopped, because the tabs are then out of date. */
  readonly shownSession: Session | undefined;
  /** The terminal size at which an agent's screen fills the pane, clamped to the sizes that a session allows. */
  readonly agentSize: Size;
  /** Whether keys go straight to the selected session's terminal. */
  typing: boolean;
  actorParams(): { actor: Actor; callId: string };
  redraw(): void;
  ringBell(): void;
  /** Puts text, given in base64, on the user's clipboard. */
  copy(base64: string): void;
  reportError(error: unknown): void;
  /** Lets the work continue in the background. If it fails, the status bar shows the error. */
  runInBackground(work: Promise<unknown>): void;
}
