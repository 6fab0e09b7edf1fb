// Runs the project's own commands, its setup and its check, where there is no host to run them. They are confined if the
// session's commands are.
import { dirname } from "node:path";
import { randomHex } from "../../core/ids.ts";
import type { CheckResult, CheckSpec } from "../../core/session/work.ts";
import { localExecutor } from "../../executor/mod.ts";
import { failure } from "../../i18n/failure.ts";
import { withSessionMark } from "../../os/self.ts";
import { Secrets, secretsAmong } from "../../secrets/hiding.ts";
import type { Worktree } from "../../worktree/types.ts";
import type { Landing } from "../context.ts";
import { endLeftovers, markOf } from "./leftovers.ts";
import { runCheck } from "./run_check.ts";

export type RunCommand = (spec: CheckSpec, variables?: Record<string, string>) => Promise<Omit<CheckResult, "tree">>;

/** `worktree` is the tree that the commands work in, or null for the user's own checkout. */
export async function withCommands<T>(
  landing: Landing,
  worktree: Worktree | null,
  use: (run: RunCommand) => Promise<T>,
): Promise<T> {
  const { signal, spec: { graceMs, confine } } = landing;
  const env = withSessionMark(markOf(landing), landing.spec.env);
  const shared = { executor: localExecutor, graceMs, signal, secrets: new Secrets(secretsAmong(Object.entries(env))) };
  await using resources = new AsyncDisposableStack();
  resources.defer(() => endLeftovers(landing));
  if (!confine || !worktree) {
    return await use((spec, variables) => runCheck(spec, { ...shared, env: { ...env, ...variables, PWD: spec.dir } }));
  }
  const { openBox } = await import("./box.ts");
  const name = `ck_${randomHex(12)}`;
  const place = { dir: `${dirname(worktree.path)}/${name}`, socket: landing.home.session(name).socket };
  const box = resources.use(await openBox(landing, { worktree, place, env }));
  return await use(async (spec, variables) => {
    const result = await runCheck(spec, { ...shared, ...box.wrap(spec), env: { ...box.env, ...variables } });
    return { ...result, output: result.output + box.remark() };
  });
}

export async function setUp(
  { spec: { setup }, signal }: Landing,
  { path, repo }: Worktree,
  run: RunCommand,
): Promise<void> {
  const result = await run({ command: setup!, dir: path, timeout: 0 }, { CODEMONKEY_CHECKOUT: repo });
  signal.throwIfAborted();
  if (result.status === "passed") return;
  const lastLines = result.output.trim().split("\n").slice(-3).join(" ");
  throw failure("failed", "setupFailed", result.signal ?? `exit ${result.exitCode}`, lastLines);
}
