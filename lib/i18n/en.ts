import type { Resolution } from "../core/events.ts";
import type { Action, Actor, Phase, State, Usage } from "../core/session.ts";
import { errors } from "./errors_en.ts";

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
    permissions: "permissions",
    branch: "branch",
    worktree: "worktree",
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
  language: "en",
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
    untrusted: (file: string, keys: string) =>
      `${file} is not trusted, so these are ignored: ${keys}. Read it, then run "codemonkey trust" there.`,
    timeoutAllows: (seconds: number) =>
      `Warning: permission.timeoutPolicy is "allow", so a request that is not dangerous is approved after ${seconds} s without an answer.`,
    noWorktree: (reason: "no-git" | "no-repository" | "no-commits", dir: string) =>
      `No worktree, so the agent works in ${dir} itself: ${
        ({
          "no-git": "git is not installed",
          "no-repository": "it is not in a git repository",
          "no-commits": "the repository has no commits",
        })[reason]
      }.`,
    uncommitted: (repo: string) => `${repo} has uncommitted changes, which the new worktree lacks.`,
    notEnded: (id: string) => `${id} is still running.`,
    resumed: (id: string, agent: string) => `Resumed ${id}, with ${agent}'s context.`,
    resumedWithoutContext: (id: string, agent: string) =>
      `Resumed ${id}, but ${agent} could not restore its context, and starts afresh.`,
  },
  saved: {
    onBranch: (branch: string) => `Its work is on the branch ${branch}.`,
    rescued: (branch: string) => `Work that does not continue that branch is on ${branch}.`,
    switchedTo: (branch: string) => `The agent had switched to ${branch}, which was left as it is.`,
    movedIgnored: (count: number, dir: string) => `Ignored files (${count}) were moved to ${dir}.`,
    leftInPlace: (path: string, reason: string, detail: string) =>
      `The worktree stays at ${path}: ${reason}${detail && ` (${detail})`}.`,
    reasons: {
      "not-our-worktree": "it is not the tree that was made for the session",
      "no-repository": "its repository is gone",
      locked: "it is locked",
      "nested-repository": "a repository inside it has work of its own",
      "unsaved-files": "some files could not be saved",
      "git-refused": "git refused",
    },
  },
  keptBecause: {
    branch: (branch: string) => `kept: ${branch} is not merged, or is checked out`,
    "tree-in-place": (path: string) => `kept: its worktree is still at ${path}`,
    "ignored-files": (path: string) => `kept: ${path} holds ignored files that are nowhere else`,
    "no-repository": (path: string) => `kept: its repository is no longer at ${path}`,
    running: (_: string) => "kept: it is running again",
    error: (message: string) => `kept: ${message}`,
  },
  doctor: {
    checks: {
      home: "home",
      config: "config",
      daemon: "daemon",
      git: "git",
      logout: "logout",
    },
    statuses: {
      ready: "ready",
      missing: "not installed",
      "logged-out": "not logged in",
      broken: "does not work",
      hung: "hangs, and was killed at the deadline",
    },
    loginUnknown: "runs, but cannot say whether it is logged in",
    tryByHand: (program: string) => `run ${program} by hand, or correct its command in the config`,
    configReadable: (file: string) => `${file} is not private to you`,
    installGit: "install git, which worktrees and diff need",
    logoutKills: "systemd's KillUserProcesses ends every session when you log out",
    logoutSafe: "sessions outlive a logout",
  },
  actor: ({ by, frontend }: Actor) => `${by} (${frontend})`,
  external: "agent's own",
  noOrphans: "No session is orphaned.",
  needsPerson: (id: string) => `It is waiting for you. See "codemonkey status ${id}".`,
  keysHint: (id: string) => `Only keys can answer this: codemonkey screen ${id}, then codemonkey keys ${id} ...`,
  nowCovered: "From now on these are approved without asking (* stands for anything, and danger still asks):",
  noGrant: "Only this once: no grant can cover it.",
  noGrants: "There are no grants.",
  revoked: "Revoked:",
  personDecides: "a person decides",
  underMode: (mode: string, outcome: string) => `under ${mode}: ${outcome}`,
  noDecisions: "No decision has been made.",
  noChanges: "No changes.",
  diffCut: "The diff was cut at its limit. Use git for the whole.",
  diffSkipped: (paths: string) => `Not compared: ${paths}`,
  merged: (branch: string, into: string, commit: string) => `Merged ${branch} into ${into} (${commit}).`,
  alreadyMerged: (branch: string) => `Nothing to merge: your checkout has all of ${branch}.`,
  leftOutOfMerge: (names: string) => `Not part of this merge: ${names}`,
  removed: (dryRun: boolean): string => dryRun ? "would be removed" : "removed",
  pruned: (count: number, megabytes: string, dryRun: boolean) =>
    `Sessions ${dryRun ? "that would be removed" : "removed"}: ${count} (${megabytes} MB).`,
  yes: "yes",
  default: "default",
  noSessions: 'No sessions are running. Start one with "codemonkey start <agent>".',
  noHistory: "No session has ended yet.",
  noRequests: "No requests are pending.",
  starting: (agent: string) => `Starting ${agent}…`,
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
