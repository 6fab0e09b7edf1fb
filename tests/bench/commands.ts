import { permission, withFake } from "../adapters/acp/fixture.ts";
import { BINARY } from "../support/sandbox.ts";
import { compared, medians, mustRun, timed, tmuxIn } from "./measure.ts";

const ROUNDS = 41;

export async function* commands() {
  await using cm = withFake();
  await using tmux = await tmuxIn(cm);
  const asks = Array.from({ length: ROUNDS + 1 }, (_, n) => (
    { ...permission({ toolCallId: `c${n}`, kind: "execute", rawInput: { command: `touch ${n}` } }), detach: true }
  ));
  const { id } = await cm.json("start", "fake", "--prompt", JSON.stringify([...asks, { until: "cancel" }]));
  const requests = await cm.requests(id, asks.length);
  const { id: idle } = await cm.shell("cat");

  const empty = [Deno.execPath(), "run", cm.write("empty.ts", "")];
  const time = (command) => () => timed(() => mustRun(cm, command));
  const [script, tmuxList, list, status, allow] = await medians(
    ROUNDS,
    time(empty),
    () => timed(() => tmux.run("ls")),
    time([BINARY, "list"]),
    time([BINARY, "status", idle]),
    () => time([BINARY, "allow", requests.pop().id])(),
  );
  const row = compared("`list`", list, "an empty Deno script", script, 2);
  yield { ...row, beside: `${row.beside}; \`tmux ls\`: ${tmuxList.toFixed(1)} ms` };
  yield compared("`status`", status, "an empty Deno script", script, 2);
  yield compared("`allow`", allow, "an empty Deno script", script, 2);
}
