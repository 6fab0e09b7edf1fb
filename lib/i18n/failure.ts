// lib/i18n holds the text that users see. `en/` and `zh/` are the message catalogues, language.ts chooses between them,
// and notice.ts defines translatable notices.
// This file defines `Failure`, the error type that has an exit code and can be shown in either language.
import { messageOf } from "../core/async.ts";
import type { Language } from "../core/language.ts";
import { type Catalogue, en } from "./en/mod.ts";

const KINDS = {
  failed: { exitCode: 1, code: -32001 },
  check_failed: { exitCode: 1, code: -32008 },
  usage: { exitCode: 2, code: -32602 },
  config: { exitCode: 2, code: -32002 },
  not_found: { exitCode: 3, code: -32003 },
  timeout: { exitCode: 4, code: -32004 },
  unattended: { exitCode: 5, code: -32005 },
  usage_limit: { exitCode: 6, code: -32006 },
  agent_unavailable: { exitCode: 7, code: -32007 },
  budget: { exitCode: 8, code: -32009 },
  interrupted: { exitCode: 130, code: -32030 },
} as const;

export type FailureKind = keyof typeof KINDS;
type Errors = Catalogue["errors"];

/**
 * A JSON-RPC error. `key` and `args` let the receiver translate it into the reader's language. Errors that are specific
 * to an agent are in no catalogue, so they carry their own `translations`.
 */
export interface WireError {
  code: number;
  message: string;
  data: {
    kind: FailureKind;
    exitCode: number;
    key: string;
    args: unknown[];
    translations?: Partial<Record<Language, string>>;
  };
}

function formatError(catalogue: Catalogue, key: string, args: unknown[]): string | undefined {
  return (catalogue.errors as Record<string, (...args: never[]) => string>)[key]?.(...args as never[]);
}

/**
 * An error that the user can act on. It is sent over sockets without losing its details. Its `message` is in English.
 */
export class Failure extends Error {
  constructor(readonly wire: WireError, options?: ErrorOptions) {
    super(wire.message, options);
  }

  /** An error of another class can explain itself with a `toFailure` method. */
  static from(error: unknown): Failure {
    if (error instanceof Failure) return error;
    const explained = (error as { toFailure?(): Failure } | null)?.toFailure?.();
    return new Failure((explained ?? failure("failed", "unexpected", messageOf(error))).wire, { cause: error });
  }

  is(key: keyof Errors): boolean {
    return this.wire.data.key === key;
  }

  /** Returns the error in the form that `--json` prints. */
  toJSON(): { code: number; message: string; data: { kind: FailureKind; exitCode: number } } {
    const { code, message, data: { kind, exitCode } } = this.wire;
    return { code, message, data: { kind, exitCode } };
  }

  translate(catalogue: Catalogue): string {
    const { key, args, translations } = this.wire.data;
    return translations?.[catalogue.language as Language] ?? formatError(catalogue, key, args) ?? this.message;
  }
}

export function failure<K extends keyof Errors>(kind: FailureKind, key: K, ...args: Parameters<Errors[K]>): Failure {
  const { code, exitCode } = KINDS[kind];
  return new Failure({ code, message: formatError(en, key, args)!, data: { kind, exitCode, key, args } });
}

/** Makes a function like `failure`, for errors whose messages are kept in an agent's own folder. */
export function failureFactory<Words extends Record<string, (...args: never[]) => string>>(
  words: { en: Words; zh: NoInfer<Words> },
): <K extends keyof Words & string>(kind: FailureKind, key: K, ...args: Parameters<Words[K]>) => Failure {
  return (kind, key, ...args) => {
    const { code, exitCode } = KINDS[kind];
    const translations = { zh: words.zh[key]!(...args) };
    return new Failure({ code, message: words.en[key]!(...args), data: { kind, exitCode, key, args, translations } });
  };
}
