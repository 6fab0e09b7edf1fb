// Plans where a new session will work. Nothing is created here: the host does that after it has recorded the plan.
import type { SessionOrigin } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { type Notice, notice } from "../../i18n/notice.ts";
import type { Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { Target } from "../../worktree/create/plan.ts";
import type { StoredSession } from "../../worktree/diff/session_diff.ts";
import type { Sessions } from "../hosts/sessions.ts";

type StartParams = Params<DaemonApi, "start">;
type Placement = Pick<SessionOrigin, "dir" | "sandbox" | "branch" | "worktree">;

/** Returns the flag that implies a worktree, if there is one. */
export function worktreeFlagOf(params: StartParams): string | undefined {
  const [flag] = (["base", "branch", "from"] as const).filter((name) => params[name] !== undefined);
  if (params.base !== undefined && params.from !== undefined) throw failure("usage", "onlyOneOf", "--base, --from");
  if (flag && params.sandbox === "none") throw failure("usage", "onlyOneOf", `--${flag}, --sandbox none`);
  return flag && `--${flag}`;
}

async function earlierWork(
  sessions: Sessions,
  { run, base, env }: StartParams,
  source: StoredSession | null,
): Promise<Target["after"]> {
  const { after, takesOver } = run ?? {};
  if (source && !takesOver) return await (await import("../../worktree/create/fork.ts")).forkPointOf(source, { env });
  if (after === undefined || base !== undefined && !takesOver) return null;
  // An earlier run's session may have been pruned, once its work was merged.
  const worktree = (await sessions.get(after))?.view.session.worktree;
  if (!worktree) return null;
  const { followRename } = await import("../../worktree/branch/session_branch.ts");
  return { worktree: await followRename(worktree, { env }), takesOver };
}

/** `source` is the session whose present work the worktree starts with. */
export async function planPlacement(
  sessions: Sessions,
  params: StartParams,
  { dir, sandbox, source }: { dir: string; sandbox: SessionOrigin["sandbox"]; source: StoredSession | null },
): Promise<[Placement, Notice[]]> {
  const { id: sessionId, env, base, branch } = params;
  const inPlace: Placement = { dir, sandbox: "none", branch: null, worktree: null };
  if (sandbox === "none") return [inPlace, []];
  const { planWorktree } = await import("../../worktree/create/plan.ts");
  const after = await earlierWork(sessions, params, source);
  const path = sessions.home.session(sessionId).worktree;
  const plan = await planWorktree(dir, { sessionId, path, base, branch, after }, { env });
  if (plan.kind === "fallback") return [inPlace, [notice("noWorktree", plan.reason, dir)]];
  const { worktree } = plan;
  return [
    { dir: plan.dir, sandbox, branch: worktree.branch, worktree },
    [
      ...plan.dirty ? [notice("uncommitted", worktree.repo)] : [],
      ...plan.emptySubmodules.length ? [notice("emptySubmodules", plan.emptySubmodules.join(", "))] : [],
    ],
  ];
}
