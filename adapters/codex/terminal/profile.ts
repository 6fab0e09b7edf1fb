// Describes codex's terminal screens as patterns, with the keys that answer its dialogs.
import type { Profile } from "../../screen/profile.ts";

const r = String.raw;

// Only codex's own borders and markers start in the first column. Everything that it quotes is indented.
const INDENTED = r`(?:(?:  .*)?\n)`;
// Before 0.177 the input box has no border, so we make the status line below it begin with codex's state.
const BUSY_STATES = "Working|Thinking|Waiting";
const INPUT_BOX = r`(?:─{10,})?\n› ?(?<draft>.*(?:\n(?:  .*)?)*)\n(?:─{10,}|\n  (?:Ready|${BUSY_STATES})(?: .*)?)`;
// Releases before 0.177 also end the transcript with the time of the turn and a tip.
const LAST_ROWS = r`^(?:  \d\d?:\d\d(?: [AP]M)?\n\s*)?(?: +Tip: .*\n\s*)?\z`;
const FOOTER = r`(?:\n(?: .*)?)*`;
const MENU = r`(?<options>[› ] 1\. Yes.*\n(?:[› ] .*\n)+)\n?  Press enter to confirm or esc to cancel`;
const EDIT_QUESTION = r`  Would you like to make the following edits\?\n\n`;
const ANSWER_KEYS = { allow: ["y"], deny: ["Escape"] };

export const profile: Profile = {
  args: [
    // codex's shared server would run the work outside the session, and without these settings.
    "--no-daemon",
    ...["-c", "approvals_reviewer=user"],
    // With a terminal, the model could type further commands into an approved command.
    ...["-c", "features.unified_exec_tty=false"],
  ],
  refusedArgs: [
    "-a",
    "-s",
    "-C",
    "--ask-for-approval",
    "--sandbox",
    "--approve-for-me",
    "--not-so-yolo",
    "--full-auto",
    "--yolo",
    "--dangerously-bypass-approvals-and-sandbox",
    "--dangerously-bypass-hook-trust",
    "--cd",
    "--worktree",
    "--remote",
    "--cloud",
    "approval_policy",
    "approvals_reviewer",
    "sandbox_mode",
    "projects",
  ],
  modelFlag: "--model",
  newArgs: [],
  resumeArgs: ["resume", "{id}"],
  unjudged: [
    "web searches and image generation, which its provider runs, and loading a skill",
    "hooks, notify programs and MCP servers from your own config or a trusted one",
    "reads, tools, and commands that its settings allow, if an administrator turns hooks off; the session then warns",
  ],

  ready: `^${INPUT_BOX}${FOOTER}`,
  // While codex loads, it shows a box whose footer has only this hint, and it may then replace that box with a dialog.
  starting: r`^─{10,}\n  \? for shortcuts$|^\n  Starting(?: .*)?(?:\n .*)?`,
  placeholder: "Ask Codex to do anything",
  // A reply starts with the same bullet as the spinner, but has "Worked for" below it. The footer's first row quotes
  // the user.
  busy: r`^[•◦] .*esc to interrupt\).*\n(?:(?:  [^W].*)?\n)*${INPUT_BOX}${FOOTER}|` +
    r`^─{10,}(?:\n .*)*\n .*esc to interrupt|^\n  (?:${BUSY_STATES})(?: .*)?(?:\n .*)?`,
  echo: r`^› (?<text>.*(?:\n  .*)*)`,
  noise: r`^(?:[•◦] .*esc to interrupt\).*|  └ Tip: .*|[▸ ] Worked for .*)\n|${LAST_ROWS}`,
  interrupted: r`^■ Conversation interrupted.*(?:\n.+)*`,
  failed: r`^■ (?:[^C]|C[^o]|Co[^n]|Con[^v]).*(?:\n.+)*`,

  dialogs: {
    // The model writes the reason and could imitate a command in it, so everything after the reason's first row counts
    // as the command. The optional prefix is the no-op that our hook adds.
    command: {
      kind: "command",
      pattern: r`^  Would you like to run the following command\?\n\n(?:  Environment: local\n\n)?` +
        r`(?:  Reason: .*\n(?:  [^$].*\n)*\n)?  \$ (?:: [0-9a-f]{6}; )?(?<command>.*\n${INDENTED}*?)${MENU}`,
      ...ANSWER_KEYS,
    },
    // Only the heading shows that the edit affects a single file and is not a move.
    edit: {
      kind: "edit",
      pattern:
        r`^• (?:Added|Edited|Deleted) [^→\n]+ \(\+\d+ -\d+\)\n(?<diff>(?:    .*\n)*?)(?:    \+ Show details\n)?\n+` +
        r`${EDIT_QUESTION}  Description: .*\n  Destination: (?<path>.*\n(?:  .*\n)*)\n+${MENU}`,
      ...ANSWER_KEYS,
    },
    tool: { kind: "tool", pattern: r`^  (?:Would you like|Do you want) to .*\n${INDENTED}*?${MENU}`, ...ANSWER_KEYS },
    restricted: {
      kind: "notice",
      pattern: r`^  Folder access\n${INDENTED}*(?<options>[› ] 1\. Open restricted\n[› ] 2\. .*\n)\n  enter continue`,
      allow: ["select:Open restricted", "Enter"],
    },
    trust: {
      kind: "trust",
      pattern: r`^  Folder access\n(?<path>(?:  .*\n)+)\n  Trust this folder\?.*\n${INDENTED}*` +
        r`(?<options>[› ] 1\. Trust and continue\n[› ] 2\. .*\n)\n  enter continue`,
      allow: ["select:Trust and continue", "Enter"],
      deny: ["CtrlC"],
    },
    login: { kind: "login", pattern: r`^[> ] 1\. Sign in with ChatGPT(?:\n(?:[> ] .*)?)*` },
  },
};
