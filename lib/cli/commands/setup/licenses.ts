import { ifPresent } from "../../../os/files.ts";
import { programFilePath } from "../../../os/self.ts";
import { LICENSES_FILE } from "../../../os/unpacked.ts";
import type { Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";

function licenses(this: Context): void {
  const read = (file: string): string => Deno.readTextFileSync(programFilePath(file));
  // A checkout carries no other project's code, so it has only its own licence.
  const text = ifPresent(() => read(LICENSES_FILE)) ?? read("LICENSE");
  this.cli.print({ licenses: text }, () => text.trimEnd());
}

export const commands = {
  licenses: command({
    docs: { brief: "Print the licences of CodeMonkey and all that it bundles" },
    parameters: {},
    func: licenses,
    withoutDaemon: true,
    allowsBrokenConfig: true,
  }),
};
