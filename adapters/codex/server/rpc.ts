import * as v from "valibot";
import { messageOf } from "../../../lib/core/async.ts";
import { clip } from "../../../lib/core/text/escape.ts";
import type { Child } from "../../../lib/executor/mod.ts";
import { failure } from "../../../lib/i18n/failure.ts";
import { jsonLines, jsonLineWriter } from "../../json_lines.ts";

/** A JSON-RPC message without the `jsonrpc` field. Each side numbers its own requests, so their ids can overlap. */
export const Frame = v.looseObject({
  id: v.optional(v.union([v.string(), v.number()])),
  method: v.optional(v.string()),
  params: v.nullish(v.record(v.string(), v.unknown())),
  result: v.optional(v.unknown()),
  error: v.optional(v.looseObject({ message: v.string() })),
});
export type Frame = v.InferOutput<typeof Frame>;
export type Id = NonNullable<Frame["id"]>;

const SERVER_CLOSED: Frame = { error: { code: -32603, message: "its server has ended" } };

/** The only connection to codex's server. It runs over the server's stdin and stdout. */
export class Rpc {
  /** Receives the server's notifications and requests. */
  onMessage: (frame: Frame) => void = () => {};
  /** Closes the server's stdin, at which it quits. */
  readonly close: () => void;
  #write: (message: unknown) => Promise<void>;
  #log: (message: string) => void;
  #pendingCalls = new Map<Id, (response: Frame) => void>();
  #lastId = 0;

  constructor({ stdin, stdout }: Child, log: (message: string) => void) {
    ({ write: this.#write, close: this.close } = jsonLineWriter(stdin));
    this.#log = log;
    this.#read(stdout).catch((error) => log(`Cannot read from codex: ${messageOf(error)}`));
  }

  call(method: string, params: object): Promise<unknown> {
    return new Promise((resolve, reject) =>
      this.request(
        { method, params: { ...params } },
        ({ result, error }) =>
          error ? reject(failure("failed", "agentRefused", "codex", method, error.message)) : resolve(result),
      )
    );
  }

  /** Sends a request. Unlike a promise callback, `onResponse` runs before the next message is handled. */
  request(frame: Frame, onResponse: (response: Frame) => void): void {
    const id = ++this.#lastId;
    this.#pendingCalls.set(id, onResponse);
    this.#write({ ...frame, id }).catch(() => this.#settle(id, SERVER_CLOSED));
  }

  /** Sends a notification or a response. */
  send(frame: Frame): Promise<void> {
    return this.#write(frame);
  }

  #settle(id: Id, response: Frame): void {
    const onResponse = this.#pendingCalls.get(id);
    this.#pendingCalls.delete(id);
    onResponse?.(response);
  }

  async #read(stdout: ReadableStream<Uint8Array>): Promise<void> {
    for await (const message of jsonLines(stdout, this.#log)) {
      try {
        const frame = v.parse(Frame, message);
        if (frame.method) this.onMessage(frame);
        else if (frame.id !== undefined) this.#settle(frame.id, frame);
      } catch (error) {
        this.#log(`Ignored a message: ${messageOf(error)}: ${clip(JSON.stringify(message), 2000)}`);
      }
    }
    for (const id of [...this.#pendingCalls.keys()]) this.#settle(id, SERVER_CLOSED);
  }
}
