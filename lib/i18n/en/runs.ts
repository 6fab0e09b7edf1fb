// Messages about runs, the queue, schedules and the HTTP API.
import type { Stall } from "../../core/session/stall.ts";

export function stalled({ limit, seconds, tools }: Stall): string {
  const stuck = tools.map(({ tool, title }) => `${tool} ${title}`.trim()).join("; ");
  if (limit === "idle") return `no activity for ${seconds} s, with no tool running (the idle timeout)`;
  if (limit === "tool") return `no result after ${seconds} s (the tool timeout) from ${stuck}`;
  return `not finished after ${seconds} s (the run's timeout), while waiting for ${stuck || "the agent"}`;
}

export const runErrors = {
  cannotRun: (agent: string) =>
    `${agent} is a plain program, which gives no answer and no status. Run the command itself, or use "start ${agent}".`,
  noPrompt: () => "Give a prompt, or - to read it from stdin.",
  promptIsAgent: (agent: string) => `"${agent}" is an agent. Give it a prompt, or - to read one from stdin.`,
  outputUnwritable: (file: string, reason: string) => `Cannot write the answer to ${file}: ${reason}.`,
  outputIsFolder: (file: string) => `Cannot write the answer to ${file}: it is a folder. Name a file.`,
  outputUnread: (file: string) => `Cannot write the answer to ${file}: nothing reads it.`,
  schemaUnreadable: (file: string, reason: string) => `Cannot read a JSON Schema from ${file}: ${reason}.`,
  schemaNotObject: (file: string) => `${file} must hold a JSON Schema, which is a JSON object.`,
  badSchema: (problem: string) => `The output schema is not valid: ${problem}.`,
  answerInvalid: (problem: string, id: string) =>
    `The agent gave no answer that fits the schema: ${problem}. To see what it said: codemonkey logs ${id}`,
  runStalled: (agent: string, stall: Stall, retry: string) =>
    `Stopped ${agent}: ${stalled(stall)}.${retry && ` It was retrying after: ${retry}`}`,
  runSilent: (id: string) => `The host of ${id} was not answering when its time ran out.`,
  programFilesGone: (dir: string, file: string) =>
    `Files of this version are missing from ${dir}, and ${file} could not put them back. Run "codemonkey restart-daemon".`,
  hostKilled: () => "Its host had stopped answering, and was killed.",
  runRefused: (count: number, first: string) =>
    `Nobody was there to answer, so ${count === 1 ? "this was" : `${count} requests were`} refused: ${first}. ` +
    'Allow it with a rule or a wider permission mode, or wait for a person with "codemonkey exec --hold".',
  runUnanswered: (question: string) =>
    `Nobody was there to answer: ${question}. Answer it in the prompt, or wait for a person with "codemonkey exec --hold".`,
  stdinStalled: (seconds: number) => `The prompt on stdin had not ended after ${seconds} s (--timeout).`,
  noTimeZone: () => 'Cannot determine the name of the time zone. Set TZ to one such as "Asia/Tokyo".',
  runLimited: (agent: string, message: string, resetsAt: string) =>
    `${agent} has reached a usage limit${resetsAt && `, until ${resetsAt}`}: ${message}`,
  noAgentLeft: (attempts: string) => `A usage limit was reached, and no agent is left to try. ${attempts}`,
  noSuchFallback: (name: string, known: string) =>
    `The config's "fallback" names an unknown agent, "${name}". Use "auto", or any of: ${known}.`,
  runEnded: (id: string, reason: string) => `${id} ended before its turn did${reason ? `: ${reason}` : "."}`,

  reviewNeedsGit: (dir: string) => `${dir} is not in a git repository, or git is not installed, so there is no diff.`,
  noSuchRef: (ref: string) => `"${ref}" is not a commit in this repository. In CI, fetch it first.`,
  noForkPoint: (ref: string) => `HEAD shares no history with ${ref}. In a shallow clone, fetch the whole history.`,
  cannotReview: (agent: string, mode: string) =>
    `${agent} cannot be kept read-only in ${mode} mode. Choose another agent or mode.`,
  settingsWouldRun: (agent: string, path: string) =>
    `${agent} would act on the project's own ${path}, so it cannot be kept read-only here. Choose another agent.`,
  emptyReview: (agent: string) =>
    `${agent} ended its turn without writing a review. Its session's log shows how far it got.`,
  nothingToReview: (base: string) =>
    base
      ? `Nothing to review: this branch changes nothing since ${base}.`
      : "Nothing to review: no change is uncommitted.",

  noSuchRun: (id: string) => `There is no run "${id}". See "codemonkey queue list".`,
  noSuchSchedule: (id: string) => `There is no schedule "${id}". See "codemonkey schedule list".`,
  badCron: (cron: string) =>
    `"${cron}" is not a schedule such as "30 2 * * 1-5". Give the minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-6, from Sunday).`,
  cronNeverComes: (cron: string) => `"${cron}" never matches a date. Check its day and month.`,
  noSuchTimeZone: (name: string) => `There is no time zone "${name}". Name one such as "Asia/Tokyo".`,
  notOnRunPath: (program: string, path: string) => `Cannot find the program "${program}". The PATH is ${path}.`,
  noInterpreter: (script: string, program: string) => `${script} needs "${program}", which is not on the PATH.`,
  notOnLoginPath: (program: string, path: string) =>
    `A schedule's runs get your login shell's environment, where the program "${program}" is not found. ` +
    `Add its folder to the PATH in your shell's profile, or set env.PATH in the config. That PATH is now ${path}.`,
  runQueueFull: (limit: number) => `${limit} runs are queued already. Wait, or cancel some.`,
  scheduleStillRuns: (id: string, run: string) =>
    `The last run of ${id} has not ended. Wait for it, or run "codemonkey queue cancel ${run}".`,
  tooManySchedules: (limit: number) => `There are ${limit} schedules already. Remove one.`,
  runLost: () => "Its process died, or the machine stopped. It is not run again.",
  runPaused: (id: string) =>
    `${id} is paused: the environment variables that it was queued with are lost, and yours differ. To run it with yours: codemonkey queue resume ${id}`,
  runCancelled: () => "It was cancelled before it began.",
  runStopped: () => "It was cancelled while it ran.",
  stoppedBeforeRun: (id: string) => `The daemon was stopped before ${id} began. It is still in the queue.`,
  cancelWaitsForDisk: (id: string) =>
    `${id} is being stopped, but the disk is full. Free some disk space: it then records that, and ends by itself.`,
  earlierRunFailed: (id: string) => `It was skipped, because ${id} did not complete.`,

  httpOff: (config: string) => `The HTTP API is off. Set "httpPort" in ${config}.`,
  httpCannotListen: (port: number, reason: string) =>
    `Cannot listen on port ${port}: ${reason}. Set another "httpPort".`,
  foreignRequest: () => "The Host header, and the Origin if there is one, must be this server's own address.",
  noToken: () => 'Send "Authorization: Bearer" with the token from http.token in the home folder.',
  noSuchOperation: (name: string) => `There is no operation "${name}". GET /v1 lists them.`,
  bodyTooLarge: (mebibytes: number) => `The body is over ${mebibytes} MiB.`,
  noSuchShell: (shell: string, known: string) => `There is no completion for "${shell}". Use one of: ${known}.`,
};

