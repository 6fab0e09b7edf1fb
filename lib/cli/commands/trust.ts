import { escapeLine } from "../../core/escape.ts";
import type { Context } from "../cli.ts";
import { showSettings } from "../show/settings.ts";

export default async function trust(this: Context, { revoke }: { revoke?: boolean }): Promise<void> {
  const { cli } = this;
  const report = await cli.client.call("trust", { cwd: Deno.cwd(), revoke });
  cli.print(
    report,
    () =>
      report.trusted
        ? `${escapeLine(cli.t.trusted(report.file))}\n\n${showSettings(cli, report.settings)}`
        : escapeLine(cli.t.trustRevoked(report.file)),
  );
}
