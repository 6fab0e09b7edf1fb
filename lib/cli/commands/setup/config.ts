import { escapeLine } from "../../../core/text/escape.ts";
import { formatNotice } from "../../../i18n/notice.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag } from "../../parsing/parameters.ts";
import { showSettings } from "../../show/settings.ts";

async function printSchema(cli: Cli): Promise<void> {
  const { configJsonSchema, configSchemaText } = await import("../../../config/reference/json_schema.ts");
  cli.print(configJsonSchema(), () => configSchemaText().trimEnd());
}

async function config(this: Context, { schema }: { schema?: boolean }): Promise<void> {
  const { cli } = this;
  if (schema) return await printSchema(cli);
  const report = await cli.client.call("config", { cwd: Deno.cwd() });
  const { file, settings, project } = report;
  const remarks = [
    cli.t.configFile(file),
    ...project?.ignored.length ? [cli.t.notices.untrusted(project.file, project.ignored.join(", "))] : [],
    ...report.notices.map((notice) => formatNotice(cli.t, notice)),
  ];
  cli.print(report, () => [showSettings(cli, settings), "", ...remarks.map(escapeLine)].join("\n"));
}

export const commands = {
  config: command({
    docs: { brief: "Show the settings in force here, and where each comes from" },
    parameters: { flags: { schema: booleanFlag("Print the JSON Schema of config files instead") } },
    func: config,
    // The schema helps to repair a config. Showing the settings still fails while it is broken.
    allowsBrokenConfig: true,
  }),
};