export const run = {
  choices: { y: "allow once", a: "allow always", n: "reject once", r: "reject always", c: "cancel" },
  choose: (keys: string) => `Type ${keys}, then Enter: `,
  answer: "Type your answer, then Enter: ",
  answeredElsewhere: (by: string) => `Answered by ${by}.`,
  movingOn: (reason: string, to: string) => `Trying ${to} next. ${reason}`,
  states: {
    waiting: "waiting",
    paused: "paused",
    running: "running",
    cancelled: "cancelled",
    skipped: "skipped",
    completed: "completed",
    failed: "failed",
    timeout: "timed out",
    check_failed: "check failed",
    refused: "refused",
    limit: "usage limit",
    budget: "over budget",
    unavailable: "no agent",
    interrupted: "interrupted",
  },
  labels: {
    session: "session",
    after: "after",
    prompt: "prompt",
    cron: "schedule",
    next: "next",
    last: "last run",
    outcome: "outcome",
  },
  noRuns: 'The queue is empty. Add a run with "codemonkey queue add".',
  somePaused:
    'A paused run has lost the environment variables that it was queued with, and yours differ. "codemonkey queue resume" runs it with yours.',
  nothingResumed: "There was no paused run to resume.",
  noSchedules: 'There are no schedules. Add one with "codemonkey schedule add".',
  nextAt: (time: string) => `Its first run is at ${time}, if the daemon is up then.`,
  httpAt: (url: string, tokenFile: string) => `The API is at ${url}, and its token is in ${tokenFile}.`,
  removed: (id: string) => `Removed ${id}.`,
};
