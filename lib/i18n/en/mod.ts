import type { Language } from "../../core/language.ts";
import type { Resolution } from "../../core/session/events.ts";
import type { Action, Actor, Phase, State, Usage } from "../../core/session/session.ts";
import { budgetNotices, budgetWords } from "./budget.ts";
import { confinementNotices, confinementWords } from "./confinement.ts";
import { errors } from "./errors.ts";
import { jobs } from "./jobs.ts";
import { landing, landingNotices } from "./landing.ts";
import { overview } from "./overview.ts";
import { permissionNotices, permissionWords } from "./permissions.ts";
import { run, stalled } from "./runs.ts";
import { web } from "./web.ts";
import { machines } from "./machines.ts";
import { worktreeNotices, worktreeWords } from "./worktree.ts";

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
  verifying: "verifying",
  reviewing: "reviewing",
  finalizing: "finalizing",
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

const decisions: Record<Resolution["decision"] | "unasked", string> = {
  allow: "allowed",
  deny: "denied",
  cancelled: "cancelled",
  unasked: "done unasked",
};

export const en = {
  ...budgetWords,
  ...worktreeWords,
  ...permissionWords,
  ...confinementWords,
  errors,
  jobs,
  landing,
  overview,
  run,
  web,
  machines,
  stalled,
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
    jobs: "jobs",
    parent: "parent",
    stalled: "stalled",
    leftOut: "left out",
    unasked: "done unasked",
    budget: "budget",
    agentGrants: "not asked",
    permissions: "permissions",
    allow: "also allowed",
    allowHosts: "hosts allowed",
    commands: "commands",
    lastOutside: "ran outside",
    servers: "servers",
    runs: "runs",
    title: "task",
    turns: "turns",
    check: "check",
    merged: "merged",
    pullRequest: "pull request",
    files: "files",
    lines: "lines",
    time: "time",
    tokens: "tokens",
    branch: "branch",
    project: "project",
    kind: "kind",
    covers: "covers",
    verdict: "verdict",
    rule: "rule",
    reason: "reason",
    key: "key",
    value: "value",
    source: "source",
  },
  language: "en" as Language,
  capabilities: {
    terminal: "terminal",
    events: "events",
    approvals: "approvals",
    questions: "questions",
    usage: "usage",
    model: "model",
    images: "images",
    audio: "audio",
    resume: "resume",
    commands: "commands",
    auto: "--auto",
    verified: "verified",
  },
  kinds: {
    command: "command",
    edit: "edit",
    read: "read",
    fetch: "fetch",
    tool: "tool",
  },
  verdicts: {
    allow: "allow",
    ask: "ask",
    danger: "danger",
  },
  risks: {
    normal: "asks",
    unknown: "NOT UNDERSTOOD",
    danger: "DANGER",
  },
  notices: {
    ...budgetNotices,
    ...worktreeNotices,
    ...permissionNotices,
    ...confinementNotices,
    ...landingNotices,
    untrusted: (file: string, keys: string) =>
      `${file} is not trusted, so these are ignored: ${keys}. Read it, then run "codemonkey trust" there.`,
    timeoutAllows: (seconds: number) =>
      `Warning: permission.timeoutPolicy is "allow", so a request that is not dangerous is approved after ${seconds} s without an answer.`,
    leftOut: (files: string, readOnly: boolean) =>
      `The MCP servers, hooks, plugins and other programs in this project's agent config were left out: ${files}. ${
        readOnly ? "A read-only session never runs them." : 'Read it, then run "codemonkey trust" in the project.'
      }`,
    notEnded: (id: string) => `${id} is still running.`,
    resumed: (id: string, agent: string) => `Resumed ${id}, with ${agent}'s context.`,
    conversationResumed: (id: string, agent: string, dir: string) =>
      `${id} continues ${agent}'s conversation, in ${dir}. "codemonkey screen ${id}" shows its earlier turns.`,
    resumedWithoutContext: (id: string, agent: string) =>
      `Resumed ${id}, but ${agent} could not restore its context, and starts afresh.`,
  },
  doctor: {
    checks: {
      home: "home",
      config: "config",
      daemon: "daemon",
      git: "git",
      auto: "--auto",
      logout: "logout",
    },
    statuses: {
      ready: "ready",
      missing: "not installed",
      outdated: "too old",
      "logged-out": "not logged in",
      broken: "does not work",
      hung: "timed out, and was killed",
    },
    partlyReady: "ready, but too old for some modes",
    modeNeeds: (mode: string, version: string) => `${mode} mode needs ${version} or later`,
    loginUnknown: "runs, but cannot say whether it is logged in",
    tryByHand: (program: string) => `run ${program} by hand, or correct its command in the config`,
    configReadable: (file: string) => `${file} is not private to you`,
    installGit: "install git, which worktrees and diff need",
    logoutKills: "systemd's KillUserProcesses ends every session when you log out",
    logoutSafe: "sessions outlive a logout",
  },
  actor: ({ by, frontend }: Actor) => `${by} (${frontend})`,
  external: "agent's own",
  didUnasked: (action: string) => `The agent did this without asking: ${action}`,
  stdinSilent: (seconds: number) =>
    `Nothing came on stdin in ${seconds} s, so only the prompt is sent. Use </dev/null to skip the wait, or - to wait longer.`,
  stdinGoesOn: "Waiting for the end of stdin.",
  noOrphans: "No session is orphaned.",
  needsPerson: (id: string) => `It is waiting for you. See "codemonkey status ${id}".`,
  keysHint: (id: string) => `This needs key presses: codemonkey screen ${id}, then codemonkey keys ${id} ...`,
  nowCovered: "From now on these are approved without asking (* stands for anything, and dangerous actions still ask):",
  noGrants: "There are no grants.",
  revoked: "Revoked:",
  personDecides: "a person decides",
  underMode: (mode: string, outcome: string) => `under ${mode}: ${outcome}`,
  noDecisions: "No decision has been made.",
  toolKinds: {
    read: "read",
    search: "search",
    edit: "edit",
    execute: "command",
    fetch: "fetch",
    task: "subagent",
    other: "other",
  },
  turnEnds: { aborted: "Interrupted", failed: "The turn failed", cancelled: "Cancelled: the session ended" },
  summary: {
    done: "Done",
    doing: "Doing",
    blocked: "Blocked",
    next: "Next",
    nothing: "nothing",
    written: "Written by a model:",
    orphaned: "Its host died, or the machine stopped.",
    turns: (count: number) => `Turns completed: ${count}`,
    tools: (counts: string, failed: number) => `Tools: ${counts}${failed ? ` (${failed} failed)` : ""}`,
    files: (paths: string) => `Files: ${paths}`,
    reply: (text: string) => `Last reply: ${text}`,
    queued: (count: number) => `Messages queued: ${count}`,
  },
  replay: {
    playing: "playing",
    paused: "paused",
    ended: "ended",
    keys: "space pause · ← → seek · ] next approval · q quit",
  },
  moreLines: (count: number) => `… ${count} more lines`,
  turnEnded: { finished: (who: string) => `${who} has finished`, failed: (who: string) => `${who} has failed` },
  needsYou: (who: string) => `${who} needs you`,
  scrollback: {
    keys: "q back  / search  v select  y copy",
    keysAfterSearch: "q back  n older  N newer  / search  v select  y copy",
    notFound: (text: string) => `Not found: ${text}`,
    copied: (lines: number) => `Sent ${lines} ${lines === 1 ? "line" : "lines"} to the clipboard`,
  },
  detached: (id: string) => `Detached from ${id}, which keeps running.`,
  keepsNoList: (agent: string) => `${agent} cannot list its own conversations, so only CodeMonkey's are shown.`,
  earlierTools: (count: number) => `Earlier tool calls: ${count}. --all lists them.`,
  noToolsInPty:
    'No tool call was recorded. In pty mode most agents report neither tool calls nor tokens: see "codemonkey audit".',
  noTools: "No tool has been called.",
  yes: "yes",
  default: "default",
  noSessions: 'No sessions are running. Start one with "codemonkey start <agent>".',
  noHistory: "No session has ended yet.",
  noRequests: "No requests are pending.",
  starting: (agent: string) => `Starting ${agent}…`,
  started: (agent: string, mode: string, permissions: string, dir: string) =>
    `Started ${agent} (${mode} mode, ${permissions}) in ${dir}`,
  trusted: (file: string) => `Trusted ${file}, as it is now.`,
  trustRevoked: (file: string) => `${file} is no longer trusted.`,
  configFile: (file: string) => `Your config file is ${file}.`,
  receipts: {
    accepted: "Accepted.",
    queued: "Queued behind the running turn.",
    answered: "Answered.",
    steered: "The agent will read it after its current step.",
    interrupted: "Interrupted the turn, and sent it.",
  },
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
    (queued ? ` Queued messages that will still be sent: ${queued}.` : ""),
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
    `The daemon is running (pid ${pid}). Sessions still running: ${sessions}.`,
};

export type Catalogue = typeof en;
