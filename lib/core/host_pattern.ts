const HOST_PATTERN = /^(\*|(\*\.)?[a-z\d_-]+(\.[a-z\d_-]+)*|\[[\da-f:.]+\])(:\d{1,5})?$/i;

/** Whether the text is a host's name or address, with an optional port. `*` can stand for the first parts of a name. */
export function isHostPattern(text: string): boolean {
  return text.length <= 260 && HOST_PATTERN.test(text);
}
