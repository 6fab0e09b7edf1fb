// Works out from git's output why it failed.
import { clip } from "../core/text/escape.ts";
import type { GitCause } from "../i18n/en/git.ts";

const MAX_SUBJECT_CHARS = 300;

/** The first match decides. A pattern's group captures the subject. */
const PATTERNS: [GitCause, RegExp][] = [
  ["missing", /^git is not on the PATH/],
  ["hung", /^no answer within/],
  ["diskFull", /No space left on device|Disk quota exceeded|Out of diskspace/i],
  ["locked", /Unable to create '(.*\.lock)': File exists/],
  ["owner", /dubious ownership in repository at '(.*)'/],
  ["config", /bad config line \d+ in (?:file )?(.*)/],
  ["filter", /^(?:fatal|error): (.*): (?:smudge|clean) filter .* failed/m],
  ["identity", /Please tell me who you are|empty ident name/],
  ["login", /Authentication failed|could not read (?:Username|Password)|Permission denied \(|returned error: 40[13]/],
  ["unreachable", /Could not read from remote|unable to access '\w+:\/\/|repository '.*' not found/],
  ["behind", /\[rejected\].*\((?:fetch first|non-fast-forward|stale info)\)/],
  ["declined", /failed to push some refs/],
  ["notRepository", /not a git repository|invalid gitfile format/],
  ["index", /index file (?:corrupt|smaller than expected)|bad index file/],
  ["denied", /(?:'([^'\n]*)'|"([^"\n]*)"\))?: (?:Permission denied|Read-only file system)|insufficient permission/],
  [
    "damaged",
    /is corrupt|object file .* is empty|bad (?:tree )?object|unable to read (?:tree|sha1|[0-9a-f]{40})|broken ref|reference broken|invalid object|Could not read [0-9a-f]{40}/,
  ],
];

function withoutLabel(line: string): string {
  return line.replace(/^((fatal|error|warning|remote): *)+/i, "").replace(/[.:\s]+$/, "");
}

/** Returns the cause and its subject. Of an unknown cause, the subject is the one sentence in which git names it. */
export function gitCauseOf(stderr: string, exitCode: number | null): [GitCause, string] {
  const lines = stderr.split("\n").map((line) => line.trim());
  for (const [cause, pattern] of PATTERNS) {
    const match = pattern.exec(stderr);
    if (!match) continue;
    // What a hook has printed is the reason for its refusal.
    const subject = cause === "declined"
      ? lines.filter((line) => !/^(hint:|To |! |error: failed to push)/.test(line)).map(withoutLabel).filter(Boolean)
        .slice(-3).join("; ")
      : match[1] ?? match[2] ?? "";
    return [cause, clip(subject, MAX_SUBJECT_CHARS)];
  }
  const line = lines.find((line) => /^(fatal|error):/.test(line)) ?? lines.findLast(Boolean);
  // git's own exit codes end at 129, which stands for bad usage.
  if ((exitCode ?? 0) > 129) return ["killed", ""];
  return ["other", clip(withoutLabel(line ?? ""), MAX_SUBJECT_CHARS)];
}
