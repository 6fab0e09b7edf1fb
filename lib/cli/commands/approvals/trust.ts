import { escapeLine } from "../../../core/text/escape.ts";
import { callerEnv } from "../../../os/self.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, ON } from "../../parsing/parameters.ts";
import { showSettings } from "../../show/settings.ts";

async function trust(this: Context, { revoke, on }: { revoke?: boolean; on?: string }): Promise<void> {
  const { cli } = this;
  const params = { cwd: Deno.cwd(), env: callerEnv(), revoke };
  const report = on === undefined
    ? await cli.client.call("trust", params)
    : await cli.client.call("machineTrust", { ...params, name: on });
  const { file, trusted, settings, agentFiles } = report;
  cli.print(report, () => {
    const word = trusted ? cli.t.trusted : cli.t.trustRevoked;
    const files = [...agentFiles, ...file ? [file] : []].map((path) => escapeLine(word(path))).join("\n");
    return trusted && file ? `${files}\n\n${showSettings(cli, settings)}` : files;
  });
}

export const commands = {
  trust: command({
    docs: { brief: "Accept this project's .codemonkey.json and its agents' config as they are now" },
    parameters: { flags: { revoke: booleanFlag("Revoke the trust"), on: ON } },
    func: trust,
  }),
};
