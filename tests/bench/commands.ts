import { BINARY, Sandbox } from "../support/sandbox.ts";
import { compared, medians, mustRun, timed } from "./measure.ts";

export async function* commands() {
  await using cm = new Sandbox();
  const { id } = await cm.shell("cat");
  const empty = [Deno.execPath(), "run", cm.write("empty.ts", "")];
  const time = (command) => () => timed(() => mustRun(cm, command));
  const [script, list, status] = await medians(41, time(empty), time([BINARY, "list"]), time([BINARY, "status", id]));
  yield compared("`list`", list, "an empty Deno script", script, 2);
  yield compared("`status`", status, "an empty Deno script", script, 2);
}
