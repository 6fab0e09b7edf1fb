import type { CommandName } from "../incoming/parse.ts";

const commands: Record<CommandName, [form: string, purpose: string]> = {
  new: [
    '/new <agent> <dir> [--name N] [--model M] [--mode native|hybrid|pty] [--sandbox none|worktree] [--base REF] [--branch B] [--from ID] [--check "…"] [--prompt "…"] [--deny-all|--ask|--approve-reads|--approve-edits|--auto|--approve-all]',
    "start a session, and select it",
  ],
  use: ["/use <id>", "select a session"],
  close: ["/close", "leave the session, which keeps running"],
  exit: ["/exit [id]", "end a session"],
  resume: ["/resume <id>", "start an ended session again"],
  list: ["/list", "the running sessions"],
  history: ["/history", "the sessions that have ended"],
  status: ["/status [id] [raw]", "its state"],
  summary: ["/summary [id] [minutes] [raw]", "done, doing, blocked, next"],
  progress: ["/progress [id] [raw]", "its latest tool calls"],
  jobs: ["/jobs [id] [raw], /jobs stop [id] <job>", "list its jobs, or stop one"],
  screen: ["/screen [id] [raw]", "its screen"],
  diff: ["/diff [id] [--turn N] [raw]", "its changes"],
  reply: ["/reply [id] [raw]", "the agent's last answer"],
  more: ["/more", "the next part of a long answer"],
  say: ["/say <id> <message>", "send a message to any session"],
  keys: ["/keys [id] <command or keys…>", "type into its terminal"],
  abort: ["/abort [id]", "interrupt the turn"],
  compare: ["/compare <id> <id>…", "files, lines, check, time and tokens of each"],
  check: ["/check [id]", "run the project's check on its work"],
  undo: ["/undo [id] [--to N]", "put its files back as they were before a turn"],
  sync: ["/sync [id] [--with REF]", "bring the target branch into its worktree"],
  merge: [
    '/merge [id] [--squash] [--done] [-m "…"] [--now] [--skip-check]',
    "merge what /diff showed into your checkout",
  ],
  pr: ['/pr [id] [--draft] [--title "…"]', "push it, and open or update its pull request"],
  discard: ["/discard [id]", "end it, and remove its worktree and branch"],
  "set-mode": ["/set-mode [id] <mode>", "switch the agent's own mode"],
  set: ["/set [id] <key> <value>", "change one of the agent's settings"],
  perms: ["/perms [id]", "the pending requests"],
  show: ["/show <request> [raw]", "all of a request"],
  allow: ["/allow <request>", "approve once"],
  always: ["/always <request>", "approve this and similar requests"],
  deny: ["/deny <request> [reason]", "refuse"],
  ok: ["/ok", "run a transcript, or a message that came late"],
  whoami: ["/whoami", "your ids, for the config"],
  help: ["/help", "this list"],
};

