/** A time that an agent gave in ms. Null for one that no date can hold, on which `toISOString` would throw. */
export function isoTime(ms: number): string | null {
  return new Date(ms).toJSON();
}
