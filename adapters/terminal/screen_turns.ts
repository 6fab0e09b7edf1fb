import { randomHex } from "../../lib/core/ids.ts";
import type { Report } from "../contract.ts";
import type { View } from "../screen/classify.ts";
import { gist } from "../screen/patterns.ts";
import type { Profile } from "../screen/profile.ts";
import { isDraftOf } from "../screen/type_message.ts";
import { type Beyond, TranscriptReader } from "./reply.ts";

/** A quick turn shows no sign of work. It is over once its reply has stood still, or no reply has come for longer. */
const REPLY_STILL_MS = 1200;
const NO_REPLY_MS = 6000;

type Ready = Extract<View, { shows: "ready" }>;

interface Turn {
  text: string;
  /** The transcript as the turn began. */
  before: string;
  worked: boolean;
}

/** Turns, as far as a screen shows them. */
export class ScreenTurns {
  current: Turn | null = null;
  #report: (report: Report) => void;
  #reader: TranscriptReader;
  #beyond: () => Beyond;
  #transcript = "";
  /** The box as a person last pressed Enter in it. */
  #entered: Ready | null = null;
  /** The last message, if an interruption may have left it in the box. */
  #returned: string | null = null;

  constructor(profile: Profile, beyond: () => Beyond, report: (report: Report) => void) {
    this.#beyond = beyond;
    this.#report = report;
    this.#reader = new TranscriptReader(profile);
  }

  begin(text: string, before: string): void {
    this.#entered = this.#returned = null;
    this.current = { text, before, worked: false };
  }

  /** `typed` came together with the Enter, so the box does not show it yet. */
  onEnter(view: View, typed: string): void {
    if (this.current || view.shows !== "ready") return;
    this.#entered = /^[^/]/.test(view.draft + typed) ? view : null;
  }

  /** The message was typed, and aborted before it could be submitted. */
  onAbandoned(text: string): void {
    this.#returned = text;
  }

  /** Whether the draft is nobody's work, but a message of which there is a record. */
  isReturned(draft: string): boolean {
    return this.#returned !== null && draft !== "" && gist(draft) === gist(this.#returned);
  }

  /** Notices a turn that we did not begin. */
  notice(view: View, working: boolean): void {
    if (!("transcript" in view)) return;
    const entered = this.#entered;
    const grew = entered !== null && gist(view.transcript) !== gist(entered.transcript);
    if (!this.current && (working || (grew && view.shows === "ready" && view.draft === ""))) {
      // The box may have been a few keys behind, and folds what is long.
      const echo = grew ? this.#reader.lastMessage(view.transcript) : undefined;
      const draft = entered?.draft ?? "";
      const text = echo && (draft === "" || isDraftOf(draft, echo)) ? echo : draft;
      this.begin(text, entered?.transcript ?? this.#transcript);
      this.#report(text ? { type: "message.user", text } : { type: "turn.started" });
    }
    if (this.current) this.current.worked ||= working;
    this.#transcript = view.transcript;
  }

  /** How much longer this view has to last to be the turn's end. */
  patience({ transcript }: Ready): number {
    const turn = this.current!;
    return turn.worked ? 0 : this.#reader.reply(turn, transcript, this.#beyond()) ? REPLY_STILL_MS : NO_REPLY_MS;
  }

  finish({ transcript, draft, interrupted }: Ready, { refused }: { refused: boolean }): void {
    const turn = this.current!;
    this.current = null;
    this.#returned = turn.text;
    const reply = this.#reader.reply(turn, transcript, this.#beyond());
    const error = reply ? this.#reader.error(transcript) : undefined;
    const aborted = !refused && (reply ? interrupted : this.isReturned(draft));
    if (!aborted && !this.isReturned(draft)) this.#returned = null;
    if (reply) this.#report({ type: "message.assistant.done", messageId: `out_${randomHex(8)}`, text: reply });
    this.#report({ type: "turn.finished", status: error ? "failed" : aborted ? "aborted" : "completed", error });
  }
}
