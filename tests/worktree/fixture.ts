import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { createWorktree, reopenWorktree } from "../../lib/worktree/create/create.ts";
import { planWorktree } from "../../lib/worktree/create/plan.ts";
import { runAndRecordSetup } from "../../lib/worktree/create/provided.ts";
import { unmergedWork } from "../../lib/worktree/branch/unmerged.ts";
import { compareSnapshots, snapshotOf } from "../../lib/worktree/diff/snapshot.ts";
import { saveWorktree } from "../../lib/worktree/save/save.ts";
import type { GitOptions, SaveResult, Worktree } from "../../lib/worktree/types.ts";

export function write(dir: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    Deno.mkdirSync(dirname(join(dir, name)), { recursive: true });
    Deno.writeTextFileSync(join(dir, name), text);
  }
}

export function read(dir: string, name: string): string {
  return Deno.readTextFileSync(join(dir, name));
}

export interface Session extends Worktree {
  worktree: Worktree;
  keptDir: string;
  save(): Promise<SaveResult>;
}

/** A repository with one commit. Only `sh` has a git identity; the code under test has none. */
export class Fixture {
  readonly root = Deno.realPathSync(Deno.makeTempDirSync());
  readonly repo = join(this.root, "my repo");
  readonly options: GitOptions = { env: { PATH: Deno.env.get("PATH")!, HOME: this.root, GIT_CONFIG_NOSYSTEM: "1" } };
  #sessions = 0;

  constructor() {
    write(this.repo, { "a": "a\n", "b": "b\n", "src/c": "c\n", ".gitignore": ".env\nnode_modules\ndist/\n" });
    this.sh(this.repo, "git init -q -b main; git add .; git commit -qm first");
  }

  sh(cwd: string, script: string): string {
    const identity = { GIT_AUTHOR_NAME: "T", GIT_COMMITTER_NAME: "T", EMAIL: "t@example.com" };
    const env = { ...this.options.env, ...identity };
    const result = new Deno.Command("sh", { args: ["-ec", script], cwd, env, clearEnv: true }).outputSync();
    assert.ok(result.success, `${script}: ${new TextDecoder().decode(result.stderr)}`);
    return new TextDecoder().decode(result.stdout).trim();
  }

  show(revision: string, path: string): string {
    return this.sh(this.repo, `git show '${revision}:${path}'`);
  }

  /** HEAD, the index and every file of a checkout. */
  state(dir = this.repo): string {
    const files = "find . -name .git -prune -o -print -type f -exec cksum {} + | sort";
    return this.sh(dir, `git rev-parse HEAD; git ls-files -sv; git stash list; ${files}`);
  }

  async plan(from = this.repo, target = {}): Promise<Session & { dir: string; dirty: boolean }> {
    const sessionId = `cm_${++this.#sessions}`;
    const home = join(this.root, "sessions", sessionId);
    Deno.mkdirSync(home, { recursive: true });
    const plan = await planWorktree(from, { sessionId, path: join(home, "worktree"), ...target }, this.options);
    assert.ok(plan.kind === "worktree");
    const keptDir = join(home, "ignored");
    return { ...plan, ...plan.worktree, keptDir, save: () => saveWorktree(plan.worktree, { keptDir }, this.options) };
  }

  /** Starts a session, and runs the script as its agent. */
  async start(script = ":", setup?: string, target = {}): Promise<Session> {
    const session = await this.plan(this.repo, target);
    await createWorktree(session.worktree, session.dir, this.options);
    if (setup) {
      await runAndRecordSetup(session.worktree, () => Promise.resolve(this.sh(session.path, setup)), this.options);
    }
    this.sh(session.path, script);
    return session;
  }

  async resume({ worktree, path, keptDir }: Session): Promise<void> {
    await reopenWorktree(worktree, { dir: path, keptDir }, this.options);
  }

  async finished(script: string): Promise<Session> {
    const session = await this.start(script);
    assertRemoved(await session.save());
    return session;
  }
}

export function assertRemoved(saved: SaveResult): void {
  assert.equal(saved.status, "removed", JSON.stringify(saved));
}

export function assertLeft(saved: SaveResult, reason: string, paths?: string[]): void {
  assert.ok(saved.status === "left-in-place", JSON.stringify(saved));
  assert.equal(saved.left.reason, reason, JSON.stringify(saved));
  if (paths) assert.deepEqual(saved.left.paths, paths);
}

export function test(name: string, body: (fixture: Fixture) => Promise<void>): void {
  Deno.test(name, async () => {
    const fixture = new Fixture();
    try {
      await body(fixture);
    } finally {
      Deno.removeSync(fixture.root, { recursive: true });
    }
  });
}

/** Compares a snapshot with a later one, or with the files as they are. */
export async function diffSince(start, end, options) {
  return await compareSnapshots(start, end ?? await snapshotOf(start.repo, { store: start.store }, options), options);
}

export async function isMerged(...args) {
  return (await unmergedWork(...args)).length === 0;
}
