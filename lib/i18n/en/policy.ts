/** Why the policy gave its verdict. */
export const policyEn = {
  recursiveRemove: () => "It removes files recursively, by force.",
  removeOutside: () => "It removes a folder that is not inside the workspace.",
  deleteData: () => "It deletes data or resources, and that may not be reversible.",
  defaultBranch: () => "It pushes to the remote's default branch.",
  otherCheckout: () => "It changes your own checkout, or another session's worktree.",
  discardWork: () => "It discards uncommitted changes, a stash, or commits.",
  privilege: () => "It runs as another user.",
  forcePush: () => "It overwrites or deletes history on a remote.",
  hardReset: () => "It discards uncommitted changes.",
  forcedClean: () => "It deletes untracked files.",
  openPermissions: () => "It lets everyone write to a file, or run it as its owner.",
  downloadToShell: () => "It runs code straight from the network.",
  sshFiles: () => "It changes SSH keys or settings.",
  systemFiles: () => "It changes the system's files.",
  startupFiles: () => "It changes what runs when a shell starts, at login or on a schedule.",
  gitHooks: () => "It changes git's hooks, which run later without asking.",
  gitConfig: () => "It changes git's settings, which can name commands to run.",
  agentSettings: () => "It changes a coding agent's own permissions.",
  rawDisk: () => "It copies raw data, or writes to a device.",
  formatDisk: () => "It formats, erases or repartitions a disk.",
  shutdown: () => "It shuts down or restarts the machine.",
  publish: () => "It publishes a package, or withdraws one.",
  forkBomb: () => "It starts an unlimited number of processes (a fork bomb).",
  selfApproval: () => "The agent would answer its own requests, or widen its own permissions.",
  codemonkeyFiles: () => "It changes CodeMonkey's home or project file, or reads its credentials.",
  denied: (pattern: string) => `It matches "${pattern}" in permission.deny.`,

  readOnly: () => "It only reads inside the workspace.",
  workingFiles: () => "It only writes the agent's own working notes.",
  allowed: (pattern: string) => `It matches "${pattern}" in permission.allow.`,
  ownRule: (rule: string) => `The agent's own settings have the rule "${rule}".`,
  granted: (pattern: string) => `It matches the grant "${pattern}".`,
  confined: () => "It runs confined, and can change only the session's own tree.",
  ownTree: () => "It stays within the session's own tree.",
  hostAllowed: (pattern: string) => `It matches the allowed host "${pattern}".`,

  runsOutside: (reason: string) => `It would run outside confinement, with all your access. ${reason}`,
  askedToLeave: () => "The agent asks for that, and no rule can approve it.",
  takesAlong: (command: string) => `"${command}" would run there too, and no rule can approve that.`,
  newHost: (host: string) => `A confined command connects to ${host} for the first time.`,
  privateHost: (host: string, address: string) =>
    `A confined command connects to ${host}, at the loopback or private address ${address}.`,
  noRule: (subject: string) => `No rule or grant covers "${subject}".`,
  readsOutside: (path: string) => `It reads ${path}, which is not known to be inside the workspace.`,
  readsSecret: (path: string) => `It reads ${path}, which may hold secrets.`,
  mayReadSecret: (path: string) =>
    `The files that it prints are unknown and could include ${path}, which may hold secrets.`,
  readsListed: () => "It reads the files that another command lists, and those may hold secrets.",
  tooManyFiles: (path: string) => `It reads too many files in ${path} to check them for secrets.`,
  writes: (path: string) => `It writes ${path}.`,
  namesProtected: (path: string) => `It may change ${path}, which is protected.`,
  unparsed: (problem: string) => `It cannot be parsed: ${problem}.`,
  computed: (subject: string) => `What "${subject}" does is only known when it runs.`,
  unknownFolder: (path: string) => `Its working folder is unknown, so "${path}" cannot be resolved.`,
  tooComplex: () => "It is too large, or too deeply nested, to be checked.",
  plan: () => "Leaving plan mode is for a person to decide.",
  incomplete: () => "The screen may not show all of it.",
  unspecified: () => "The agent did not say what it would run or touch.",
};

export type PolicyCatalogue = typeof policyEn;

/** A message that can be stored and sent, and formatted later in the reader's language. */
export type Reason = {
  [Key in keyof PolicyCatalogue]: { key: Key; args: Parameters<PolicyCatalogue[Key]> };
}[keyof PolicyCatalogue];

/** If `confined` is false, the text begins by saying that the command leaves confinement. */
export function wordReason(catalogue: PolicyCatalogue, { key, args }: Reason, confined?: boolean): string {
  const text = (catalogue[key] as (...args: string[]) => string)(...args);
  return confined === false ? catalogue.runsOutside(text) : text;
}
