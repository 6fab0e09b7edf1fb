// Summarizes a session: what it has done, what it is doing, what blocks it, and what the user can do next.
import { jobName } from "./job.ts";
import { hasEnded, type Phase, type Question, type Request, type State } from "./session.ts";
import type { Stall } from "./stall.ts";
import type { Tally } from "./tally.ts";
import type { View } from "./view.ts";

export type Blocker =
  | (
    & { kind: "approval"; requestId: string; subject: string }
    & Pick<Request, "risk" | "rule" | "reason" | "why" | "confined">
  )
  | { kind: "question"; question: Question }
  | { kind: "retrying"; attempt: number; message: string }
  | ({ kind: "stalled" } & Stall)
  | { kind: "error"; message: string }
  | { kind: "orphaned" };

export interface Summary {
  sessionId: string;
  state: State;
  done: Pick<Tally, "turns" | "tools" | "failedTools" | "files" | "moreFiles" | "reply">;
  doing: { phase: Phase | null; prompt: string | null; tools: Tally["running"]; queued: number } | null;
  /** The names of the jobs that are running. */
  jobs: string[];
  blocked: Blocker[];
  /** Suggested commands, the most likely first. */
  next: string[];
}

function blockersOf({ session, requests, questions, tally }: View): Blocker[] {
  return [
    ...requests.map(({ id, command, paths, tool, risk, rule, reason, why, confined }): Blocker => (
      {
        kind: "approval",
        requestId: id,
        subject: command ?? (paths.join(", ") || tool),
        risk,
        rule,
        reason,
        why,
        confined,
      }
    )),
    ...questions.slice(0, 1).map((question): Blocker => ({ kind: "question", question })),
    ...tally.retry ? [{ kind: "retrying", ...tally.retry } as const] : [],
    ...session.stalled ? [{ kind: "stalled", ...session.stalled } as const] : [],
    ...session.error === null ? [] : [{ kind: "error", message: session.error } as const],
    ...session.state === "orphaned" ? [{ kind: "orphaned" } as const] : [],
  ];
}

function nextSteps({ session, requests, tally }: View): string[] {
  const { id, question, worktree } = session;
  if (requests.length) {
    // A risky request should be read in full first, not approved from a summary.
    const review = requests.some(({ risk }) => risk !== "normal") ? [`perms ${id}`] : [];
    return [...review, ...requests.flatMap((request) => [`allow ${request.id}`, `deny ${request.id}`])];
  }
  if (question) return [question.needsKeys ? `attach ${id}` : `say ${id} "<answer>"`];
  if (session.state === "busy" || session.state === "starting") return [`wait ${id}`];
  const work = worktree ? [`diff ${id}`, `merge ${id}`] : tally.files.length ? [`diff ${id}`] : [];
  if (!hasEnded(session)) return [...work, `say ${id} "<message>"`, ...session.jobs ? [`jobs ${id}`] : []];
  return session.state === "orphaned" ? [`resume ${id}`, ...work] : [...work, `resume ${id}`];
}

/**
 * The `done` part comes from `tally`, which can cover a shorter or longer period than the view's own tally. The other
 * parts describe the current state.
 */
export function summarize(view: View, tally: Tally = view.tally): Summary {
  const { id: sessionId, state, phase, queued, dir } = view.session;
  const { turns, tools, failedTools, moreFiles, reply } = tally;
  const files = tally.files.map((path) => path.startsWith(`${dir}/`) ? path.slice(dir.length + 1) : path);
  return {
    sessionId,
    state,
    done: { turns, tools, failedTools, files, moreFiles, reply },
    doing: view.turn ? { phase, prompt: view.tally.prompt, tools: view.tally.running, queued } : null,
    jobs: view.jobs.running.map(jobName),
    blocked: blockersOf(view),
    next: nextSteps(view).map((step) => `codemonkey ${step}`),
  };
}
