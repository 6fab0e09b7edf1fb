// Changing text that the model has seen without its BOM and carriage returns.

/** With the line ending that most of `original` has. */
function endedLike(original: string, text: string): string {
  const count = (ending: string): number => original.split(ending).length - 1;
  const plain = text.replaceAll("\r\n", "\n");
  return count("\r\n") * 2 > count("\n") ? plain.replaceAll("\n", "\r\n") : plain;
}

/** New content for a whole file, in the form that the file has. */
export function rewritten(original: string, content: string): string {
  const bom = original.startsWith("\ufeff") && !content.startsWith("\ufeff") ? "\ufeff" : "";
  return bom + (original.includes("\n") && !content.includes("\r\n") ? endedLike(original, content) : content);
}

/** Whatever lies outside the matches stays exactly as it is, also where line endings are mixed. */
export function replaced(original: string, old: string, replacement: string, { all = false } = {}): string {
  const [plain, wanted] = [original.replaceAll("\r\n", "\n"), old.replaceAll("\r\n", "\n")];
  const first = plain.indexOf(wanted);
  if (first < 0) throw new Error("old_string is not in the file. It must match exactly, with its indentation.");
  if (!all && plain.includes(wanted, first + 1)) {
    throw new Error("old_string is in the file more than once. Add lines around it, or set replace_all.");
  }
  let at = 0;
  const take = (length: number): string => {
    const start = at;
    for (let taken = 0; taken < length; taken++) at += original.startsWith("\r\n", at) ? 2 : 1;
    return original.slice(start, at);
  };
  return plain.split(wanted).map((between) => {
    const kept = take(between.length);
    take(wanted.length);
    return kept;
  }).join(endedLike(original, replacement));
}
