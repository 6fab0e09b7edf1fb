import { join } from "node:path";
import { BINARY, ROOT, Sandbox } from "../support/sandbox.ts";
import { compared, medians, mustRun, timed } from "./measure.ts";

const ACPX = "acpx@0.19.1";

export async function* exec() {
  await using cm = new Sandbox({ env: { PATH: Deno.env.get("PATH") } });
  const install = await new Deno.Command("npm", { args: ["install", "--prefix", cm.root, ACPX] }).output();
  if (!install.success) throw new Error(new TextDecoder().decode(install.stderr));
  await cm.initRepository();
  const agent = `${Deno.execPath()} run -A --no-config ${join(ROOT, "tests/support/fake_acp.ts")}`;
  const ours = () => timed(() => mustRun(cm, [BINARY, "exec", "--agent", agent, "hi"]));
  const [cold, warm, acpx] = await medians(
    15,
    () => cm.ok("stop-daemon").then(ours),
    ours,
    () => timed(() => mustRun(cm, [join(cm.root, "node_modules/.bin/acpx"), "--agent", agent, "exec", "hi"])),
  );
  yield compared("`exec` on a trivial ACP agent, with no daemon running", cold, "`acpx exec`", acpx, 0.5);
  yield compared("the same with the daemon running", warm, "`acpx exec`", acpx, 0.5);
}
