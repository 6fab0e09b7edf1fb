// The `policy import` command.
import { absolutePath } from "../../../client/own_process.ts";
import { callerEnv } from "../../../os/self.ts";
import type { Context } from "../../cli.ts";
import { confirms } from "../../confirm.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, DIR } from "../../parsing/parameters.ts";
import { showImportPlan } from "../../show/import_plan.ts";

async function importRules(this: Context, { dir, yes }: { dir?: string; yes?: boolean }): Promise<void> {
  const { cli } = this;
  const words = cli.t.ruleImport;
  const place = { dir: absolutePath(dir), env: callerEnv() };
  const plan = await cli.client.call("importPlan", place);
  const grants = plan.rules.filter(({ status }) => status === "new").flatMap(({ grants }) => grants);
  const shown = cli.json ? "" : showImportPlan(cli, plan, place.dir);
  if (shown) cli.write(`${shown}\n\n`);

  const confirmed = grants.length ? yes || await confirms(cli, words.confirm(grants.length)) : null;
  const { actor } = cli.actorParams();
  const added = confirmed ? await cli.client.call("importRules", { ...place, grants, actor }) : [];
  cli.print({ ...plan, added }, () => {
    if (!grants.length) return shown ? words.nothingNew : words.noRules;
    return confirmed ? words.added(added.length) : confirmed === null ? words.howToConfirm : words.declined;
  });
}

export const importCommand = command({
  docs: { brief: "Turn the allow rules in your agents' own settings into grants" },
  parameters: { flags: { dir: DIR, yes: booleanFlag("Add the grants without asking") } },
  func: importRules,
});
