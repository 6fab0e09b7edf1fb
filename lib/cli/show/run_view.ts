import type { SessionEvent } from "../../core/session/events.ts";
import type { Format } from "../../core/session/run.ts";
import { actionText } from "../../core/session/session.ts";
import { transcriptLinesOf } from "../../core/session/transcript.ts";
import { safeJson } from "../../core/text/escape.ts";
import type { FinishedRun } from "../../run/run.ts";
import type { Cli } from "../cli.ts";
import { escapeForStdout } from "./answer.ts";
import { PipeWriter } from "./pipe_writer.ts";
import { warnIfWorkNotOnBranch } from "./work_not_on_branch.ts";

/** The event types that are shown as progress, along with the agent's text, when stderr is a terminal. */
const PROGRESS_EVENT_TYPES = /^(tool\.|check\.|permission\.(resolved|changed)|turn\.retrying|session\.stalled)/;

/** Matches the end of a chunk of streamed text that stops in the middle of a surrogate pair or of a CRLF. */
const UNFINISHED_END = /[\r\ud800-\udbff]$/;

/** These flags are read into `Cli.format` before the parser runs. */
export interface FormatFlags {
  format?: Format;
  jsonStrict?: boolean;
}

/** Prints a run or a single turn in the chosen format. Only the agent's text, or JSON, goes to stdout. */
export class RunView {
  #cli: Cli;
  #pipe = Deno.stdout.isTerminal() ? null : new PipeWriter();
  #streamedIds = new Set<string>();
  #currentMessageId: string | null = null;
  #incompleteTail = "";
  #midLine = false;
  #streamsText: boolean;

  /** Without `streamsText`, the text format prints only the final answer. */
  constructor(cli: Cli, { streamsText = true } = {}) {
    this.#streamsText = streamsText;
    this.#cli = cli;
  }

  /** Prints the events, and resolves when stdout has accepted the output. */
  async show(events: SessionEvent[]): Promise<void> {
    const cli = this.#cli;
    if (cli.json) this.#write(events.map((event) => `${safeJson(event)}\n`).join(""));
    for (const event of events) {
      if (event.type === "permission.skipped" && !event.unasked.forbidden) {
        this.endLine();
        cli.warn(cli.t.didUnasked(actionText(event.unasked)));
      }
      if (cli.format !== "text") continue;
      if ("messageId" in event && !event.subagent && this.#streamsText) this.#printMessage(event);
      // A fatal error is not printed here, because the last line of the output reports it.
      if (event.type === "session.error" && !event.fatal) {
        this.endLine();
        cli.warn(event.message);
      }
      if (!PROGRESS_EVENT_TYPES.test(event.type) || !Deno.stderr.isTerminal()) continue;
      for (const { text } of transcriptLinesOf(event, cli.t)) this.remark(text);
    }
    await this.#pipe?.drained();
  }

  /** After this call, the view gives up on a reader of stdout that is not reading. */
  limitDrainWait(): void {
    this.#pipe?.limitDrainWait();
  }

  /**
   * Prints a remark for each request or question that waits for a person. For use when this terminal does not prompt
   * for the answer.
   */
  notePendingInput(events: SessionEvent[]): void {
    const { t } = this.#cli;
    for (const event of events) {
      if (event.type === "permission.asked" && !event.automatic) this.remark(t.waitingForApproval(event.request.id));
      if (event.type === "input.needed") this.remark(t.waitingForAnswer(event.question.text));
    }
  }

  /** Prints a line on stderr for a user who is watching, that is, only in text format and on a terminal. */
  remark(text: string): void {
    if (this.#cli.format !== "text" || !Deno.stderr.isTerminal() || !text.trim()) return;
    this.endLine();
    this.#cli.note(text);
  }

  endLine(): void {
    if (this.#midLine && Deno.stdout.isTerminal()) this.#write("\n");
  }

  /** Prints the result. If the run has an error, the program ends with that error. */
  async end({ result, error }: FinishedRun, more = {}): Promise<void> {
    const cli = this.#cli;
    if (error && !result.sessionId && result.attempts.length < 2) throw error;
    // The last line of JSON is the result. After a failure, it also has the fields of the JSON-RPC error object.
    if (cli.json) this.#write(`${safeJson({ ...result, ...more, ...error && { jsonrpc: "2.0", id: null, error } })}\n`);
    else if (cli.format === "quiet" || this.#currentMessageId === null) this.#write(escapeForStdout(result.text));
    this.#write(escapeForStdout(this.#incompleteTail));
    if (this.#midLine) this.#write("\n");
    await this.#pipe?.drained();
    warnIfWorkNotOnBranch(cli, result);
    if (error && !cli.json) await cli.fail(error);
    cli.exitCode = result.exitCode;
  }

  #printMessage({ type, messageId, text }: Extract<SessionEvent, { messageId: string }>): void {
    if (type === "message.assistant.done" && this.#streamedIds.delete(messageId) || !text) return;
    if (type === "message.assistant.delta") this.#streamedIds.add(messageId);
    if (this.#currentMessageId !== null && this.#currentMessageId !== messageId) {
      this.#write(escapeForStdout(this.#incompleteTail));
      this.#incompleteTail = "";
      this.#write(this.#midLine ? "\n\n" : "\n");
    }
    this.#currentMessageId = messageId;
    const whole = this.#incompleteTail + text;
    this.#incompleteTail = UNFINISHED_END.exec(whole.slice(-1))?.[0] ?? "";
    this.#write(escapeForStdout(whole.slice(0, whole.length - this.#incompleteTail.length)));
  }

  #write(text: string): void {
    if (!text) return;
    (this.#pipe ?? this.#cli).write(text);
    this.#midLine = !text.endsWith("\n");
  }
}
