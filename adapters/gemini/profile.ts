// gemini's terminal profile: the arguments and screen patterns for pty mode.
import { UNJUDGED_CONFIGURED_PROGRAMS } from "../acp/adapter.ts";
import { CONFINED_GLOB, type Profile } from "../screen/profile.ts";

const r = String.raw;

// A sent message looks like the input box. Only the real box has a horizontal rule above it.
const BOX = r`─{10,}\n(?:(?: .*)?\n)*[▄─]{10,}\n > ?(?<draft>.*(?:\n(?:   .*)?)*)\n[▀─]{10,}(?:\n(?: .*)?)*`;
const HINTS = r`(?:(?: .*)?\n)*`;
const ROWS = r`(?:│.*\n)`;
const INSET = r`(?:│ │.*\n)`;
const CHANGE = r`│ ╭─.*\n(?<diff>${INSET}*)│ ╰─.*\n│ Apply this change\?.*\n${ROWS}*?`;
const MENU = r`(?<options>│ [● ] 1\. Allow once.*\n(?:│ [● ] .*\n)+)${ROWS}*╰─`;
const PLACE = r`(?: within (?<path>[^\s']+))?`;
const confirmationPattern = (tool: string, subject: string): string =>
  r`^╭─.*\n│ Action Required.*\n│ +│\n│ \? +${tool} .*\n│ +│\n│ ${subject} +│\n│ Do you want to proceed\? +│\n│ +│\n${MENU}`;
const ANSWER_KEYS = { allow: ["1"], deny: ["Escape"] };

export const profile: Profile = {
  args: ["--approval-mode", "default"],
  refusedArgs: [
    "-y",
    "--yolo",
    "--approval-mode",
    "--allowed-tools",
    "--policy",
    "--admin-policy",
    "--raw-output",
    "--worktree",
    "-w",
  ],
  modelFlag: "--model",
  newArgs: ["--session-id", "{id}"],
  resumeArgs: ["--resume", "{id}"],
  conversationFlags: ["-r", "--resume", "--session-id", "--session-file"],
  drawsTranscriptLate: true,
  unjudged: [
    UNJUDGED_CONFIGURED_PROGRAMS,
    "what an administrator's policy allows",
  ],

  ready: `^${BOX}`,
  placeholder: "Type your message or @path/to/file",
  starting: r`^ Gemini CLI is restarting.*\n(?:\n| {20}.*\n)*(?:${BOX})?|` +
    r`^ ?[⠀-⣿] Resuming session.*(?:\n(?:[ ─▄▀].*)?)*`,
  // gemini also counts as busy while it queues messages, which it does until its MCP servers have started.
  busy: r`^(?: [⠀-⣿] |ℹ .*\n+  Queued \(press ↑ to edit\):\n    ).*\n${HINTS}${BOX}`,
  echo: r`^[▄─]{10,}\n > (?<text>.*(?:\n(?:   .*)?)*)\n[▀─]{10,}`,
  noise: r`^(?: [⠀-⣿] .*| {20,}\? for shortcuts| Press Ctrl\+O .*)\n`,
  interrupted: r`^ℹ Request cancelled\.`,
  // The notice that a reply was truncated comes before that reply's last paragraph.
  failed: r`^✕ .*(?:\n(?:[ℹ ] .*)?)*|^ℹ ⚠\S* +Response (?:truncated|stopped) .*(?:\n(?:[✦ ] .*)?)*`,

  dialogs: {
    command: {
      kind: "command",
      pattern:
        r`^│ \? Shell .*\n(?:│  .*\n)*│ ╭─.*\n(?<command>${INSET}+)│ ╰─.*\n│ Allow execution.*\n${ROWS}*?${MENU}`,
      ...ANSWER_KEYS,
    },
    write: { kind: "edit", pattern: r`^│ \? WriteFile +Writing to (?<path>.*\S) +│\n${CHANGE}${MENU}`, ...ANSWER_KEYS },
    edit: { kind: "edit", pattern: r`^│ \? Edit +(?<path>[^:\n]+): .*\n(?:│  .*\n)*${CHANGE}${MENU}`, ...ANSWER_KEYS },
    read: { kind: "read", pattern: confirmationPattern("ReadFile", r`(?<path>.*\S)`), ...ANSWER_KEYS },
    list: { kind: "read", pattern: confirmationPattern("ReadFolder", r`(?<path>.*\S)`), ...ANSWER_KEYS },
    glob: {
      kind: "read",
      pattern: confirmationPattern("FindFiles", r`'${CONFINED_GLOB}'${PLACE}`),
      inDir: true,
      ...ANSWER_KEYS,
    },
    // A search that is limited to certain files does not match this pattern, so a person has to decide it.
    search: {
      kind: "read",
      pattern: confirmationPattern("SearchText", r`'(?<search>[^'\n]*)'${PLACE}`),
      inDir: true,
      ...ANSWER_KEYS,
    },
    webSearch: {
      kind: "tool",
      pattern: confirmationPattern("(?<tool>GoogleSearch)", r`(?<command>.*\S)`),
      ...ANSWER_KEYS,
    },
    tool: { kind: "tool", pattern: r`(?:\A|^╭─.*\n)${ROWS}*?${MENU}`, ...ANSWER_KEYS },
    trust: {
      kind: "trust",
      pattern: r`^ │ Do you trust the files in this folder\?.*\n(?: │.*\n)*` +
        r`(?<options> │ [● ] 1\. Trust folder.*\n(?: │ [● ] .*\n)*? │ [● ] 3\. Don't trust.*\n) │ +│\n ╰─`,
      allow: ["1"],
      deny: ["3"],
    },
    login: { kind: "login", pattern: r`^│ +How would you like to authenticate.*\n${ROWS}*╰─` },
  },
};
