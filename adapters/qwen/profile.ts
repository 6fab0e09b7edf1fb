// qwen's terminal profile: the arguments and screen patterns for pty mode.
import { UNJUDGED_CONFIGURED_PROGRAMS } from "../acp/adapter.ts";
import { CONFINED_GLOB, type Profile } from "../screen/profile.ts";

const r = String.raw;

// qwen's own markers are in the third column, a dialog's rows start in the fourth, and quoted text is indented further.
const QUOTED = r`(?:(?:    .*)?\n)`;
const BODY = r`(?:(?:   .*)?\n)`;
const BOX = r`─{10,}.*\n> ?(?<draft>.*(?:\n(?:  .*)?)*)\n─{10,}`;
const FOOTER = r`(?:\n(?: .*)?)*`;
const WAITING = r`\n(?:(?:  .*|Press ctrl-s .*)?\n)*  . Waiting for user confirmation`;
const MENU = r`(?<options>   [› ] 1\. Yes, allow once\n(?:   [› ] .*\n)+)${WAITING}`;
const COMMAND = r`(?<command>${QUOTED}+)   Allow execution of: .*\n(?:   \S.*\n)*\n`;
const searchDialogPattern = (tool: string, pattern: string): string =>
  r`^  \? ${tool} .*←\n\n? +'${pattern}'(?: in (?<path>[^\s'(]+))?\n\n?   Do you want to proceed\?\n\n${MENU}`;
/** Denying uses Escape, because "3" refuses an edit but allows a command permanently. */
const ANSWER_KEYS = { allow: ["1"], deny: ["Escape"] };

export const profile: Profile = {
  args: ["--approval-mode", "default"],
  refusedArgs: [
    "-y",
    "--yolo",
    "--approval-mode",
    "--allowed-tools",
    "--bare",
    "--safe-mode",
    "--input-file",
    "--worktree",
  ],
  modelFlag: "--model",
  newArgs: ["--session-id", "{id}"],
  resumeArgs: ["--resume", "{id}"],
  conversationFlags: ["-c", "-r", "--continue", "--resume", "--session-id"],
  unjudged: [
    UNJUDGED_CONFIGURED_PROGRAMS,
    "its own to-do lists, plans and skills",
  ],

  ready: `^${BOX}${FOOTER}`,
  placeholder: "Type your message or @path/to/file",
  busy: r`(?:^  [⠀-⣿] .*\n(?:(?:  .*)?\n){0,3}${BOX}|^─{10,}(?:\n .*)*\n  Enter to steer.*)${FOOTER}`,
  echo: r`^  > (?<text>.*(?:\n    .*)*)`,
  noise: r`^  [⠀-⣿] .*\n`,
  interrupted: r`^  ●\S? Request cancelled\.(?:\n  - .*)*`,
  failed: r`^  ✕\S? .*(?:\n    .*)*|^  ●\S? ⚠\S* +Response (?:truncated|stopped) .*`,

  dialogs: {
    // The heading names any other working folder in brackets, but the model's own text can appear there too.
    command: { kind: "command", pattern: r`^  \? Shell [^\[\n]*←\n\n${COMMAND}${MENU}`, inDir: true, ...ANSWER_KEYS },
    shell: { kind: "command", pattern: r`^  \? Shell .*\n(?:    \S.*\n)*\n${COMMAND}${MENU}`, ...ANSWER_KEYS },
    write: {
      kind: "edit",
      pattern: r`^  \? WriteFile Writing to (?<path>.*\S) +←\n\n(?<diff>${BODY}*)   Apply this change\?\n\n${MENU}`,
      ...ANSWER_KEYS,
    },
    edit: {
      kind: "edit",
      pattern: r`^  \? Edit (?<path>[^:\n]*[^:\s])(?:: .*)? +←\n(?<diff>${BODY}*)   Apply this change\?\n\n${MENU}`,
      ...ANSWER_KEYS,
    },
    read: {
      kind: "read",
      pattern:
        r`^  \? ReadFile (?<path>\S+)(?: \((?:from )?lines? [\d-]+\))? +←\n${QUOTED}*   Do you want to proceed\?\n\n${MENU}`,
      ...ANSWER_KEYS,
    },
    glob: { kind: "read", pattern: searchDialogPattern("Glob", CONFINED_GLOB), inDir: true, ...ANSWER_KEYS },
    // A search that is limited to certain files does not match this pattern, so a person has to decide it.
    search: { kind: "read", pattern: searchDialogPattern("Grep", r`(?<search>[^'\n]*)`), inDir: true, ...ANSWER_KEYS },
    question: {
      kind: "question",
      pattern: r`^  \? AskUserQuestion Ask user 1 question.*\n\n   .*\n\n(?<question>(?:   \S.*\n)+)\n` +
        r`(?<options>   [❯ ] 1\. [^\[].*\n(?:   .*\n)*)   [❯ ] \d\. .*\n\n+   ↑/↓: Navigate .*\n${WAITING}`,
      choose: ["{number}"],
      write: ["{number}", "text:{text}", "Enter"],
      deny: ["Escape"],
    },
    tool: { kind: "tool", pattern: r`(?:\A|^  \? (?<tool>\S+).*\n)${BODY}*${MENU}`, ...ANSWER_KEYS },
    login: { kind: "login", pattern: r`^ *│ (?:Connect a Provider|Do you trust this folder).*(?:\n *│.*)*\n *[└╰]─` },
  },
};
