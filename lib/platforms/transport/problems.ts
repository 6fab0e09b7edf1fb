import { messageOf } from "../../core/async.ts";
import type { BotHealth } from "../../protocol/bots.ts";
import { SendError } from "../platform.ts";
import { codeOf, PlatformError } from "./http.ts";

type CallKind = "connection" | "webhook" | "receive" | "thread" | "send" | "buttons" | "download";
type Problem = NonNullable<BotHealth["problem"]>;

/** A bot's current problems. For each kind of call, the last failure is kept until a call of that kind succeeds. */
export class ProblemTracker<Cause extends string = string> {
  #current = new Map<CallKind, Problem>();

  constructor(
    private readonly log: (message: string) => void,
    private readonly causeOfCode: (code: string | null) => Cause | undefined,
    private readonly fixes: Record<Cause, string>,
  ) {}

  /** The problem to show. A connection problem comes first, because nothing else can be fixed without a connection. */
  get latest(): Problem | null {
    return this.#current.get("connection") ?? [...this.#current.values()].at(-1) ?? null;
  }

  record(kind: CallKind, error: unknown): void {
    const code = codeOf(error);
    const cause = error instanceof PlatformError ? this.causeOfCode(code) : undefined;
    const fix = cause ? this.fixes[cause] : null;
    this.#current.delete(kind);
    this.#current.set(kind, { code, message: messageOf(error), fix });
    this.log(`${kind} failed: ${describeError(error)}`);
  }

  clear(kind: CallKind): void {
    this.#current.delete(kind);
  }

  async track<T>(kind: CallKind, call: () => Promise<T>): Promise<T> {
    try {
      const result = await call();
      this.clear(kind);
      return result;
    } catch (error) {
      this.record(kind, error);
      throw error;
    }
  }
}

export function describeError(error: unknown): string {
  const code = codeOf(error);
  return code ? `${messageOf(error)} (${code})` : messageOf(error);
}

/**
 * Converts an error to what the outbox acts on. `cause` is the meaning of the platform's code, if that is known, and
 * `kinds` says how a cause affects a message. An unknown code gives a plain error, which is retried for a while.
 */
export function toSendError<Cause extends string>(
  error: unknown,
  cause: Cause | undefined,
  kinds: Partial<Record<Cause, SendError["kind"]>>,
): Error {
  if (!(error instanceof PlatformError)) return new Error(describeError(error));
  const kind = (cause && kinds[cause]) ?? (error.isTransient ? "later" : cause && "failed");
  if (!kind) return new Error(describeError(error));
  return new SendError(kind, describeError(error), kind === "later" ? error.retryAfterMs : 0);
}
