import { absolutePath } from "../../../client/own_process.ts";
import { PERMISSION_MODES } from "../../../core/session/permission_mode.ts";
import { clip } from "../../../core/text/escape.ts";
import { failure } from "../../../i18n/failure.ts";
import { callerEnv } from "../../../os/self.ts";
import { reasonText } from "../../../show/reason.ts";
import { shellLine } from "../../caller.ts";
import type { Context, NoFlags } from "../../cli.ts";
import { command, group } from "../../parsing/command.ts";
import { booleanFlag, DIR, ID, option, PERMISSION_FLAGS, positionalArg } from "../../parsing/parameters.ts";
import { type PermissionFlags, permissionModeOf } from "../../parsing/session_flags.ts";
import { showGrants } from "../../show/grants.ts";
import { type Cell, table } from "../../show/table.ts";
import { importCommand } from "./policy_import.ts";

const COLOURS = { allow: "green", ask: "yellow", danger: "red" } as const;
const WORDS_SHOWN = 100;

/** The flags that choose between one project's grants and the global ones. */
interface ScopeFlags {
  dir?: string;
  global?: boolean;
}

function checkScope({ dir, global }: ScopeFlags): void {
  if (global && dir !== undefined) throw failure("usage", "onlyOneOf", "--dir, --global");
}

async function check(this: Context, flags: PermissionFlags & { dir?: string }, ...words: string[]): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const result = await cli.client.call("policyCheck", {
    command: shellLine(words),
    permissionMode: permissionModeOf(flags),
    dir: absolutePath(flags.dir),
    env: callerEnv(),
  });
  cli.printNotices(result.notices);
  const { verdict, rule, mode, decision, confined } = result;
  const rows: Cell[][] = [
    [t.labels.verdict, { text: t.verdicts[verdict], colour: COLOURS[verdict] }],
    [t.labels.rule, rule ?? "-"],
    [t.labels.reason, reasonText(t, result)],
    ...confined === undefined ? [] : [[t.labels.runs, t.places[confined ? "confined" : "outside"]]],
    [t.labels.permissions, t.underMode(mode, decision ? t.decisions[decision] : t.personDecides)],
  ];
  cli.print(result, () => table(cli, rows));
}

async function allow(this: Context, { dir, global }: ScopeFlags, ...patterns: string[]): Promise<void> {
  const { cli } = this;
  checkScope({ dir, global });
  // Without quotes, `npm test *` would grant `npm`, `test` and the name of every file here.
  if (patterns.length > 1 && patterns.every((pattern) => /^[^\s(]+$/.test(pattern))) {
    throw failure("usage", "patternNotQuoted", clip(patterns.join(" "), WORDS_SHOWN));
  }
  const scope = global ? { global } : { dir: absolutePath(dir) };
  const { actor } = cli.actorParams();
  const result = await cli.client.call("grant", { patterns, ...scope, env: callerEnv(), actor });
  const { added, existing, notices } = result;
  cli.print(result, () =>
    [
      ...added.length ? [cli.t.nowCovered, showGrants(cli, added)] : [],
      ...existing.length ? [cli.t.alreadyGranted, showGrants(cli, existing)] : [],
    ].join("\n"));
  cli.printNotices(notices);
}

async function mode(this: Context, _: NoFlags, session: string, name: string): Promise<void> {
  const { cli } = this;
  const permissionMode = PERMISSION_MODES.find((mode) => mode === name);
  if (!permissionMode) throw failure("usage", "noSuchPermissionMode", name, PERMISSION_MODES.join(", "));
  const result = await cli.client.call("setPermissionMode", { session, permissionMode, ...cli.actorParams() });
  cli.print(result, () => cli.t.notices.modeChanged(result.sessionId, result.previous, permissionMode));
  cli.printNotices(result.notices);
}

async function list(this: Context, { dir, global }: ScopeFlags): Promise<void> {
  const { cli } = this;
  checkScope({ dir, global });
  const grants = await cli.client.call("grants", { dir: dir && absolutePath(dir), global, env: callerEnv() });
  cli.print(grants, () => grants.length ? showGrants(cli, grants) : cli.t.noGrants);
}

async function revoke(
  this: Context,
  { all, dir, global }: ScopeFlags & { all?: boolean },
  ...names: string[]
): Promise<void> {
  const { cli } = this;
  checkScope({ dir, global });
  if (Boolean(all) === names.length > 0) throw failure("usage", "onlyOneOf", "<grant>, --all");
  const removed = await cli.client.call("revoke", {
    grants: all ? undefined : names,
    dir: absolutePath(dir),
    global,
    env: callerEnv(),
  });
  cli.print(removed, () => removed.length ? `${cli.t.revoked}\n${showGrants(cli, removed)}` : cli.t.noGrants);
}

export const commands = {
  policy: group({
    docs: { brief: "Explain a verdict, manage grants, and change a session's permission mode" },
    routes: {
      check: command({
        docs: {
          brief: "Say how a command would be judged, without running it",
          customUsage: ["[flags] -- COMMAND"],
        },
        parameters: {
          flags: { dir: DIR, ...PERMISSION_FLAGS },
          positional: {
            kind: "array",
            minimum: 1,
            parameter: positionalArg("command", "A shell line, or a program and its arguments"),
          },
        },
        func: check,
      }),
      allow: command({
        docs: { brief: "Approve the commands that match a pattern from now on" },
        parameters: {
          flags: { global: booleanFlag("In every project"), dir: DIR },
          positional: {
            kind: "array",
            minimum: 1,
            parameter: positionalArg("pattern", "One command in quotes, where * stands for anything: 'npm test *'"),
          },
        },
        func: allow,
      }),
      import: importCommand,
      mode: command({
        docs: { brief: "Change a running session's permission mode" },
        parameters: {
          positional: {
            kind: "tuple",
            parameters: [ID, positionalArg("permission-mode", PERMISSION_MODES.join(", "))],
          },
        },
        func: mode,
      }),
      list: command({
        docs: { brief: "List the grants" },
        parameters: {
          flags: {
            dir: option(String, "D", "Only the grants that apply in this project"),
            global: booleanFlag("Only the global grants"),
          },
        },
        func: list,
      }),
      revoke: command({
        docs: { brief: "Remove grants" },
        parameters: {
          flags: {
            all: booleanFlag("All of this project's own grants"),
            global: booleanFlag("Choose among the global grants, also with --all"),
            dir: DIR,
          },
          positional: { kind: "array", parameter: positionalArg("grant", "A grant's id, or its pattern") },
        },
        func: revoke,
      }),
    },
  }),
};
