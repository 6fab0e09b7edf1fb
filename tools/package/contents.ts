// Builds the files that `package.json` names.
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import manifest from "../../package.json" with { type: "json" };
import { gatherLicenses } from "../licenses.ts";
import { AGENT_PACKAGES, PROGRAM_PACKAGES } from "../packages.ts";
import { writePackedFile } from "../packed_file.ts";
import { bundleAgent } from "./agent_code.ts";
import { writeAgentTypes } from "./agent_types.ts";
import { removeIfPresent } from "../../lib/os/files.ts";

/** Writes the program, the agent and the licences into `dist/` of the package's folder `dir`. */
export async function writeContents(dir: string, { withDeno }: { withDeno: boolean }): Promise<void> {
  if (manifest.version !== config.version) {
    throw new Error(`package.json has the version ${manifest.version}, but deno.json has ${config.version}.`);
  }
  await writePackedFile(join(dir, manifest.bin.codemonkey), { withDeno });
  removeIfPresent(join(dir, "dist/agent"), { recursive: true });
  await bundleAgent(join(dir, "dist/agent"));
  await writeAgentTypes(join(dir, manifest.exports["./agent"].types));
  Deno.writeTextFileSync(join(dir, "dist/licenses.txt"), gatherLicenses([...PROGRAM_PACKAGES, ...AGENT_PACKAGES]));
}
