import { agentErrorsEn } from "./agent_errors.ts";
import { budgetErrors } from "./budget.ts";
import { confinementErrors } from "./confinement.ts";
import { gitErrors } from "./git.ts";
import { jobErrors } from "./jobs.ts";
import { landingErrors } from "./landing.ts";
import { permissionErrors } from "./permissions.ts";
import { runErrors } from "./runs.ts";
import { terminalErrors } from "./terminal.ts";
import { usageErrors } from "./usage.ts";
import { webErrors } from "./web.ts";
import { machineErrors } from "./machines.ts";
import { worktreeErrors } from "./worktree.ts";

/** Every error names its cause, then what to do about it, in one line. */
export const errors = {
  ...agentErrorsEn,
  ...budgetErrors,
  ...confinementErrors,
  ...gitErrors,
  ...jobErrors,
  ...landingErrors,
  ...permissionErrors,
  ...runErrors,
  ...usageErrors,
  ...worktreeErrors,
  ...machineErrors,
  ...webErrors,
  ...terminalErrors,
  unexpected: (message: string) => message,
  interrupted: () => "Interrupted.",
  badCall: (problem: string) => `Invalid call: ${problem}.`,

  homeUnusable: (dir: string, reason: string) =>
    `Cannot use ${dir}: ${reason}. Set CODEMONKEY_HOME to a folder you can write.`,
  homeNotOurs: (dir: string) =>
    `${dir} is not a folder that belongs to you alone. Remove it, or set CODEMONKEY_HOME to one.`,
  loginShellFailed: (shell: string) =>
    `Cannot read the environment from your login shell. Make sure that "${shell} -i -l -c env" exits without waiting for input.`,
  newerFormat: (file: string, format: number) =>
    `${file} has format ${format}, from a newer CodeMonkey. Upgrade to read it.`,
  cannotRecord: (file: string, reason: string) =>
    `Cannot write ${file}: ${reason}. Free some disk space, then try again.`,
  endWaitsForRoom: (id: string) =>
    `The agent of ${id} has ended, but the disk is full. Free some disk space: the session then saves its work and its last events, and ends by itself.`,
  stopWaitsForDisk: (ids: string) =>
    `The daemon has stopped and every agent has ended, but the disk is full. Free some disk space: these sessions then save their work and their last events, and end by themselves: ${ids}`,

  configSyntax: (file: string, line: number, problem: string) =>
    `${file}:${line}: not valid JSON (${problem}). Correct that line.`,
  configUnknownKey: (file: string, line: number, key: string, nearest: string) =>
    `${file}:${line}: unknown key "${key}". The nearest valid one is "${nearest}".`,
  configKeyTaken: (file: string, line: number, command: string, key: string, other: string) =>
    `${file}:${line}: "keys.${command}" cannot be ${key}, which is the key for "keys.${other}". Change one of them.`,
  configKeyFixed: (file: string, line: number, command: string, key: string) =>
    `${file}:${line}: "keys.${command}" cannot be ${key}, whose meaning is fixed. Choose another key.`,
  configBadValue: (file: string, line: number, key: string, expected: string, received: string) =>
    `${file}:${line}: "${key}" must be ${expected}, not ${received}.`,
  configDottedKey: (file: string, line: number, key: string, nested: string) =>
    `${file}:${line}: unknown key "${key}". Write it as ${nested}.`,
  configEmptyValue: (file: string, line: number, key: string) =>
    `${file}:${line}: "${key}" is empty. Fill it in, or remove it.`,
  configMissingKey: (file: string, line: number, key: string) => `${file}:${line}: "${key}" is missing. Add it.`,
  configRepeatedKey: (file: string, line: number, key: string) => `${file}:${line}: "${key}" is set twice. Remove one.`,
  configTooDeep: (file: string, line: number, limit: number) =>
    `${file}:${line}: nested more than ${limit} deep. Correct the brackets.`,
  configUnknownAgent: (file: string, line: number, name: string, nearest: string) =>
    `${file}:${line}: unknown agent "${name}". The nearest built-in one is "${nearest}"; your own needs a "command".`,
  configUnreadable: (file: string, reason: string) => `Cannot read ${file}: ${reason}. Repair or remove it.`,
  initChanged: (key: string) => `Nothing was written, because the proposal for ${key} has changed. Run init again.`,
  configNotAFile: (file: string) => `${file} must be a regular file of at most 1 MiB. Replace or remove it.`,
  noProjectFile: (name: string, dir: string) =>
    `There is no ${name} in ${dir} or at its repository's root, and no agent config that runs programs or has allow rules, so there is nothing to trust.`,
  tooMuchToTrust: (path: string, files: number, mebibytes: number) =>
    `The agents' config in this project has more than ${files} files or ${mebibytes} MiB, at ${path}. Move the files that are not config elsewhere.`,
  badVariable: (name: string) => `The variable ${name} is not valid JSON. Correct or unset it.`,

  daemonRunning: (pid: string) =>
    `A daemon is already running (pid ${pid}). End it with "kill ${pid}"; sessions keep running.`,
  daemonNotStarting: (log: string) => `The daemon did not start. See ${log}, or run "codemonkey daemon".`,
  daemonKeepsDying: (log: string) => `The daemon keeps exiting during this command. See ${log}.`,
  daemonSilent: (pidFile: string) =>
    `The daemon does not answer. Kill the process in ${pidFile}; sessions keep running.`,
  otherProtocol: (peer: string, version: string) =>
    `${peer} runs CodeMonkey ${version}, which this one cannot talk to. Use that version.`,
  hostDied: (log: string) => `The session's host ended before the agent was ready. See ${log}.`,
  callBeforeResume: (id: string) =>
    `This already reached ${id} before it was resumed, and was not done again. See "codemonkey logs ${id}" before you repeat it.`,
  hostSilent: (id: string, pid: number) =>
    `The host of ${id} (pid ${pid}) does not answer. Run "codemonkey kill ${id}" to end the session.`,

  agentTooOld: (agent: string, version: string, mode: string, needed: string, install: string) =>
    `${agent} ${version} is too old for ${mode} mode, which needs ${needed} or later. Upgrade it${
      install && ` (${install})`
    }.`,
  configNeedsTrust: (agent: string, files: string) =>
    `${agent} cannot be prevented from running the programs in this project's config: ${files}. Read it, then run "codemonkey trust" in the project.`,
  loginLeftOut: (problem: string, files: string) =>
    `${problem} If the login is in ${files}, which was not loaded, review it and run "codemonkey trust" in the project.`,
  commandChangesConversation: (agent: string, name: string) =>
    `With /${name}, ${agent} would change to another conversation without saying which. Start a new session, or use "codemonkey start ${agent} --mode pty".`,
  noAgentHasConversation: (id: string, dir: string) =>
    `There is no session "${id}", and no agent lists such a conversation in ${dir}. Run this in the folder where it began, or name its agent: codemonkey resume ${id} --agent NAME`,
  conversationNotLoaded: (agent: string, id: string) =>
    `${agent} cannot load the conversation ${id} here. See "codemonkey history --agent ${agent}" in the folder where it began.`,
  conversationHasNoWorktree: () =>
    "A conversation from outside goes on in its own folder, and auto mode needs a worktree. Choose another permission mode.",
  noSuchAgent: (name: string, known: string) => `Unknown agent "${name}". Use one of: ${known}.`,
  noSuchMode: (agent: string, mode: string, known: string) => `${agent} has no ${mode} mode. Use one of: ${known}.`,
  noSuchDir: (dir: string) => `There is no directory ${dir}. Create it, or name another.`,
  cwdGone: () => "The current directory has been deleted. Change to another, or give a full path.",
  dirUnusable: (dir: string, reason: string) => `Cannot work in ${dir}: ${reason}. Check its permissions.`,
  workspaceGone: (id: string, dir: string) =>
    `${id} worked in ${dir}, which is gone. Put it back, or start a new session.`,
  notExecutable: (program: string) => `${program} cannot be run. If it is a script: chmod +x ${program}`,
  stillStarting: (id: string) => `Interrupted, but ${id} is still starting. "codemonkey kill ${id}" ends it.`,
  noSuchModel: (agent: string, model: string, known: string) =>
    `${agent} has no model "${model}". Use provider/model, such as: ${known}.`,
  noSuchSubagent: (agent: string, name: string, known: string) =>
    `${agent} has no agent "${name}". Use one of: ${known}.`,
  noAgentGiven: () => 'Name an agent. "codemonkey adapters" lists them.',
  onlyOneOf: (choices: string) => `Give exactly one of: ${choices}.`,
  takesNoModel: (agent: string, mode: string) =>
    `${agent} does not support choosing a model in ${mode} mode. Leave out --model.`,
  programMissing: (program: string, agent: string, install: string) =>
    `Cannot find the program "${program}". Install it${
      install && ` (${install})`
    }, add it to PATH, or set agents.${agent}.command in the config.`,
  notLoggedIn: (agent: string, words: string, fix: string) =>
    `${agent} is not logged in: ${words}${fix && ` (fix: ${fix})`}`,
  noCredential: (agent: string, variables: string) =>
    `${agent} has no credential for any of its authentication methods. Set one of: ${variables}.`,
  agentRefused: (agent: string, what: string, reason: string) => `${agent} refused ${what}: ${reason}`,
  modeStopsAsking: (agent: string, mode: string) =>
    `In "${mode}", ${agent} would act without asking. To be asked less, run "codemonkey policy mode ID approve-edits".`,
  noSuchAgentMode: (agent: string, mode: string, known: string) =>
    `${agent} has no mode "${mode}". Use one of: ${known}.`,
  noSuchSetting: (agent: string, key: string, known: string) =>
    `${agent} has no setting "${key}". Use one of: ${known}.`,
  noSuchValue: (key: string, value: string, known: string) => `${key} cannot be "${value}". Use one of: ${known}.`,
  hasNoModes: (agent: string, mode: string) =>
    `${agent} has no mode that can be set in ${mode} mode. With a terminal, use "codemonkey keys".`,
  hasNoSettings: (agent: string, mode: string) =>
    `${agent} has no setting that can be changed in ${mode} mode. With a terminal, use "codemonkey keys".`,
  commandNeedsTerminal: (agent: string, name: string, mode: string, known: string) =>
    `${agent} supports /${name} only in its terminal, if at all: use "codemonkey start ${agent} --mode ${mode}".${
      known && ` In this mode it supports: ${known}.`
    }`,
  badName: (name: string) =>
    `"${name}" cannot be a name. Use up to 64 letters, digits, spaces and _ . @ + / -, not starting with "cm_" or punctuation.`,
  nameTaken: (name: string) => `A running session is already named "${name}". Choose another name, or kill that one.`,
  argStopsAsking: (agent: string, flag: string) => `${flag} would let ${agent} act without asking. Leave it out.`,
  argOpensServer: (agent: string, flag: string) =>
    `${flag} is not allowed: ${agent}'s server stays private to its session. Leave it out.`,
  argTakesOver: (agent: string, flag: string) =>
    `${flag} would put ${agent} outside the session's control. Leave it out.`,
  hooksOff: (agent: string) =>
    `${agent} does not run the hooks that make it ask. Remove "disableAllHooks" or "allowManagedHooksOnly" from its settings, or start it in another mode.`,
  argIsOurs: (flag: string) => `${flag} belongs to "codemonkey start". Put it before "--".`,
  argNeedsValue: (flag: string) => `${flag} needs a value.`,
  agentDied: (agent: string, exit: string, words: string) =>
    `${agent} ended while starting (${exit}): ${words || "it printed nothing"}`,
  startTimedOut: (agent: string, seconds: number, words: string) =>
    `${agent} was not ready after ${seconds} s, and was stopped: ${words || "it printed nothing"}`,
  cannotForceAsking: (agent: string, parts: string) =>
    `${agent}'s own config turns off approval requests for: ${parts}. Remove those settings from it.`,
  killedWhileStarting: (id: string) => `${id} was killed before it was ready.`,

  noSuchSession: (selector: string) =>
    `There is no session "${selector}". See "codemonkey list" and "codemonkey history".`,
  ambiguousSession: (selector: string, count: number, ids: string) =>
    `"${selector}" matches ${count} sessions (${ids}). Type more of the id.`,
  noSuchRequest: (request: string) => `There is no request "${request}". See "codemonkey perms".`,
  sessionEnded: (id: string) => `${id} has ended. Resume it with "codemonkey resume ${id}".`,
  wouldRunAgain: (id: string) =>
    `${id} has ended, and resuming it runs its command again. If you want that: codemonkey resume ${id}`,
  noTerminal: (id: string, agent: string, others: string) =>
    `${id} runs in native mode, without a terminal. ${
      others ? `Start one with "codemonkey start ${agent} --mode ${others}".` : `${agent} has no mode with one.`
    }`,
  unknownCaller: () =>
    "The caller cannot be identified, so the call is refused. Run it on the daemon's machine, and not from another container.",
  fromInsideSession: (what: string) =>
    `"${what}" is refused from inside a session: an agent may not widen permissions. Run it in a terminal of your own.`,
  noSuchGrant: (name: string) => `"${name}" does not match exactly one grant. See "codemonkey policy list".`,
  takesNoAttachment: (agent: string, mode: string, kind: string) =>
    `${agent} does not accept ${kind} in ${mode} mode. See "codemonkey adapters".`,
  answerTakesNoFiles: () => "The agent is waiting for an answer, which cannot have attachments. Answer first.",
  attachmentUnreadable: (path: string, reason: string) => `Cannot attach ${path}: ${reason}.`,
  attachmentNotAFile: (path: string) => `Cannot attach ${path}: it is not a regular file.`,
  attachmentFormat: (path: string, known: string) =>
    `${path} is not in one of the supported formats: ${known}. Convert it first.`,
  attachmentsTooLarge: () => "The attachments are larger than 20 MiB together. Send fewer or smaller ones.",
  demoNeedsGit: () => "The demo works in a git project, and git is not installed.",
  needsTerminal: (command: string) =>
    `"${command}" needs a terminal for its input and output. In a script, use screen, keys or logs.`,
  terminalNotRunning: (id: string) => `No program is running in the terminal of ${id}. See "codemonkey logs".`,
  keysUnread: (seconds: number) => `The program has read no input for ${seconds} s. The keys stay queued for it.`,
  tooManyMentions: (limit: number) =>
    `The message mentions more than ${limit} files with @, which the agent would read. Mention fewer, or leave out the @.`,
  mentionStays: () =>
    "The agent would read a file that the message mentions, although reading it was refused. Remove the @ before its name.",
  mentionInKeys: () =>
    'These keys mention a file with @ that the agent may not read without asking. Send the text with "codemonkey say".',
  actedUnasked: (agent: string, action: string) =>
    `Stopped ${agent}, which did this without asking, though the session does not allow it: ${action}`,
  stdinNotUtf8: () => "The text on stdin is not UTF-8. Convert it first, for example with iconv.",
  sayToWider: (id: string, mode: string, from: string) =>
    `${id} has wider permissions (${mode}) than ${from}, so a message to it is refused from inside that session. Send it from a terminal of your own.`,
  emptyMessage: () => "The message is empty. Give some text, or - to read it from stdin.",
  messageTooLong: () => "The message is longer than 1 MiB. Put it in a file, and tell the agent the path.",
  notQueued: (id: string | null) =>
    id ? `"${id}" is not the id of one queued message. See "codemonkey queued".` : "No message is queued.",
  withdrawn: () => "The message was withdrawn before its turn.",
  queueFull: (limit: number) => `${limit} messages are already queued. Wait for the agent to catch up.`,
  abortIgnored: (id: string, seconds: number) =>
    `The turn was still running after ${seconds} s. "codemonkey kill ${id}" ends the session.`,
  answerNotDelivered: (request: string, reason: string) =>
    `The answer to ${request} did not reach the agent: ${reason}. Abort the turn.`,
  turnFailed: (message: string) => `The turn failed: ${message}`,
  turnAborted: () => "The turn was interrupted.",

  waitTimedOut: (seconds: number) => `Timed out after ${seconds} s.`,
  endedBefore: (id: string, condition: string) =>
    `${id} has ended, so "${condition}" will never happen. See "codemonkey status".`,
  endedBeforeText: (id: string) =>
    `${id} ended without showing the text. See "codemonkey screen" or "codemonkey logs".`,
  badPattern: (reason: string) =>
    `Cannot use the pattern: ${reason}. The syntax is RE2's, without lookaround or backreferences.`,
  patternTooLong: (limit: number) => `The pattern is longer than ${limit} characters. Shorten it.`,
};
