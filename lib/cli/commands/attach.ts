import { viewTerminal } from "../../client/terminal.ts";
import { detachKeyFinder } from "../../core/detach_key.ts";
import { drawFrame } from "../../core/frame.ts";
import { takeTerminal } from "../../os/own_terminal.ts";
import type { Cli, Context } from "../cli.ts";

/** Returns whether the person detached, rather than the session ending. */
async function attached(cli: Cli, id: string, readOnly: boolean): Promise<boolean> {
  let onResize = (): void => {};
  using own = takeTerminal("attach", () => onResize());
  const view = await viewTerminal(cli.client, id, {
    viewport: { ...own.size, scroll: 0 },
    readOnly,
    takeSize: true,
    onFrame(frame) {
      // One who only looks keeps the mouse, for selecting text.
      if (!readOnly) own.setModes(frame.modes);
      own.write(drawFrame(frame));
    },
  });
  onResize = () => view.look({ ...own.size, scroll: 0 });

  const typing = async (): Promise<true> => {
    const findDetachKey = detachKeyFinder();
    for await (const input of own.input()) {
      const at = findDetachKey(input);
      if (!readOnly && at !== 0) view.type(at < 0 ? input : input.slice(0, at));
      if (at >= 0) break;
    }
    await view.leave();
    return true;
  };
  return await Promise.race([typing(), view.done.then(() => view.left)]);
}

export default async function attach(
  this: Context,
  { readOnly = false }: { readOnly?: boolean },
  session: string,
): Promise<void> {
  const { cli } = this;
  const { sessionId } = await cli.client.call("attachable", { session });
  const detached = await attached(cli, sessionId, readOnly);
  cli.print(
    { sessionId, detached },
    () => detached ? cli.t.detached(sessionId) : cli.t.sessionIs(sessionId, cli.t.states.exited),
  );
}
