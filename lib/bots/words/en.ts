import type { CommandName } from "../incoming/parse.ts";

const commands = (slash: string): Record<CommandName, [form: string, purpose: string]> => ({
  new: [
    `${slash}new <agent> <dir> [--name N] [--model M] [--mode native|hybrid|pty] [--sandbox none|worktree] [--base REF] [--branch B] [--from ID] [--check "…"] [--prompt "…"] [--deny-all|--ask|--approve-reads|--approve-edits|--auto|--approve-all]`,
    "start a session, and select it",
  ],
  use: [`${slash}use <id>`, "select a session"],
  close: [`${slash}close`, "leave the session, which keeps running"],
  exit: [`${slash}exit [id]`, "end a session"],
  resume: [`${slash}resume <id>`, "start an ended session again"],
  list: [`${slash}list`, "the running sessions"],
  history: [`${slash}history`, "the sessions that have ended"],
  status: [`${slash}status [id] [raw]`, "its state"],
  summary: [`${slash}summary [id] [minutes] [raw]`, "done, doing, blocked, next"],
  progress: [`${slash}progress [id] [raw]`, "its latest tool calls"],
  jobs: [`${slash}jobs [id] [raw], ${slash}jobs stop [id] <job>`, "list its jobs, or stop one"],
  screen: [`${slash}screen [id] [raw]`, "its screen"],
  diff: [`${slash}diff [id] [--turn N] [raw]`, "its changes"],
  reply: [`${slash}reply [id] [raw]`, "the agent's last answer"],
  more: [`${slash}more`, "the next part of a long answer"],
  say: [`${slash}say <id> <message>`, "send a message to any session"],
  now: [`${slash}now [id] <message>`, "send it into the running turn, or else interrupt that"],
  keys: [`${slash}keys [id] <command or keys…>`, "type into its terminal"],
  abort: [`${slash}abort [id]`, "interrupt the turn"],
  compare: [`${slash}compare <id> <id>…`, "files, lines, check, time and tokens of each"],
  check: [`${slash}check [id]`, "run the project's check on its work"],
  undo: [`${slash}undo [id] [--to N]`, "put its files back as they were before a turn"],
  sync: [`${slash}sync [id] [--with REF]`, "bring the target branch into its worktree"],
  merge: [
    `${slash}merge [id] [--squash] [--done] [-m "…"] [--now] [--skip-check]`,
    `merge what ${slash}diff showed into your checkout`,
  ],
  pr: [`${slash}pr [id] [--draft] [--title "…"]`, "push it, and open or update its pull request"],
  discard: [`${slash}discard [id]`, "end it, and remove its worktree and branch"],
  "set-mode": [`${slash}set-mode [id] <mode>`, "switch the agent's own mode"],
  set: [`${slash}set [id] <key> <value>`, "change one of the agent's settings"],
  perms: [`${slash}perms [id]`, "the pending requests"],
  show: [`${slash}show <request> [raw]`, "all of a request"],
  allow: [`${slash}allow <request>`, "approve once"],
  always: [`${slash}always <request>`, "approve this and similar requests"],
  deny: [`${slash}deny <request> [reason]`, "refuse"],
  ok: [`${slash}ok`, "run a transcript, or a message that came late"],
  whoami: [`${slash}whoami`, "your ids, for the config"],
  help: [`${slash}help`, "this list"],
});

