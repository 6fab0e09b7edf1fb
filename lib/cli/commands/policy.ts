import { failure } from "../../i18n/failure.ts";
import { callerEnv } from "../../os/self.ts";
import { reasonText } from "../../show/reason.ts";
import { absolute, shellLine } from "../caller.ts";
import type { Context } from "../cli.ts";
import { showGrants } from "../show/grants.ts";
import { type Cell, table } from "../show/table.ts";

const COLOURS = { allow: "green", ask: "yellow", danger: "red" } as const;

export async function check(this: Context, { dir }: { dir?: string }, ...words: string[]): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const result = await cli.client.call("policyCheck", {
    command: shellLine(words),
    dir: absolute(dir),
    env: callerEnv(),
  });
  const { verdict, rule, mode, decision } = result;
  const rows: Cell[][] = [
    [t.labels.verdict, { text: t.verdicts[verdict], colour: COLOURS[verdict] }],
    [t.labels.rule, rule ?? "-"],
    [t.labels.reason, reasonText(t, result)],
    [t.labels.permissions, t.underMode(mode, decision ? t.decisions[decision] : t.personDecides)],
  ];
  cli.print(result, () => table(cli, rows));
}

export async function list(this: Context, { dir }: { dir?: string }): Promise<void> {
  const { cli } = this;
  const grants = await cli.client.call("grants", { dir: dir && absolute(dir), env: callerEnv() });
  cli.print(grants, () => grants.length ? showGrants(cli, grants) : cli.t.noGrants);
}

export async function revoke(
  this: Context,
  { all, dir }: { all?: boolean; dir?: string },
  ...names: string[]
): Promise<void> {
  const { cli } = this;
  if (Boolean(all) === names.length > 0) throw failure("usage", "onlyOneOf", "<grant>, --all");
  const removed = await cli.client.call("revoke", {
    grants: all ? undefined : names,
    dir: absolute(dir),
    env: callerEnv(),
  });
  cli.print(removed, () => removed.length ? `${cli.t.revoked}\n${showGrants(cli, removed)}` : cli.t.noGrants);
}
