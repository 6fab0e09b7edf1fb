import type { Resolution } from "../core/events.ts";
import type { Action, Phase, State, Usage } from "../core/session.ts";

/** Every error names its cause, then what to do about it, in one line. */
const errors = {
  unexpected: (message: string) => message,
  interrupted: () => "Interrupted.",
  badUsage: (problem: string, command: string) => `${problem}. See "${command} --help".`,
  noSuchCommand: (name: string, nearest: string) =>
    `Unknown command "${name}".${nearest && ` Did you mean "${nearest}"?`} See "codemonkey --help".`,
  badCall: (problem: string) => `Invalid call: ${problem}.`,

  homeUnusable: (dir: string, reason: string) =>
    `Cannot use ${dir}: ${reason}. Set CODEMONKEY_HOME to a folder you can write.`,
  homeNotOurs: (dir: string) =>
    `${dir} is not a folder that belongs to you alone. Remove it, or set CODEMONKEY_HOME to one.`,
  newerFormat: (file: string, format: number) =>
    `${file} has format ${format}, from a newer CodeMonkey. Upgrade to read it.`,
  cannotRecord: (file: string, reason: string) =>
    `Cannot write ${file}: ${reason}. Free some disk space, then try again.`,

  configSyntax: (file: string, line: number, problem: string) =>
    `${file}:${line}: not valid JSON (${problem}). Correct that line.`,
  configUnknownKey: (file: string, line: number, key: string, nearest: string) =>
    `${file}:${line}: unknown key "${key}". The nearest valid one is "${nearest}".`,
  configBadValue: (file: string, line: number, key: string, expected: string, received: string) =>
    `${file}:${line}: "${key}" must be ${expected}, not ${received}.`,
  configRepeatedKey: (file: string, line: number, key: string) => `${file}:${line}: "${key}" is set twice. Remove one.`,
  configTooDeep: (file: string, line: number, limit: number) =>
    `${file}:${line}: nested more than ${limit} deep. Correct the brackets.`,
  configUnreadable: (file: string, reason: string) => `Cannot read ${file}: ${reason}. Repair or remove it.`,
  configNotAFile: (file: string) => `${file} must be a regular file of at most 1 MiB. Replace or remove it.`,
  noProjectFile: (name: string, dir: string) =>
    `There is no ${name} in ${dir} or at its repository's root, so nothing to trust.`,
  badVariable: (name: string) => `The variable ${name} is not valid JSON. Correct or unset it.`,

  daemonRunning: (pid: string) =>
    `A daemon is already running (pid ${pid}). End it with "kill ${pid}"; sessions carry on.`,
  daemonNotStarting: (log: string) => `The daemon did not start. See ${log}, or run "codemonkey daemon".`,
  daemonKeepsDying: (log: string) => `The daemon keeps ending during this command. See ${log}.`,
  daemonSilent: (pidFile: string) => `The daemon does not answer. Kill the process in ${pidFile}; sessions carry on.`,
  otherProtocol: (peer: string, version: string) =>
    `${peer} runs CodeMonkey ${version}, which this one cannot talk to. Use that version.`,
  hostDied: (log: string) => `The session's host ended before the agent was ready. See ${log}.`,
  hostSilent: (id: string, pid: number) =>
    `The host of ${id} (pid ${pid}) does not answer. Killing it ends the session.`,

  noSuchAgent: (name: string, known: string) => `Unknown agent "${name}". Use one of: ${known}.`,
  noSuchMode: (agent: string, mode: string, known: string) => `${agent} has no ${mode} mode. Use one of: ${known}.`,
  noSuchDir: (dir: string) => `There is no directory ${dir}. Create it, or correct --dir.`,
  noSuchModel: (agent: string, model: string, known: string) =>
    `${agent} has no model "${model}". Use provider/model, such as: ${known}.`,
  noSuchSubagent: (agent: string, name: string, known: string) =>
    `${agent} has no agent "${name}". Use one of: ${known}.`,
  takesNoModel: (agent: string) => `${agent} has no model to choose. Leave out --model.`,
  programMissing: (program: string, agent: string) =>
    `Cannot find the program "${program}". Install it, add it to PATH, or set agents.${agent}.command in the config.`,
  badName: (name: string) =>
    `"${name}" cannot be a name. Use up to 64 letters, digits, spaces and _ . @ + / -, not starting with "cm_" or punctuation.`,
  nameTaken: (name: string) => `A running session is already named "${name}". Choose another name, or kill that one.`,
  argStopsAsking: (agent: string, flag: string) => `${flag} would let ${agent} act without asking. Leave it out.`,
  argOpensServer: (agent: string, flag: string) =>
    `${flag} is not allowed: ${agent}'s server stays private to its session. Leave it out.`,
  argIsOurs: (flag: string) => `${flag} belongs to "codemonkey start". Put it before "--".`,
  argNeedsValue: (flag: string) => `${flag} needs a value.`,
  agentDied: (agent: string, exit: string, words: string) =>
    `${agent} ended while starting (${exit}): ${words || "it printed nothing"}`,
  startTimedOut: (agent: string, seconds: number, words: string) =>
    `${agent} was not ready after ${seconds} s, and was stopped: ${words || "it printed nothing"}`,
  cannotForceAsking: (agent: string, parts: string) =>
    `${agent}'s own config overrides asking for: ${parts}. Remove those settings from its "mode" section or managed config.`,
  killedWhileStarting: (id: string) => `${id} was killed before it was ready.`,

  noSuchSession: (selector: string) =>
    `There is no session "${selector}". See "codemonkey list" and "codemonkey history".`,
  ambiguousSession: (selector: string, count: number, ids: string) =>
    `"${selector}" fits ${count} sessions (${ids}). Type more of the id.`,
  noSuchRequest: (request: string) => `There is no request "${request}". See "codemonkey perms".`,
  sessionEnded: (id: string) => `${id} has ended. Read it with "codemonkey logs", or start a new session.`,
  noTerminal: (id: string, mode: string, others: string) =>
    `${id} runs in ${mode} mode, without a terminal. Start one with --mode ${others}.`,
  terminalNotRunning: (id: string) => `No program is running in the terminal of ${id}. See "codemonkey logs".`,
  keysUnread: (seconds: number) => `The program has read no input for ${seconds} s. The keys stay queued for it.`,
  emptyMessage: () => "The message is empty. Give some text, or - to read it from stdin.",
  messageTooLong: () => "The message is longer than 1 MiB. Put it in a file, and tell the agent the path.",
  queueFull: (limit: number) => `${limit} messages are already queued. Wait for the agent to catch up.`,
  abortIgnored: (id: string, seconds: number) =>
    `The turn was still running after ${seconds} s. "codemonkey kill ${id}" ends the session.`,
  answerNotDelivered: (request: string, reason: string) =>
    `The answer to ${request} did not reach the agent: ${reason}. Abort the turn.`,
  turnFailed: (message: string) => `The turn failed: ${message}`,
  turnAborted: () => "The turn was interrupted.",
  turnCancelled: (id: string) => `${id} ended before the turn did.`,

  waitTimedOut: (seconds: number) => `Timed out after ${seconds} s.`,
  endedBefore: (id: string, condition: string) =>
    `${id} has ended, so "${condition}" will not come. See "codemonkey status".`,
  endedBeforeText: (id: string) =>
    `${id} ended without showing the text. See "codemonkey screen" or "codemonkey logs".`,
  badPattern: (reason: string) =>
    `Cannot use the pattern: ${reason}. The syntax is RE2's, without lookaround or backreferences.`,
  patternTooLong: (limit: number) => `The pattern is longer than ${limit} characters. Shorten it.`,
};

