/** Put before every command. No rule of codex's allows it, so codex asks; a rule that forbids the rest still holds. */
export const NO_OP = ":; ";

/** Only the system's own shells: another program of that name could do anything with the line. */
const WRAPPED = /^\/(?:usr\/(?:local\/)?|opt\/homebrew\/)?bin\/(?:ba|da|z)?sh -l?c (.+)$/s;
const PIECE = /'([^']*)'|"((?:[^"\\$`]|\\.)*)"|([\w@%+=:,./-]+|\\')/gsy;

/** The line that the model wrote, out of codex's `/bin/bash -lc '...'`. Any other form is left whole. */
export function shellLine(command: string): string {
  const word = WRAPPED.exec(command)?.[1];
  const pieces = [...word?.matchAll(PIECE) ?? []];
  if (pieces.map(([source]) => source).join("") !== word) return command;
  const unescaped = (text: string): string => text.replace(/\\([\\"$`])/g, "$1");
  const line = pieces.map(([, single, double, bare]) => single ?? bare?.replace("\\", "") ?? unescaped(double!)).join(
    "",
  );
  return line.startsWith(NO_OP) ? line.slice(NO_OP.length) : line;
}