export const chatEn = {
  commands,
  helpEnd:
    "With a session selected, every message that does not start with / goes to its agent. raw leaves secrets unmasked.",
  usage: (form: string) => `Usage: ${form}`,
  unknownCommand: (word: string, selected: boolean) =>
    `There is no command /${word}. See /help.${
      selected ? ` For the agent's own command, send /keys /${word}, or /say /${word} if it has no terminal.` : ""
    }`,
  noSelection: "No session is selected. Send /new <agent> <dir>, or /list and then /use <id>. See /help.",
  noSessions: "No sessions are running. Start one with /new <agent> <dir>.",
  messagesGo: "Your messages now go to it.",
  messageResumes: "Your next message resumes it.",
  receipt: (status: string, id: string) => `→ ${id}: ${status}`,
  empty: "That message had no text. See /help.",
  unsupported: (kind: string) => `A message of the kind "${kind}" cannot be forwarded. Send text, an image or voice.`,
  tooMany: (limit: number) =>
    `${limit} messages are waiting already, so this one was not accepted. Send it again later.`,
  unfinished: (start: string) =>
    `The daemon stopped while it handled your message "${start}". Check with /list or /summary, and send it again if it did not run.`,
  stranger: "You are not on this bot's allowlist. Send /whoami for the lines that its owner has to add.",
  strangerTapped: "Nothing was decided: you are not on this bot's allowlist. Send /whoami to the bot.",
  pasteInto: (section: string) => `Paste into "${section}" in CodeMonkey's config.json:`,
  tapTaken: "Your answer is being sent.",

  stale: (age: string) => `This message arrived ${age} late, so it has not run:`,
  misdirected: "The command before it failed, so this message has not run:",
  confirmHeld: (count: number) =>
    count > 1 ? `Send /ok to run all ${count} held messages, in order.` : "Send /ok to run it.",
  staleOk: "This /ok arrived late, so it confirms nothing. Send it again if you still mean it.",
  nothingToConfirm: "There is nothing to confirm.",
  heard: (text: string) => `I heard:\n${text}\nSend /ok to run it, or record again.`,
  heardNothing: "No words were recognised in that recording.",
  voiceTooLong: (seconds: number) => `That recording is over ${seconds} s. Send a shorter one.`,
  noTranscriber: "This recording came without a transcript. Set bots.transcriber in the config, or type the message.",
  notTranscribed: (reason: string, suggest: boolean) =>
    `Cannot transcribe that recording: ${reason}${
      suggest ? "\nbots.transcriber in the config can name another service." : ""
    }`,

  more: (characters: number) => `… ${characters} more characters: send /more`,
  masked: (original: string | null) =>
    `Secrets in that answer are hidden.${original ? ` To show them to everyone in this chat: ${original}` : ""}`,
  rawNotKept: "The daemon stopped before a raw answer was delivered, and those are not stored. Ask for it again.",
  secretsLost: (original: string) =>
    `That session's secrets are no longer known, so they cannot be hidden. To show it to everyone in this chat: ${original}`,
  secretFile: "(Not shown: this file's name suggests that it holds secrets.)",
  noMore: "There is no more.",
  morePending: (count: number) => `${count} more are pending. Answer these, then send /perms again.`,
  notPending: (request: string) => `${request} is not pending. See /perms.`,
  earlierCalls: (count: number) => `… ${count} earlier calls`,
  blankScreen: "(The screen is blank.)",
  noReply: (id: string) => `No answer was recorded. Try /screen ${id}`,

  asks: (who: string) => `${who} asks:`,
  answerHint: (id: string) => `Answer with a number or text: /say ${id} <answer>`,
  keysHint: (id: string) => `This needs key presses: /screen ${id}, then /keys ${id} <keys…>`,
  failed: (who: string) => `${who} has failed:`,
  crashed: (exit: string) => `The agent ended by itself (${exit}). A message resumes it.`,
  turnDone: "The turn is done.",
  turnHint: (id: string, terminal: boolean, changed: boolean) =>
    `/${terminal ? "screen" : "reply"} ${id}${changed ? `\n/diff ${id}` : ""}`,
  dropped: (count: number) => `Older messages waited too long to be sent, and were dropped: ${count}. See /list.`,
  notSent: (reason: string, request: string | null) =>
    request
      ? `The request ${request} is waiting, but its card could not be sent (${reason}). Read it with "codemonkey perms".`
      : `A message could not be sent (${reason}).`,

  card: {
    risks: { normal: "Risk: normal", unknown: "Risk: NOT UNDERSTOOD", danger: "Risk: DANGER" },
    buttons: { allow: "Allow", always: "Always", deny: "Deny" },
    cut: (characters: number, id: string) =>
      `⚠ CUT: ${characters} characters are not shown. Read them before you approve: /show ${id}`,
    cutHere: "… [cut]",
    masked: (id: string) => `What looks like a secret is masked as ********. To see it: /show ${id} raw`,
    maskedCode: (id: string) =>
      `⚠ The part masked as ******** holds shell syntax, and may run commands. Read it before you approve: /show ${id} raw`,
    secretFile: (id: string) =>
      `⚠ The change is not shown, as the file's name suggests that it holds secrets. To see it: /show ${id} raw`,
    handled: (by: string, decision: string) => `Handled by ${by}: ${decision}`,
    lapsed: "Cancelled: it expired unanswered, and nothing ran",
  },

  check: {
    states: {
      off: "off",
      incomplete: "not started",
      connecting: "not connected, trying",
      connected: "connected",
      listening: "listening",
      sending: "sends only",
      failed: "failed",
    },
    people: (users: number, subscribers: number) => `allowed users: ${users} · subscribers: ${subscribers}`,
    switchOn: 'It is enabled, but bots as a whole are not. Set "bots.enabled" to true.',
    missing: (keys: string) => `Missing from the config: ${keys}`,
    port: (reason: string) => `Cannot listen: ${reason}. Change bots.host or bots.port.`,
    noAnswer: "The platform has not answered yet. Check the network, and the proxy if there is one.",
    nobodyAllowed: (platform: string) =>
      `bots.${platform}.allowedUsers is empty, so everyone is refused. Send /whoami to the bot.`,
    held: (count: number) => `Messages waiting to be sent: ${count}`,
    seeLog: (file: string) => `Every message, in and out, is logged in ${file}.`,
    noneOn: (file: string) => `No bot is on. Set one up under "bots" in ${file}.`,
  },
};

export type ChatWords = typeof chatEn;
