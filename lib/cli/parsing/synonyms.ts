/** What other programs call our commands and subcommands. The first name that exists in that place is suggested. */
const SYNONYMS: Record<string, string[]> = {
  ls: ["list"],
  ps: ["list"],
  sessions: ["list"],
  stop: ["kill", "cancel", "remove"],
  kill: ["cancel", "remove"],
  cancel: ["abort", "remove"],
  interrupt: ["abort"],
  rm: ["discard", "remove", "cancel", "revoke", "forget"],
  remove: ["discard", "cancel", "revoke", "forget"],
  delete: ["discard", "remove", "cancel", "revoke", "forget"],
  new: ["start", "add"],
  create: ["start", "add"],
  send: ["say"],
  continue: ["resume"],
  approve: ["allow"],
  reject: ["deny"],
  show: ["status", "list"],
  tail: ["logs"],
  agents: ["adapters"],
  console: ["tui"],
};

/** Returns the command that an unknown word stands for, if any. */
export function synonymOf(word: string, exists: (name: string) => boolean): string | undefined {
  return Object.hasOwn(SYNONYMS, word) ? SYNONYMS[word]!.find(exists) : undefined;
}
