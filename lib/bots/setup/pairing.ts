// Recognises the one-time code that a person sends from their own account during `bots setup`.
import type { InboundMessage } from "../../platforms/platform.ts";
import { isSameSecret } from "../../secrets/compare.ts";

export class Pairing {
  /** The first message with the code. */
  readonly message: Promise<InboundMessage>;
  #resolve: (message: InboundMessage) => void;
  #takenId: string | null = null;

  /** The code is worthless once `signal` has aborted. */
  constructor(private readonly code: string, private readonly signal: AbortSignal) {
    ({ promise: this.message, resolve: this.#resolve } = Promise.withResolvers<InboundMessage>());
  }

  /** Whether this is the message with the code, or a redelivery of it. Such a message is not handled any further. */
  takes(message: InboundMessage): boolean {
    if (this.#takenId !== null) return message.id === this.#takenId;
    const lastWord = message.text.trim().split(/\s+/).at(-1)!;
    if (this.signal.aborted || !isSameSecret(lastWord.toLowerCase(), this.code.toLowerCase())) return false;
    this.#takenId = message.id;
    this.#resolve(message);
    return true;
  }
}
