import type { Adapter, Message } from "../../../adapters/contract.ts";
import { canonicalName } from "../../../adapters/registry.ts";
import { resolveConfig } from "../../config/resolve.ts";
import { checkedPatterns } from "../../config/rule_syntax.ts";
import { isValidSessionName } from "../../core/ids.ts";
import { isWider } from "../../core/session/permission_mode.ts";
import type { Attachment, LaunchSpec, Session } from "../../core/session/session.ts";
import { budgetOf } from "../../core/session/spending.ts";
import { DEFAULT_ATTEMPTS } from "../../core/session/work.ts";
import { failure } from "../../i18n/failure.ts";
import type { Notice } from "../../i18n/notice.ts";
import { requirePerson } from "../../protocol/access.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { StartedSession } from "../../protocol/results.ts";
import type { HostSpec } from "../../rpc/specs.ts";
import type { StoredSession } from "../../worktree/diff/session_diff.ts";
import { checkAgentLine } from "../agents/agent_line.ts";
import { headlessMode, locateProgram, requireInstalled, resolveAgent } from "../agents/configured_agent.ts";
import type { Sessions } from "../hosts/sessions.ts";
import { requireMeasurable } from "./budget.ts";
import { checkMessage, stageAttachments } from "./check_message.ts";
import { checkedHosts, confinementSpec, requireConfinable } from "./confinement.ts";
import { configNotices, hostSpecFromConfig, launchHost, requireDir, whenReady } from "./launch.ts";
import { planPlacement, worktreeFlagOf } from "./placement.ts";

type StartParams = Params<DaemonApi, "start">;

