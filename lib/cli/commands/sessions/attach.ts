import { type TerminalView, viewTerminal } from "../../../client/terminal.ts";
import { bindingsOf } from "../../../core/terminal/bindings.ts";
import { detachKeyFinder } from "../../../core/terminal/detach_key.ts";
import { drawAttached } from "../../../core/terminal/draw_attached.ts";
import type { Frame } from "../../../core/terminal/frame.ts";
import { ifPresent } from "../../../os/files.ts";
import { terminalName } from "../../../os/libc.ts";
import { enterFullScreen, type FullScreenTerminal } from "../../../os/terminal/full_screen.ts";
import type { Device } from "../../../protocol/view.ts";
import type { Cli, Context } from "../../cli.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag, SESSION } from "../../parsing/parameters.ts";

function terminalDevice(): Device | undefined {
  const path = terminalName(0);
  const info = path === null || path !== terminalName(1) ? null : ifPresent(() => Deno.statSync(path));
  return info ? { path: path!, dev: info.dev, ino: info.ino } : undefined;
}

async function relayKeys(terminal: FullScreenTerminal, view: TerminalView, detachKeys: string[]): Promise<void> {
  const findDetachKey = detachKeyFinder(detachKeys);
  for await (const input of terminal.input()) {
    const at = findDetachKey(input);
    if (at !== 0) view.type(at < 0 ? input : input.slice(0, at));
    if (at >= 0) break;
  }
  await view.leave();
}

/**
 * Shows the session's terminal until the user detaches or the session ends. If it can, the host uses this terminal
 * device directly, which is faster. Otherwise this process relays the keys and frames.
 */
async function runAttached(cli: Cli, id: string, readOnly: boolean): Promise<"left" | "ended"> {
  const { userConfig } = await import("../../../config/resolve.ts");
  const { detach, history } = bindingsOf(userConfig(cli.home).keys);
  let view: TerminalView | undefined;
  using terminal = enterFullScreen("attach", () => view?.setViewport({ ...terminal.size, scroll: 0 }));
  const onFrame = (frame: Frame): void => {
    const { modes, output } = drawAttached(frame, readOnly);
    terminal.setModes(modes);
    terminal.write(output);
  };
  for (let device = terminalDevice();; device = undefined) {
    view = await viewTerminal(cli.client, {
      session: id,
      viewport: { ...terminal.size, scroll: 0 },
      readOnly,
      takeSize: true,
      device,
      language: cli.t.language,
      keys: { detach, history },
      colours: "ask",
      onFrame,
    });
    if (!device) relayKeys(terminal, view, detach);
    const how = await view.done;
    if (how !== "unreachable") return how;
  }
}

async function attach(
  this: Context,
  { readOnly = false }: { readOnly?: boolean },
  session: string,
): Promise<void> {
  const { cli } = this;
  const { sessionId } = await cli.client.call("attachable", { session });
  const detached = await runAttached(cli, sessionId, readOnly) === "left";
  cli.print(
    { sessionId, detached },
    () => detached ? cli.t.detached(sessionId) : cli.t.sessionIs(sessionId, cli.t.states.exited),
  );
}

export const commands = {
  attach: command({
    docs: { brief: "Use a session's terminal as your own, until you press the detach key (default: Ctrl-])" },
    parameters: { flags: { readOnly: booleanFlag("Watch without sending keys") }, positional: SESSION },
    func: attach,
  }),
};