/** `slash` is what a command starts with on the platform. */
export const chatEnWith = (slash: string) => ({
  slash,
  commands: commands(slash),
  helpEnd:
    `With a session selected, every message that does not start with ${slash} goes to its agent. raw leaves secrets unmasked.`,
  usage: (form: string) => `Usage: ${form}`,
  unknownCommand: (word: string, selected: boolean) =>
    `There is no command ${slash}${word}. See ${slash}help.${
      selected
        ? ` For the agent's own command, send ${slash}keys /${word}, or ${slash}say /${word} if it has no terminal.`
        : ""
    }`,
  noSelection:
    `No session is selected. Send ${slash}new <agent> <dir>, or ${slash}list and then ${slash}use <id>. See ${slash}help.`,
  noSessions: `No sessions are running. Start one with ${slash}new <agent> <dir>.`,
  messagesGo: "Your messages now go to it.",
  messageResumes: "Your next message resumes it.",
  receipt: (status: string, id: string) => `→ ${id}: ${status}`,
  empty: `That message had no text. See ${slash}help.`,
  unsupported: (kind: string) =>
    `A message of the kind "${kind}" cannot be forwarded. Send text, an image, a file or voice.`,
  quoteUnread: (reason: string | null) =>
    `The quoted message could not be read${reason ? ` (${reason})` : ""}, so the agent did not get it. Paste its text.`,
  quoteNotTyped: "The quoted message was left out, as a shell would run it.",
  filesTooLarge: (megabytes: number) =>
    `Nothing was sent, as that message's images and files are larger than ${megabytes} MB.`,
  notFetched: (reason: string) => `Nothing was sent, as an image or a file could not be fetched: ${reason}`,
  fileSaved: (path: string) => `Saved as ${path}`,
  attachmentsUnused:
    `That command takes no quote, image or file. To give one to the agent, send it in a plain message or with ${slash}say.`,
  threadOpened: "Messages in this thread go to this session.",
  threadKeeps: (id: string) => `It is selected outside this thread. Messages here still go to ${id}.`,
  tooMany: (limit: number) =>
    `${limit} messages are waiting already, so this one was not accepted. Send it again later.`,
  unfinished: (start: string) =>
    `The daemon stopped while it handled your message "${start}". Check with ${slash}list or ${slash}summary, and send it again if it did not run.`,
  stranger: `You are not on this bot's allowlist. Send ${slash}whoami for the lines that its owner has to add.`,
  strangerTapped: `Nothing was decided: you are not on this bot's allowlist. Send ${slash}whoami to the bot.`,
  pasteInto: (section: string) => `Paste into "${section}" in CodeMonkey's config.json:`,
  tapTaken: "Your answer is being sent.",

  stale: (age: string) => `This message arrived ${age} late, so it has not run:`,
  misdirected: "The command before it failed, so this message has not run:",
  confirmHeld: (count: number) =>
    count > 1 ? `Send ${slash}ok to run all ${count} held messages, in order.` : `Send ${slash}ok to run it.`,
  staleOk: `This ${slash}ok arrived late, so it confirms nothing. Send it again if you still mean it.`,
  nothingToConfirm: "There is nothing to confirm.",
  heard: (text: string) => `I heard:\n${text}\nSend ${slash}ok to run it, or record again.`,
  heardNothing: "No words were recognised in that recording.",
  voiceTooLong: (seconds: number) => `That recording is over ${seconds} s. Send a shorter one.`,
  noTranscriber: "This recording came without a transcript. Set bots.transcriber in the config, or type the message.",
  notTranscribed: (reason: string, suggest: boolean) =>
    `Cannot transcribe that recording: ${reason}${
      suggest ? "\nbots.transcriber in the config can name another service." : ""
    }`,

  more: (characters: number) => `… ${characters} more characters: send ${slash}more`,
  masked: (original: string | null) =>
    `Secrets in that answer are hidden.${original ? ` To show them to everyone in this chat: ${original}` : ""}`,
  rawNotKept: "The daemon stopped before a raw answer was delivered, and those are not stored. Ask for it again.",
  secretsLost: (original: string) =>
    `That session's secrets are no longer known, so they cannot be hidden. To show it to everyone in this chat: ${original}`,
  secretFile: "(Not shown: this file's name suggests that it holds secrets.)",
  noMore: "There is no more.",
  morePending: (count: number) => `${count} more are pending. Answer these, then send ${slash}perms again.`,
  notPending: (request: string) => `${request} is not pending. See ${slash}perms.`,
  earlierCalls: (count: number) => `… ${count} earlier calls`,
  blankScreen: "(The screen is blank.)",
  noReply: (id: string) => `No answer was recorded. Try ${slash}screen ${id}`,

  asks: (who: string) => `${who} asks:`,
  answerHint: (id: string) => `Answer with a number or text: ${slash}say ${id} <answer>`,
  keysHint: (id: string) => `This needs key presses: ${slash}screen ${id}, then ${slash}keys ${id} <keys…>`,
  failed: (who: string) => `${who} has failed:`,
  crashed: (exit: string) => `The agent ended by itself (${exit}). A message resumes it.`,
  turnDone: "The turn is done.",
  turnHint: (id: string, terminal: boolean, changed: boolean) =>
    `${slash}${terminal ? "screen" : "reply"} ${id}${changed ? `\n${slash}diff ${id}` : ""}`,
  dropped: (count: number) =>
    `Older messages waited too long to be sent, and were dropped: ${count}. See ${slash}list.`,
  notSent: (reason: string, request: string | null) =>
    request
      ? `The request ${request} is waiting, but its card could not be sent (${reason}). Read it with "codemonkey perms".`
      : `A message could not be sent (${reason}).`,

  progress: {
    working: (who: string, age: string) => `${who}: working for ${age}`,
    ended: (who: string) => `${who}: no longer working`,
    noTools: "No tool calls.",
  },

  card: {
    risks: { normal: "Risk: normal", unknown: "Risk: NOT UNDERSTOOD", danger: "Risk: DANGER" },
    buttons: { allow: "Allow", always: "Always", deny: "Deny" },
    cut: (characters: number, id: string) =>
      `⚠ CUT: ${characters} characters are not shown. Read them before you approve: ${slash}show ${id}`,
    cutHere: "… [cut]",
    masked: (id: string) => `What looks like a secret is masked as ********. To see it: ${slash}show ${id} raw`,
    maskedCode: (id: string) =>
      `⚠ The part masked as ******** holds shell syntax, and may run commands. Read it before you approve: ${slash}show ${id} raw`,
    secretFile: (id: string) =>
      `⚠ The change is not shown, as the file's name suggests that it holds secrets. To see it: ${slash}show ${id} raw`,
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
      `bots.${platform}.allowedUsers is empty, so everyone is refused. Run codemonkey bots setup ${platform}, or send /whoami to the bot.`,
    held: (count: number) => `Messages waiting to be sent: ${count}`,
    seeLog: (file: string) => `Every message, in and out, is logged in ${file}.`,
    noneOn: (file: string) => `No bot is on. Set one up with codemonkey bots setup, or under "bots" in ${file}.`,
  },
});

export const chatEn = chatEnWith("/");

export type ChatWords = typeof chatEn;
