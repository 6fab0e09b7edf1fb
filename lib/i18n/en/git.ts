// Says in our own words why git failed. git's own output is about commands that the user never ran.

/** `subject` is the file, branch or program that git named. */
const causes = {
  missing: () => "git is not installed, or not on the PATH",
  hung: () => "git did not finish in time",
  killed: () => "git was killed before it had finished",
  locked: (file: string) => `another git process holds ${file}; if none is running, delete that file`,
  diskFull: () => "the disk is full",
  owner: (dir: string) =>
    `the repository ${dir} belongs to another user; if you trust it, add it to git's safe.directory`,
  notRepository: () => "the repository is gone, or its .git is damaged",
  config: (file: string) => `git cannot read its settings in ${file}`,
  index: () => `the repository's index is damaged; delete .git/index and run "git reset" to rebuild it`,
  damaged: () => `the repository is damaged or incomplete; "git fsck" shows what it lacks`,
  filter: (file: string) => `a filter that .gitattributes names, such as Git LFS, failed on ${file}`,
  identity: () => "git does not know who you are; set user.name and user.email",
  login: () => "the remote did not accept your login",
  unreachable: () => "the remote cannot be reached, or does not exist",
  behind: () => "the remote's branch has commits that the session's lacks",
  declined: (words: string) => `a hook or the remote declined the push${words && ` (${words})`}`,
  denied: (file: string) => `git is not allowed to read or write ${file || "the repository"}`,
  other: (words: string) => `git gave up${words && ` (${words})`}`,
};

export type GitCause = keyof typeof causes;

export function gitReason(cause: GitCause, subject: string): string {
  return causes[cause](subject);
}

export const gitErrors = {
  gitFailed: (cause: GitCause, subject: string) => `Cannot use the repository: ${gitReason(cause, subject)}.`,
  pushFailed: (cause: GitCause, subject: string) => `Not pushed: ${gitReason(cause, subject)}.`,
  gitStopsWorktree: (cause: GitCause, subject: string) => `Cannot prepare the worktree: ${gitReason(cause, subject)}.`,
};