/** Names an agent that was given as a command line with `--agent`. The name is that of the line's program. */
function programNameOf(line: string): string {
  return /([\w.+-]+)['"]?(\s|$)/.exec(line.replace(/^\s*(\w+=\S*\s+)*/, ""))?.[1] ?? "acp";
}

async function firstMessage(
  { prompt, review, env }: StartParams,
  { attachments, dir, source }: { attachments: Attachment[]; dir: string; source: StoredSession | null },
  reviewCommand: Adapter["reviewCommand"],
): Promise<Message | null> {
  if (prompt !== undefined) checkMessage(prompt);
  if (review) {
    const request = { dir, base: review.base, reviewed: source, instructions: prompt, env };
    return await (await import("../work/review.ts")).reviewMessage(reviewCommand, request);
  }
  return prompt === undefined ? null : { text: prompt, attachments, isCommand: false };
}

/** Starts a session, and resolves once the agent is ready. Every possible check runs before anything is created. */
export async function start(
  sessions: Sessions,
  params: StartParams,
  { caller, signal }: Call,
  { parent, conversation }: { parent?: Session; conversation?: HostSpec["conversation"] } = {},
): Promise<StartedSession> {
  const { home } = sessions;
  const { id, env, umask, actor, name = null, model = null, run, review } = params;
  const limits = { idle: params.idleTimeout, tool: params.toolTimeout };
  const launch: LaunchSpec = {
    program: params.program ?? null,
    line: params.line ?? null,
    args: params.args ?? [],
    usesBash: params.usesBash,
    limits,
  };
  // If this call is a retry after the daemon died, the session's host already exists.
  const isRetry = await sessions.get(id) !== null;
  const selector = review?.session ?? params.from;
  const source = selector === undefined
    ? null
    : await (await import("../work/changes.ts")).findStored(sessions, selector, { env, signal });
  const project = requireDir(source?.session.project ?? params.dir);
  const resolved = resolveConfig(home, project);
  const { config } = resolved;
  const started = async (notices: Notice[]): Promise<StartedSession> => {
    const ready = await whenReady(sessions, id, signal);
    return { ...ready, notices: [...configNotices(resolved, ready), ...notices] };
  };

  if (isRetry) return await started([]);
  checkAgentLine(params, { config, dir: project, env });
  const known = resolveAgent(
    config,
    launch.line === null ? canonicalName(params.agent ?? "") : programNameOf(launch.line),
    launch,
  );
  const { name: agent, modes } = known.adapter;
  const mode = params.mode ?? (run ? headlessMode(known) : known.defaultMode);
  const capabilities = modes[mode];
  if (!capabilities) throw failure("usage", "noSuchMode", agent, mode, Object.keys(modes).join(", "));
  if (model !== null && !capabilities.model) throw failure("usage", "takesNoModel", agent, mode);
  // The name follows --model on a command line, where some agents would parse it as a flag that is otherwise refused.
  if (model?.startsWith("-")) throw failure("usage", "badCall", "a model's name must not begin with a dash");
  if (name !== null && !isValidSessionName(name)) throw failure("usage", "badName", name);
  if (review && !(capabilities.approvals && capabilities.events)) throw failure("usage", "cannotReview", agent, mode);
  const budget = budgetOf(params);
  const budgetNotices = requireMeasurable(known.adapter, mode, budget);
  using files = stageAttachments(home, params.attachments);
  const prompt = await firstMessage(
    params,
    { attachments: files.attachments, dir: project, source },
    mode === "native" ? known.adapter.reviewCommand : undefined,
  );
  const permissionMode = review ? "read-only" : params.permissionMode ?? config.permission.mode;
  // A child session's permissions are limited by its parent's, and not by the config.
  if (!parent) {
    if (params.allow?.length) requirePerson(caller, "--allow");
    if (params.allowHosts?.length) requirePerson(caller, "--allow-host");
    if (params.check !== undefined) requirePerson(caller, "--check");
    if (params.usesBash) requirePerson(caller, "usesBash");
    const ceilings = [config.permission.mode, ...caller.kind === "session" ? [caller.permissionMode] : []];
    if (ceilings.some((ceiling) => isWider(permissionMode, ceiling))) requirePerson(caller, `--${permissionMode}`);
    if (params.sandbox === "none" && config.sandbox !== "none") requirePerson(caller, "--sandbox none");
  }
  const [allow, allowHosts] = [checkedPatterns(params.allow), checkedHosts(params.allowHosts)];
  // A confined session's children are confined in every mode, or it could get out through one.
  const confined = permissionMode === "auto" || parent?.confined === true;
  if (confined) requireConfinable(known.adapter, mode, launch);
  if (confined && !parent && params.sandbox === "none") throw failure("usage", "onlyOneOf", "--auto, --sandbox none");
  if (!confined && allowHosts.length) throw failure("usage", "hostsNeedAuto");
  const autoCheck = params.check === undefined
    ? undefined
    : { command: params.check, attempts: params.attempts ?? DEFAULT_ATTEMPTS };
  if (!autoCheck && params.attempts !== undefined) throw failure("usage", "attemptsNeedCheck");
  if (autoCheck && known.adapter.runsItsArguments) throw failure("usage", "cannotAutoCheck", agent);
  const needsWorktree = confined && !parent?.confined;
  const program = requireInstalled(known, locateProgram(known, mode, launch, { config, dir: project, env }));

  const worktreeFlag = worktreeFlagOf(params);
  const ordinary = needsWorktree || worktreeFlag ? "worktree" : params.sandbox ?? config.sandbox;
  // A session's work is reviewed in a copy of its worktree, which holds still and is there after the session has ended.
  const sandbox = review ? source?.session.sandbox ?? "none" : ordinary;
  const [placement, notices] = await planPlacement(sessions, params, { dir: project, sandbox, source });
  if (worktreeFlag && !placement.worktree) throw failure("usage", "needsRepository", worktreeFlag, project);
  if (placement.worktree?.continues) requirePerson(caller, `--branch ${params.branch}`);
  if (needsWorktree && !placement.worktree) throw failure("usage", "autoNeedsGit", project);
  if (parent && !placement.worktree) {
    if (params.sandbox === "worktree") throw failure("failed", "childNeedsGit", project);
    placement.dir = parent.dir;
  }
  const origin = {
    name,
    agent,
    mode,
    model,
    project,
    ...placement,
    permissionMode,
    ...allow.length ? { allow } : {},
    ...confined && { confined },
    ...allowHosts.length ? { allowHosts } : {},
    ...autoCheck && { autoCheck },
    parent: parent?.id ?? null,
    launch,
  };
  const spec = {
    id,
    ...program,
    dir: placement.dir,
    ...hostSpecFromConfig(config, launch, run?.timeout),
    ...params.size,
    // The setup command would run the scripts of the work that is under review.
    ...review && { setup: null },
    brief: source && !review ? await (await import("../work/brief.ts")).briefOf(source, env) : undefined,
    origin,
    resumes: false,
    budget,
    conversation,
    confinement: confined ? await confinementSpec(sessions, origin, config) : undefined,
    umask,
    prompt,
    run: run
      ? {
        unattended: run.unattended,
        endsOnLimit: run.endsOnLimit,
        inBackground: run.inBackground,
        outputInodes: run.outputInodes,
        outputSchema: run.outputSchema,
        lasting: Boolean(parent),
      }
      : null,
    actor,
  };
  await launchHost(sessions, spec, name);
  return await started([...notices, ...budgetNotices]);
}
