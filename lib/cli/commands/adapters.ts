import { escapeLine } from "../../core/escape.ts";
import { callerEnv } from "../../os/self.ts";
import type { Context } from "../cli.ts";
import { table } from "../show/table.ts";

const CAPABILITIES = ["terminal", "events", "approvals", "questions", "usage", "model"] as const;

export default async function adapters(this: Context): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const infos = await cli.client.call("adapters", { cwd: Deno.cwd(), env: callerEnv() });
  cli.print(infos, () =>
    infos.map(({ name, path, defaultMode, modes, unjudged }) => {
      const rows = Object.entries(modes).map(([mode, can]) => [
        mode === defaultMode ? `${mode} (${t.default})` : mode,
        ...CAPABILITIES.map((capability) => can[capability] ? t.yes : t.no),
      ]);
      const grid = table(cli, rows, [t.labels.mode, ...CAPABILITIES.map((capability) => t.labels[capability])]);
      const body = [...grid.split("\n"), t.unjudged, ...unjudged.map((item) => `- ${item}`)];
      return [`${cli.paint("bold", name)}  ${escapeLine(path ?? t.notInstalled)}`, ...body].join("\n  ");
    }).join("\n\n"));
}
