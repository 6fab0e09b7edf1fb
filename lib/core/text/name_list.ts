/** Joins names for a message of one line, and leaves out those past the limit. */
export function nameList(names: string[], limit = 10): string {
  return names.slice(0, limit).join(", ") + (names.length > limit ? ", …" : "");
}
