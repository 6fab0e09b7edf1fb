// The host's side of the launcher's socket. `program.ts` describes the messages.
import { messageOf } from "../../core/async.ts";
import { acceptEach, readExactly, send } from "../network/sockets.ts";

export interface LaunchRequest {
  /** `shell` has a shell's arguments. `hook` has a program and its arguments, and is always confined. */
  kind: "shell" | "hook";
  cwd: string;
  args: string[];
  env: Record<string, string>;
}

export interface Launch {
  cwd: string;
  command: string[];
  env: Record<string, string>;
  /** Called once the command has ended, with the lines that may be about something blocked. Returns a note to print. */
  onEnded(suspectLines: string[]): Promise<string>;
}

async function receive(conn: Deno.Conn): Promise<string[]> {
  const length = new DataView((await readExactly(conn, 4)).buffer).getUint32(0);
  return new TextDecoder().decode(await readExactly(conn, length)).split("\0").slice(0, -1);
}

function reply(conn: Deno.Conn, fields: string[]): Promise<void> {
  const bytes = new TextEncoder().encode(`    ${fields.map((field) => `${field.replaceAll("\0", "")}\0`).join("")}`);
  new DataView(bytes.buffer).setUint32(0, bytes.length - 4);
  return send(conn, bytes);
}

export function serveLauncher(path: string, prepare: (request: LaunchRequest) => Promise<Launch>): Deno.Listener {
  const listener = Deno.listen({ transport: "unix", path });
  acceptEach(listener, async (conn) => {
    const [kind, cwd, count, ...rest] = await receive(conn);
    const args = rest.splice(0, Number(count));
    const env = Object.fromEntries(rest.map((entry) => entry.split(/=(.*)/s, 2)));
    let launch: Launch;
    try {
      launch = await prepare({ kind: kind === "hook" ? kind : "shell", cwd: cwd!, args, env });
    } catch (error) {
      return await reply(conn, [messageOf(error), "0"]);
    }
    const variables = Object.entries(launch.env).map(([name, value]) => `${name}=${value}`);
    await reply(conn, [launch.cwd, `${launch.command.length}`, ...launch.command, ...variables]);
    // A launcher that is killed reports nothing, but its command has ended all the same.
    await reply(conn, [await launch.onEnded(await receive(conn).catch(() => []))]);
  });
  return listener;
}
