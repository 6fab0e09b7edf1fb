/** A host's name or address, with an optional port. `*` can stand for the first parts of a name. */
export const HOST_PATTERN = /^(?=.{1,260}$)(\*|(\*\.)?[\w-]+(\.[\w-]+)*|\[[\dA-Fa-f:.]+\])(:\d{1,5})?$/;

export function isHostPattern(text: string): boolean {
  return HOST_PATTERN.test(text);
}