const states: Record<State, string> = {
  starting: "starting",
  busy: "busy",
  idle: "idle",
  awaiting: "awaiting",
  input: "input",
  error: "error",
  orphaned: "orphaned",
  exited: "exited",
};

const phases: Record<Phase, string> = {
  starting: "starting",
  thinking: "thinking",
  investigating: "investigating",
  searching: "searching",
  editing: "editing",
  running: "running",
  writing: "writing",
  completed: "completed",
  failed: "failed",
};

const wants: Record<Action["kind"], string> = {
  command: "wants to run",
  edit: "wants to edit",
  read: "wants to read",
  fetch: "wants to fetch",
  tool: "wants to use a tool",
};

const decisions: Record<Resolution["decision"], string> = { allow: "allowed", deny: "denied", cancelled: "cancelled" };

export const en = {
  errors,
  states,
  phases,
  wants,
  decisions,
  labels: {
    id: "id",
    name: "name",
    agent: "agent",
    mode: "mode",
    model: "model",
    state: "state",
    phase: "phase",
    pending: "pending",
    queued: "queued",
    workspace: "workspace",
    age: "age",
    started: "started",
    ended: "ended",
    exit: "exit",
    pid: "pid",
    usage: "usage",
    error: "error",
    agentGrants: "not asked",
    key: "key",
    value: "value",
    source: "source",
    terminal: "terminal",
    events: "events",
    approvals: "approvals",
    questions: "questions",
  },
  yes: "yes",
  no: "no",
  default: "default",
  noSessions: 'No sessions are running. Start one with "codemonkey start <agent>".',
  noHistory: "No session has ended yet.",
  noRequests: "No requests are pending.",
  starting: (agent: string) => `Starting ${agent}…`,
  untrusted: (file: string, keys: string) =>
    `${file} is not trusted, so these are ignored: ${keys}. Read it, then run "codemonkey trust" there.`,
  trusted: (file: string) => `Trusted ${file}, as it is now.`,
  trustRevoked: (file: string) => `${file} is no longer trusted.`,
  configFile: (file: string) => `Your config file is ${file}.`,
  receipts: { accepted: "Accepted.", queued: "Queued behind the running turn.", answered: "Answered." },
  waitingForApproval: (request: string) => `Waiting for a decision on ${request}. See "codemonkey perms".`,
  waitingForAnswer: (question: string) => `Waiting for an answer to: ${question}`,
  retrying: (attempt: number, message: string) => `Retry ${attempt}: ${message}`,
  answerHint: (id: string) => `Answer with: codemonkey say ${id} <number or text>`,
  decideHint: 'Answer with "codemonkey allow <request>" or "codemonkey deny <request>".',
  inDir: (dir: string) => `in ${dir}`,
  decided: (request: string, decision: string) => `${request} ${decision}.`,
  alreadyHandled: (request: string, by: string, decision: string) =>
    `${request} was already handled by ${by}: ${decision}.`,
  aborted: (turn: boolean, rejected: number, queued: number) =>
    (turn ? "Interrupted the turn." : "No turn was running.") +
    (rejected ? ` Pending requests rejected: ${rejected}.` : "") +
    (queued ? ` Queued messages, which go on: ${queued}.` : ""),
  sessionIs: (id: string, state: string) => `${id}: ${state}`,
  usage: ({ input, cached, output, reasoning, cost }: Usage) =>
    `${input} in, ${cached} cached, ${output} out, ${reasoning} reasoning${cost ? `, $${cost.toFixed(4)}` : ""}`,
  withHost: (pid: number | null, hostPid: number) => `${pid ?? "-"} (host ${hostPid})`,
  recordingTrimmed: (bytes: number) => `the oldest ${bytes} bytes of the recording were dropped`,
  notInstalled: "not installed",
  unjudged: "Runs without a request:",
  daemonStopped: (ended: number) => `The daemon has stopped. Sessions ended: ${ended}.`,
  noDaemon: "No daemon or session was running.",
  daemonRestarted: (pid: number, sessions: number) =>
    `The daemon is running (pid ${pid}). Sessions carrying on: ${sessions}.`,
};

export type Catalogue = typeof en;
