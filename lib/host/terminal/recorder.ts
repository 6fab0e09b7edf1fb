import { messageOf } from "../../core/async.ts";
import { replaceFile } from "../../os/files.ts";
import type { Screen } from "../../os/terminal/screen.ts";
import { Cast, type CastOptions } from "../../store/cast.ts";
import type { Journal } from "../../store/journal.ts";

/** How far screen.txt can lag behind the screen. This matters only if the host is killed. */
const SAVE_SCREEN_MS = 500;
/**
 * Once a save has been pending for this long, it is done right after the next output. A save at any other time could
 * delay a keystroke.
 */
const SAVE_EARLY_MS = 250;
/** `screen.updated` only shows that the session is active. It is not meant for following the screen. */
const SCREEN_EVENT_INTERVAL_MS = 30_000;
/**
 * The least time between reports of lost output. On a full disk, small writes can succeed between those that fail, and
 * the reports use disk space too.
 */
const LOSS_REPORT_INTERVAL_MS = 600_000;

/**
 * Writes stream.cast and screen.txt. If they cannot be written, the session continues and an event reports the loss.
 */
export class Recorder {
  #journal: Journal;
  #screen: Screen;
  #cast: Cast;
  #timer: ReturnType<typeof setTimeout> | null = null;
  #earlySaveAt = Infinity;
  #savedText: string | null = null;
  #lastScreenEventAt = -Infinity;
  #frozen = false;
  #writing = Promise.resolve();
  #lossReportedAt = new Map<string, number>();

  constructor(journal: Journal, screen: Screen, options: CastOptions) {
    this.#journal = journal;
    this.#screen = screen;
    this.#cast = new Cast(journal.paths.cast, options);
    this.#saveScreen();
  }

  /**
   * Records output ("o"), a resize ("r") or a marker ("m"). Entries reach the file in order, even while its oldest part
   * is being trimmed.
   */
  record(code: "o" | "r" | "m", text: string): Promise<void> {
    this.scheduleSave();
    return this.#writing = this.#writing.then(async () => {
      try {
        const trimmed = await this.#cast.append(code, text);
        if (!trimmed) return;
        this.#journal.record({ type: "recording.trimmed", ...trimmed });
        // The last resize may have been in the part that was trimmed.
        const { cols, rows } = this.#screen.size;
        if (cols !== this.#cast.options.cols || rows !== this.#cast.options.rows) {
          await this.#cast.append("r", `${cols}x${rows}`);
        }
      } catch (error) {
        this.#reportLoss(this.#cast.path, error);
      }
    });
  }

  /** Saves the screen for the last time. */
  freezeScreen(): void {
    this.#saveScreen();
    if (this.#frozen) return;
    this.#frozen = true;
    const [path, text] = [this.#journal.paths.screen, this.#screen.text()];
    if (text === this.#savedText) return;
    this.#journal.otherFiles.add(() => replaceFile(path, text), (error) => this.#reportLoss(path, error));
  }

  async close(): Promise<void> {
    await this.#writing;
    this.freezeScreen();
    this.#cast.close();
  }

  /** Notes that the screen may have changed. */
  scheduleSave(): void {
    const now = performance.now();
    if (this.#timer !== null && now < this.#earlySaveAt) return;
    const early = this.#timer !== null;
    clearTimeout(this.#timer ?? undefined);
    this.#earlySaveAt = early ? Infinity : now + SAVE_EARLY_MS;
    this.#timer = setTimeout(() => this.#saveScreen(), early ? 1 : SAVE_SCREEN_MS);
  }

  #saveScreen(): void {
    clearTimeout(this.#timer ?? undefined);
    this.#timer = null;
    const text = this.#screen.text();
    if (this.#frozen || text === this.#savedText) return;
    const path = this.#journal.paths.screen;
    try {
      replaceFile(path, text);
      this.#savedText = text;
    } catch (error) {
      this.#reportLoss(path, error);
    }
    if (!text || performance.now() - this.#lastScreenEventAt < SCREEN_EVENT_INTERVAL_MS) return;
    this.#lastScreenEventAt = performance.now();
    this.#journal.record({ type: "screen.updated" });
  }

  #reportLoss(path: string, error: unknown): void {
    if (performance.now() - (this.#lossReportedAt.get(path) ?? -Infinity) < LOSS_REPORT_INTERVAL_MS) return;
    this.#lossReportedAt.set(path, performance.now());
    const message = `Output is missing from ${path}: ${messageOf(error)}`;
    this.#journal.record({ type: "session.error", message, fatal: false });
  }
}
