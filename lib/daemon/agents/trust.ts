import { projectConfigOfAll } from "../../../adapters/registry.ts";
import { hashedFiles } from "../../config/agent_trust.ts";
import { toMaskedSettings } from "../../config/report.ts";
import { PROJECT_FILE, readProjectFile } from "../../config/resolve.ts";
import { settingEntries, setTrusted } from "../../config/trust.ts";
import { failure } from "../../i18n/failure.ts";
import { sha256 } from "../../os/hash.ts";
import { readAgentRules } from "../../policy/rule_import.ts";
import type { Params, Result } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { Home } from "../../store/home.ts";

/**
 * Trusts the current contents of a project's config file and its agents' config files, or revokes that trust. A file
 * that only has allow rules is included, because importing them needs trust, although starting a session does not.
 */
export async function trust(
  home: Home,
  { cwd: dir, env, revoke }: Params<DaemonApi, "trust">,
): Promise<Result<DaemonApi, "trust">> {
  const source = readProjectFile(dir);
  const { rules } = await readAgentRules(home, { dir, env });
  const ruleFiles = rules.filter(({ inProject }) => inProject).map(({ file }) => file);
  const agentFiles = new Map(hashedFiles([...await projectConfigOfAll({ dir, env }), ...ruleFiles]));
  if (!source && !agentFiles.size) throw failure("usage", "noProjectFile", PROJECT_FILE, dir);
  const hashes = [...agentFiles, ...source ? [[source.file, sha256(source.text)]] : []];
  if (revoke && source) hashes.push(...settingEntries(home, source.file).map((entry) => [entry]));
  setTrusted(home, Object.fromEntries(hashes.map(([path, hash]) => [path, revoke ? undefined : hash])));
  return {
    file: source?.file ?? null,
    trusted: !revoke,
    settings: toMaskedSettings(source?.settings ?? []),
    agentFiles: [...agentFiles.keys()],
  };
}
