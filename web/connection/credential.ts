// This browser's credential. It is kept in local storage, which unlike a cookie belongs to one port.
import { Failure } from "../../lib/i18n/failure.ts";
import type { Credential } from "../../lib/protocol/web.ts";
import { stored } from "../parts/value.ts";

export const credential = stored<Credential | null>("credential", null);

/** Exchanges a link's one-time code for a credential. */
export async function pair(code: string): Promise<void> {
  const response = await fetch("/pair", { method: "POST", body: JSON.stringify({ code, previous: credential.get() }) });
  const answer = await response.json();
  if (!response.ok) throw new Failure(answer.error);
  if (answer.id !== credential.get()?.id) credential.set(answer);
}

/** Forgets the credential, unless another tab has paired again since this one read it. */
export function forgetCredential(refused: Credential): void {
  const latest = stored<Credential | null>("credential", null).get();
  credential.set(latest?.id === refused.id ? null : latest);
  if (credential.get()) return;
  for (const key of Object.keys(localStorage)) if (key.startsWith("draft:")) localStorage.removeItem(key);
}
