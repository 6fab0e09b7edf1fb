export function randomHex(digits: number): string {
  return crypto.getRandomValues(new Uint8Array(digits / 2)).toHex();
}

export function newSessionId(): string {
  return `cm_${randomHex(12)}`;
}

export function isSessionId(text: string): boolean {
  return /^cm_[0-9a-f]{12}$/.test(text);
}

export function newTurnId(): string {
  return `turn_${randomHex(8)}`;
}

export function newRunId(): string {
  return `run_${randomHex(12)}`;
}

export function newScheduleId(): string {
  return `sch_${randomHex(12)}`;
}

/** Returns the only id that starts with the selector, with or without the id's type prefix (such as `cm_`). */
export function findByIdOrPrefix(ids: string[], selector: string): string | undefined {
  const found = ids.filter((id) => selector && (id.startsWith(selector) || id.split("_")[1]!.startsWith(selector)));
  return found.length === 1 ? found[0] : undefined;
}

export function newRequestId(sessionId: string): string {
  return `${sessionId}:per_${randomHex(8)}`;
}

/** Returns whether the text is the part of a request's id that follows the session's. */
export function isBareRequestId(text: string): boolean {
  return /^per_[0-9a-f]{8}$/.test(text);
}

/** A session name must be safe in any command line, and must not look like an id or a flag. */
export function isValidSessionName(name: string): boolean {
  return /^(?!cm_)[\p{L}\p{N}\p{So}_][\p{L}\p{N}\p{M}\p{So}_.@+/ -]{0,63}$/u.test(name) && !name.endsWith(" ");
}
