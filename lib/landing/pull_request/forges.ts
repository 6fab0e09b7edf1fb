// Pull requests on GitHub, through gh, and merge requests on GitLab, through glab.
import { messageOf } from "../../core/async.ts";
import type { PullRequest } from "../../core/session/work.ts";
import type { PullRequestStatus } from "../../protocol/repo_changes.ts";
import { which } from "../../os/which.ts";
import { type ProgramPlace, runProgram } from "./program.ts";

const STATUS_TIMEOUT_MS = 10_000;

export interface OpenRequest {
  url: string;
  body: string;
  isDraft: boolean;
}

export interface NewRequest {
  branch: string;
  /** The owner of the fork that has the branch, if it is in one. */
  forkOwner: string | null;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface Forge {
  find(head: Pick<NewRequest, "branch" | "forkOwner">, place: ProgramPlace): Promise<OpenRequest | null>;
  /** Returns the request's URL. */
  create(request: NewRequest, place: ProgramPlace): Promise<string>;
  update(
    open: OpenRequest,
    change: { title?: string; body: string; draft: boolean },
    place: ProgramPlace,
  ): Promise<void>;
  status(url: string, place: ProgramPlace): Promise<PullRequestStatus>;
}

type CheckStatus = PullRequestStatus["checks"][number]["status"];

function checkStatusOf(word: string): CheckStatus {
  if (/^(success|neutral|skipped|manual)$/i.test(word)) return "passed";
  return /fail|error|cancel|timed_out|action_required|stale/i.test(word) ? "failed" : "pending";
}

function lastUrlIn(output: string | null): string {
  return output?.match(/https?:\/\/\S+/g)?.at(-1) ?? "";
}

const headOf = ({ branch, forkOwner }: Pick<NewRequest, "branch" | "forkOwner">): string =>
  forkOwner ? `${forkOwner}:${branch}` : branch;

const github: Forge = {
  async find(head, place) {
    const command = ["gh", "pr", "view", headOf(head), "--json", "url,state,body,isDraft"];
    const found = JSON.parse(await runProgram(command, place, /no (open )?pull requests found/) ?? "null");
    return found?.state === "OPEN" ? found : null;
  },
  async create(request, place) {
    const { base, title, body, draft } = request;
    const flags = [`--head=${headOf(request)}`, `--base=${base}`, `--title=${title}`, `--body=${body}`];
    return lastUrlIn(await runProgram(["gh", "pr", "create", ...flags, ...draft ? ["--draft"] : []], place));
  },
  async update({ url, isDraft, body: before }, { title, body, draft }, place) {
    const flags = [...body === before ? [] : [`--body=${body}`], ...title ? [`--title=${title}`] : []];
    if (flags.length) await runProgram(["gh", "pr", "edit", url, ...flags], place);
    if (draft && !isDraft) await runProgram(["gh", "pr", "ready", "--undo", url], place);
  },
  async status(url, place) {
    const command = ["gh", "pr", "view", url, "--json", "state,isDraft,statusCheckRollup"];
    const { state, isDraft, statusCheckRollup } = JSON.parse((await runProgram(command, place))!);
    const checks = (statusCheckRollup ?? []).map(({ name, context, conclusion, state }: Record<string, string>) => (
      { name: name ?? context, status: checkStatusOf(conclusion || state || "") }
    ));
    return { state: state === "OPEN" && isDraft ? "draft" : state.toLowerCase(), checks };
  },
};

const numberIn = (url: string): string => url.slice(url.lastIndexOf("/") + 1);

const gitlab: Forge = {
  async find({ branch }, place) {
    const command = ["glab", "mr", "list", `--source-branch=${branch}`, "--output=json"];
    const [found] = JSON.parse((await runProgram(command, place))!);
    return found ? { url: found.web_url, body: found.description ?? "", isDraft: found.draft } : null;
  },
  async create({ branch, base, title, body, draft }, place) {
    const flags = [`--source-branch=${branch}`, `--target-branch=${base}`, `--title=${title}`, `--description=${body}`];
    return lastUrlIn(await runProgram(["glab", "mr", "create", "--yes", ...flags, ...draft ? ["--draft"] : []], place));
  },
  async update({ url, isDraft }, { title, body, draft }, place) {
    // GitLab marks a draft in its title.
    const flags = [
      `--description=${body}`,
      ...title ? [`--title=${title}`] : [],
      ...draft || title && isDraft ? ["--draft"] : [],
    ];
    await runProgram(["glab", "mr", "update", numberIn(url), "--yes", ...flags], place);
  },
  async status(url, place) {
    const command = ["glab", "mr", "view", numberIn(url), "--output=json"];
    const { state, draft, head_pipeline: pipeline } = JSON.parse((await runProgram(command, place))!);
    return {
      state: state === "opened" ? (draft ? "draft" : "open") : state,
      checks: pipeline ? [{ name: "pipeline", status: checkStatusOf(pipeline.status) }] : [],
    };
  },
};

/** `url` is that of a remote or of a request. A host that names neither forge gets the program that is installed. */
export function forgeFor(url: string, env: Record<string, string>): Forge {
  if (/\/-\/merge_requests\/\d+$/.test(url)) return gitlab;
  const host = /^(?:\w+:\/\/)?(?:[^@/]*@)?([^:/]*)/.exec(url)![1]!;
  if (/github/i.test(host) || /\/pull\/\d+$/.test(url)) return github;
  const isGitLab = /gitlab/i.test(host) || host && env.GITLAB_HOST?.includes(host);
  return isGitLab || !which("gh", env, "/") && which("glab", env, "/") ? gitlab : github;
}

/** Adds what the forge says about a pull request, or why it could not be asked. */
export async function withForgeStatus(
  request: PullRequest,
  place: ProgramPlace,
): Promise<PullRequest & Partial<PullRequestStatus> & { error?: string }> {
  const signal = AbortSignal.any([place.signal, AbortSignal.timeout(STATUS_TIMEOUT_MS)]);
  const answer = await forgeFor(request.url, place.env).status(request.url, { ...place, signal })
    .catch((error) => ({ error: messageOf(error) }));
  return { ...request, ...answer };
}
