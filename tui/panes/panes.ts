import { hasEnded, type Session } from "../../lib/core/session/session.ts";
import type { Size } from "../../lib/core/terminal/frame.ts";
import type { ConsoleContext } from "../context.ts";
import type { Picture } from "../display.ts";
import { lastScreenFeed, transcriptFeed } from "./feeds.ts";
import type { Pane } from "./pane.ts";
import { TerminalPane } from "./terminal_pane.ts";
import { TextPane } from "./text_pane.ts";

/**
 * How long the previous picture stays up while a new pane has nothing to show. This avoids a blank flash when switching
 * tabs.
 */
const KEEP_PICTURE_MS = 200;
const BLANK: Picture = { rows: [], cursor: null };

/** Keeps one pane open, for the selected session. The other sessions cost nothing, however much they print. */
export class Panes {
  current: Pane | null = null;
  #key = "";
  #lastPicture = BLANK;
  #blankTimer?: ReturnType<typeof setTimeout>;

  constructor(readonly context: ConsoleContext) {}

  /**
   * Opens the right pane for this session, if it is not already open. Watching and typing use separate terminal views,
   * because a view that has sent keys keeps setting the agent's terminal size. With a single view, every approval area
   * that opened later would resize the agent's terminal.
   */
  switchTo(session: Session | undefined, typing: boolean): void {
    const key = session ? `${session.id} ${session.hostPid} ${hasEnded(session)} ${typing}` : "";
    if (key === this.#key) return;
    this.close();
    this.#key = key;
    if (!session) return;
    this.current = this.#open(session, typing);
    this.#blankTimer = setTimeout(() => {
      this.#lastPicture = BLANK;
      this.context.redraw();
    }, KEEP_PICTURE_MS);
  }

  render(size: Size): Picture {
    return this.#lastPicture = this.current?.render(size) ?? this.#lastPicture;
  }

  close(): void {
    clearTimeout(this.#blankTimer);
    this.current?.close();
    [this.current, this.#key] = [null, ""];
  }

  #open(session: Session, typing: boolean): Pane {
    const { context } = this;
    if (session.mode === "native") return new TextPane(context, transcriptFeed(context, session));
    if (hasEnded(session)) return new TextPane(context, lastScreenFeed(context, session.id));
    return new TerminalPane(context, session.id, typing);
  }
}
