import { newSessionId } from "../../core/ids.ts";
import type { Mode } from "../../core/session.ts";
import { callerEnv } from "../../os/self.ts";
import type { Context } from "../cli.ts";

interface Flags {
  dir?: string;
  mode?: Mode;
  name?: string;
  model?: string;
  prompt?: string;
}

/** A shell leaves the tilde alone in `--dir=~/project`. */
function absolute(path: string): string {
  const expanded = path.replace(/^~(?=\/|$)/, (tilde) => Deno.env.get("HOME") ?? tilde);
  return expanded.startsWith("/") ? expanded : `${Deno.cwd()}/${expanded}`;
}

export default async function start(this: Context, { dir, ...flags }: Flags, agent: string): Promise<void> {
  const { cli } = this;
  cli.exitOnInterrupt();
  cli.progress(cli.t.starting(agent));
  const session = await cli.client.call("start", {
    ...flags,
    id: newSessionId(),
    agent,
    dir: dir === undefined ? Deno.cwd() : absolute(dir),
    args: cli.passOn,
    env: callerEnv(),
    umask: Deno.umask(),
    actor: cli.signed().actor,
  });
  if (session.untrusted) cli.note(cli.t.untrusted(session.untrusted.file, session.untrusted.keys.join(", ")));
  cli.print(session, () => session.id);
}
