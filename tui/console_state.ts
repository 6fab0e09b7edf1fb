import type { Client } from "../lib/client/client.ts";
import { actorParamsFor } from "../lib/client/own_process.ts";
import type { Actor, Session } from "../lib/core/session/session.ts";
import type { Colours } from "../lib/core/terminal/colours.ts";
import type { Size } from "../lib/core/terminal/frame.ts";
import type { Catalogue } from "../lib/i18n/en/mod.ts";
import { Failure } from "../lib/i18n/failure.ts";
import type { LineComment } from "../lib/protocol/repo_changes.ts";
import type { ConsoleContext } from "./context.ts";
import type { Dialog } from "./dialogs/dialog.ts";
import type { Keymap } from "./keymap.ts";
import { Notices } from "./notices.ts";
import { Panes } from "./panes/panes.ts";
import { PendingInput } from "./pending_input.ts";
import { SessionTabs } from "./session_tabs.ts";
import { Sidebar, sidebarWidth } from "./widgets/sidebar.ts";
import { TabBar } from "./widgets/tab_bar.ts";
import type { ConsoleWords } from "./words/en.ts";
import { consoleWordsFor } from "./words/mod.ts";

/** What `ConsoleState` needs from the terminal that it is shown on. */
export interface Surface {
  size(): Size;
  draw(): void;
  /** Makes the next draw repaint the whole screen. */
  invalidate(): void;
  ringBell(): void;
  /** Puts text, given in base64, on the clipboard. */
  copy(base64: string): void;
}

/** The clients through which the console reaches the sessions. */
export interface Clients {
  /** The client for the user's own actions. It starts the daemon if necessary. */
  client: Client;
  /** Creates the client for calls that the console makes on its own. That client does not restart a stopped daemon. */
  passiveClient(onDaemonStopped: (isStopped: boolean) => void): Client;
}

/** The rows taken by the tab bar and the status bar. */
export const BAR_ROWS = 2;

/** The whole state of an open console. Code that changes it calls `redraw`, which computes the screen from it again. */
export class ConsoleState implements ConsoleContext {
  readonly words: ConsoleWords;
  readonly client: Client;
  readonly passiveClient: Client;
  readonly sessionTabs = new SessionTabs();
  readonly tabBar = new TabBar();
  readonly sidebar = new Sidebar();
  readonly notices: Notices = new Notices(() => this.redraw());
  readonly panes: Panes = new Panes(this);
  readonly pendingInput: PendingInput = new PendingInput(this);
  readonly answeredIds = new Set<string>();
  /** Messages that could not be sent, by session id. */
  readonly unsentMessages = new Map<string, string>();
  /** Comments on lines of a diff that have not been sent yet, by session id. */
  readonly unsentComments = new Map<string, LineComment[]>();
  readonly colours: Colours = {};
  dialog: Dialog | null = null;
  daemonStopped = false;
  typing = false;
  /** How many rows the pane had when the screen was last drawn. */
  paneRows = 0;
  #closing = new AbortController();
  #drawing = false;

  constructor(
    readonly t: Catalogue,
    { client, passiveClient }: Clients,
    readonly surface: Surface,
    readonly keymap: Keymap,
  ) {
    this.words = keymap.reword(consoleWordsFor(t));
    this.client = client;
    this.passiveClient = passiveClient((isStopped) => {
      if (isStopped === this.daemonStopped) return;
      this.daemonStopped = isStopped;
      this.redraw();
    });
  }

  get shownSession(): Session | undefined {
    return this.daemonStopped ? undefined : this.sessionTabs.current;
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  get agentSize(): Size {
    const { cols, rows } = this.surface.size();
    return {
      cols: Math.max(20, Math.min(1000, cols - sidebarWidth(cols))),
      rows: Math.max(5, Math.min(500, rows - BAR_ROWS)),
    };
  }

  actorParams(): { actor: Actor; callId: string } {
    return actorParamsFor("console");
  }

  redraw(): void {
    if (this.#drawing) return;
    this.#drawing = true;
    queueMicrotask(() => {
      try {
        if (!this.closing.aborted) this.surface.draw();
      } catch (error) {
        // `#drawing` is still true, so reporting the error does not schedule another draw, which would only fail again.
        this.reportError(error);
      }
      this.#drawing = false;
    });
  }

  /** Marks the shown session as read. A console may be open unwatched, so only a key or a click does this. */
  markRead(): void {
    const session = this.shownSession;
    if (!session?.unread) return;
    delete session.unread;
    this.runInBackground(this.passiveClient.call("markRead", { session: session.id, actor: this.actorParams().actor }));
  }

  ringBell(): void {
    this.surface.ringBell();
  }

  copy(base64: string): void {
    this.surface.copy(base64);
  }

  setDialog(dialog: Dialog | null): void {
    this.dialog = dialog;
    this.redraw();
  }

  reportError(error: unknown): void {
    this.notices.showError(Failure.from(error).translate(this.t));
  }

  runInBackground(work: Promise<unknown>): void {
    work.catch((error) => this.reportError(error)).finally(() => this.redraw());
  }

  quit(): void {
    this.panes.close();
    this.#closing.abort();
  }
}
