// The protocol on Claude Code's stdin and stdout, which carries messages and control requests in both directions.
import * as v from "valibot";
import { messageOf } from "../../../lib/core/async.ts";
import { clip } from "../../../lib/core/text/escape.ts";
import type { Child } from "../../../lib/executor/mod.ts";
import { failure } from "../../../lib/i18n/failure.ts";
import type { ProgramContext } from "../../contract.ts";
import { jsonLines, type JsonLineWriter, jsonLineWriter } from "../../json_lines.ts";
import { Control, Output } from "../messages.ts";

/** Progress messages, which are ignored because they only repeat what other messages say. */
const ProgressMessage = v.object({
  subtype: v.pipe(v.string(), v.regex(/^(status|thinking_tokens|ui_\w+|task_\w+|hook_\w+|background_tasks_changed)$/)),
});

export type ControlRequest = { subtype: string } & Record<string, unknown>;

export interface Listener {
  onOutput(output: Output): void;
  /** Resolves with the response, or with null if a response is no longer needed. */
  onRequest(request: ControlRequest, id: string): Promise<object | null>;
  onCancelled(id: string): void;
}

export class Channel {
  readonly write: JsonLineWriter["write"];
  readonly close: JsonLineWriter["close"];
  /** Resolves once all of the output has been handled. */
  readonly drained: Promise<void>;
  #context: ProgramContext;
  #listener: Listener;
  #pendingCalls = new Map<string, (response: { error?: string | null; response?: unknown }) => void>();

  constructor(context: ProgramContext, child: Child, listener: Listener) {
    this.#context = context;
    this.#listener = listener;
    ({ write: this.write, close: this.close } = jsonLineWriter(child.stdin));
    this.drained = this.#read(child.stdout);
  }

  async call(request: ControlRequest): Promise<unknown> {
    const id = crypto.randomUUID();
    const reply = new Promise<{ error?: string | null; response?: unknown }>((resolve) =>
      this.#pendingCalls.set(id, resolve)
    );
    await this.write({ type: "control_request", request_id: id, request });
    const { error, response } = await reply;
    if (error) throw failure("failed", "agentRefused", this.#context.agent, request.subtype, error);
    return response;
  }

  async #read(stdout: ReadableStream<Uint8Array>): Promise<void> {
    const { log } = this.#context;
    for await (const message of jsonLines(stdout, log)) {
      try {
        this.#dispatch(message);
      } catch (error) {
        log(`Ignored a message: ${messageOf(error)}: ${clip(JSON.stringify(message), 500)}`);
      }
    }
    for (const settle of this.#pendingCalls.values()) settle({ error: "it has ended" });
  }

  #dispatch(message: unknown): void {
    if (!v.is(Control, message)) {
      if (!v.is(ProgressMessage, message)) this.#listener.onOutput(v.parse(Output, message));
    } else if (message.type === "control_response") {
      this.#pendingCalls.get(message.response.request_id)?.(message.response);
      this.#pendingCalls.delete(message.response.request_id);
    } else if (message.type === "control_cancel_request") this.#listener.onCancelled(message.request_id);
    else this.#answerRequest(message.request, message.request_id).catch((error) => this.#context.log(messageOf(error)));
  }

  /**
   * Answers a control request. An unreadable request gets an error, because Claude Code would otherwise wait forever.
   */
  async #answerRequest(request: ControlRequest, request_id: string): Promise<void> {
    const reply = await this.#listener.onRequest(request, request_id).then(
      (response) => response && { subtype: "success", response },
      (error) => {
        this.#context.log(`Refused a ${request.subtype} request: ${messageOf(error)}`);
        return { subtype: "error", error: messageOf(error) };
      },
    );
    if (reply) await this.write({ type: "control_response", response: { request_id, ...reply } });
  }
}
