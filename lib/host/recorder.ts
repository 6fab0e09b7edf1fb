import { messageOf } from "../core/async.ts";
import type { Screen } from "../os/screen.ts";
import { Cast, type CastOptions } from "../store/cast.ts";
import { replaceFile } from "../store/files.ts";
import type { Journal } from "../store/journal.ts";

/** How far screen.txt can lag behind, which matters only when the host is killed. */
const SAVE_SCREEN_MS = 250;
/** `screen.updated` is a sign of life, not a way to follow the screen. */
const ANNOUNCE_SCREEN_MS = 30_000;

/** Keeps stream.cast and screen.txt. When the disk refuses them the session goes on, and an event reports the loss. */
export class Recorder {
  #journal: Journal;
  #screen: Screen;
  #cast: Cast;
  #timer: ReturnType<typeof setTimeout> | null = null;
  #savedText: string | null = null;
  #announcedAt = -Infinity;
  #frozen = false;
  #failing = new Set<string>();

  constructor(journal: Journal, screen: Screen, options: CastOptions) {
    this.#journal = journal;
    this.#screen = screen;
    this.#cast = new Cast(journal.paths.cast, options);
    this.#saveScreen();
  }

  async record(text: string): Promise<void> {
    this.#timer ??= setTimeout(() => this.#saveScreen(), SAVE_SCREEN_MS);
    try {
      const trimmed = await this.#cast.append(text);
      if (trimmed) this.#journal.record({ type: "recording.trimmed", ...trimmed });
      this.#failing.delete(this.#cast.path);
    } catch (error) {
      this.#reportLoss(this.#cast.path, error);
    }
  }

  /** Saves the screen for the last time. */
  freezeScreen(): void {
    this.#saveScreen();
    this.#frozen = true;
  }

  close(): void {
    this.freezeScreen();
    this.#cast.close();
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
      this.#failing.delete(path);
    } catch (error) {
      this.#reportLoss(path, error);
    }
    if (!text || performance.now() - this.#announcedAt < ANNOUNCE_SCREEN_MS) return;
    this.#announcedAt = performance.now();
    this.#journal.record({ type: "screen.updated" });
  }

  #reportLoss(path: string, error: unknown): void {
    if (this.#failing.has(path)) return;
    this.#failing.add(path);
    const message = `Output is missing from ${path}: ${messageOf(error)}`;
    this.#journal.record({ type: "session.error", message, fatal: false });
  }
}
