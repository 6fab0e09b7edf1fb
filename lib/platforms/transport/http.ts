// HTTP calls to a platform. Its URLs contain session ids and tickets, and Deno quotes URLs in errors, so every error is
// scrubbed before it is passed on.
import * as v from "valibot";
import { messageOf } from "../../core/async.ts";
import { clip, escapeLine } from "../../core/text/escape.ts";
import { redact } from "../../secrets/detect.ts";

/** Platforms answer within a second or two. After this long, the network is assumed to be down. */
const CALL_TIMEOUT_MS = 15_000;
const MAX_ERROR_CHARS = 300;
const MAX_RETRY_AFTER_MS = 3600_000;

export class PlatformError extends Error {
  /**
   * `code` is the platform's error code, or our name for an error that we detected. `status` is the HTTP status, or
   * null if there was no response.
   */
  constructor(
    readonly code: string | null,
    message: string,
    readonly status: number | null = null,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }

  /** Whether the same call may succeed later without any change. */
  get isTransient(): boolean {
    return this.status === null ? this.code === null : this.status === 429 || this.status >= 500;
  }
}

export function codeOf(error: unknown): string | null {
  return error instanceof PlatformError ? error.code : null;
}

/** Turns text into one line that is safe to log, without the query of any URL and without the `secrets`. */
export function scrub(text: string, secrets: string[] = []): string {
  return clip(escapeLine(redact(text.replace(/\?[\w-]+=[^\s)]*/g, ""), secrets)), MAX_ERROR_CHARS);
}

export function unreachableError(url: URL, error: unknown, secrets: string[] = []): PlatformError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  return new PlatformError(null, `cannot reach ${url.host}: ${scrub(messageOf(cause), secrets)}`);
}

/** Parses JSON. Returns null unless the text is valid JSON that matches the schema. */
export function readJson<S extends v.GenericSchema>(schema: S, text: string): v.InferOutput<S> | null {
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  return result.success ? result.output : null;
}

const ErrorCode = v.fallback(v.nullish(v.union([v.string(), v.number()])), null);
const ErrorText = v.fallback(v.nullish(v.string()), null);
/**
 * The error fields of a response. Each platform has an older and a newer error format, and may send either with HTTP
 * 200.
 */
const ErrorFields = v.object({
  err_code: ErrorCode,
  errcode: ErrorCode,
  code: ErrorCode,
  errmsg: ErrorText,
  message: ErrorText,
  msg: ErrorText,
});

/** What a response says about why a call was refused. */
export interface Refusal {
  code: string;
  message: string | null;
  retryAfterSeconds?: number;
}

/** Reads the error formats of Feishu, DingTalk and QQ. Of several codes, the first that `isKnown` counts. */
export function readCodedRefusal(text: string, isKnown: (code: string) => boolean = () => true): Refusal | null {
  const fields = readJson(ErrorFields, text);
  if (!fields) return null;
  const given = [fields.err_code, fields.errcode, fields.code].filter((code) => code && code !== "0").map(String);
  const code = given.find(isKnown) ?? given[0];
  if (!code) return null;
  const others = given.filter((other) => other !== code).map((other) => `[${other}]`);
  return { code, message: [fields.errmsg ?? fields.message ?? fields.msg, ...others].join(" ").trim() || null };
}

export interface JsonCall<S> {
  method?: "GET" | "POST" | "PUT" | "PATCH";
  headers?: Record<string, string>;
  body?: unknown;
  /** The schema of a successful response. */
  answer: S;
  /** Values to mask if the platform quotes them in an error. */
  secrets?: string[];
  /** Returns null unless the response's body is a refusal. */
  readRefusal?(text: string): Refusal | null;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/**
 * Makes a JSON call, and throws a `PlatformError` if it fails. A redirect counts as a failure, because following it
 * would send the token elsewhere.
 */
export async function callJson<S extends v.GenericSchema>(url: URL, call: JsonCall<S>): Promise<v.InferOutput<S>> {
  const secrets = [...call.secrets ?? [], ...url.searchParams.values()];
  const timeout = AbortSignal.timeout(call.timeoutMs ?? CALL_TIMEOUT_MS);
  let response: Response, text: string;
  try {
    response = await fetch(url, {
      method: call.method ?? "POST",
      headers: { "content-type": "application/json", accept: "application/json", ...call.headers },
      body: JSON.stringify(call.body),
      redirect: "manual",
      signal: call.signal ? AbortSignal.any([call.signal, timeout]) : timeout,
    });
    text = await response.text() || "{}";
  } catch (error) {
    throw unreachableError(url, error, secrets);
  }
  const refusal = (call.readRefusal ?? readCodedRefusal)(text);
  if (refusal || !response.ok) {
    const { status, headers } = response;
    const message = refusal?.message ?? readJson(ErrorFields, text)?.message ?? `${url.host} answered HTTP ${status}`;
    const wait = refusal?.retryAfterSeconds ??
      Number(headers.get("retry-after") ?? headers.get("x-ogw-ratelimit-reset"));
    const waitMs = wait > 0 ? Math.min(wait * 1000, MAX_RETRY_AFTER_MS) : 0;
    throw new PlatformError(escapeLine(refusal?.code ?? String(status)), scrub(message, secrets), status, waitMs);
  }
  const answer = readJson(call.answer, text);
  // This happens, for example, when the login page of a hotel's network answers.
  if (answer === null) throw new PlatformError(null, `${url.host} sent a response that is not in the API's format`);
  return answer;
}

/** Appends a path to a base URL, which may have a path of its own. */
export function joinUrl(base: string, path: string): URL {
  return new URL(base.replace(/\/+$/, "") + path);
}
