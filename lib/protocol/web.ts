// What a browser and the web app's server say to each other, besides the daemon's methods.
import type { Language } from "../core/language.ts";
import type { Signature } from "./method.ts";

/** A paired browser. */
export interface WebDevice {
  id: string;
  name: string;
  readOnly: boolean;
  pairedAt: string;
  lastSeenAt: string;
  /** Whether it gets push notifications. */
  notified: boolean;
}

/** What a browser gets for its one-time code. Only the browser keeps the secret. */
export interface Credential {
  id: string;
  secret: string;
}

export interface PushTarget {
  endpoint: string;
  keys: { p256dh: string; auth: string };
  language: Language;
}

export interface PushMessage {
  title: string;
  body: string;
  /** The view that a tap opens. */
  path: string;
}

/** The calls that are about the calling device itself. */
export interface DeviceApi {
  device: Signature<object, WebDevice & { language: Language | null }>;
  /** Shows that the connection is alive. A device gets no notifications while its page is `visible`. */
  ping: Signature<{ visible: boolean }, null>;
  pushKey: Signature<object, string>;
  setPush: Signature<{ target: PushTarget | null }, null>;
  signOut: Signature<object, null>;
}

/** The WebSocket's close code for a device that is unknown or revoked. */
export const CLOSE_UNPAIRED = 4401;
/** The close code for a connection that comes from inside a session. */
export const CLOSE_NOT_A_PERSON = 4403;

/** Returns the SHA-256 digest in hex. */
export async function digestOf(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Returns what the server answers to a browser's nonce, before the browser sends its secret. While the daemon is down
 * another program can take its port, and a page that reconnects must not hand the secret to that program.
 */
export async function serverProof(secretHash: string, nonce: string): Promise<string> {
  return await digestOf(secretHash + await digestOf(nonce));
}
