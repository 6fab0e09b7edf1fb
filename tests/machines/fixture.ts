// Two machines in one: a laptop, and a server with a home of its own that the laptop reaches through `--command`.
import { shellQuote } from "../../lib/core/text/escape.ts";
import { withModel } from "../agent/fixture.ts";
import { eventually } from "../support/processes.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

/** Makes the variables those of the user's login shell. */
export function writeProfile(server: Sandbox, env: Record<string, string>) {
  const lines = Object.entries(env).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
  server.write(`${server.userHome}/.profile`, lines.join(""));
}

/** Returns a command that runs its arguments on the server. It fails while the server has a file named `down`. */
export function prefixFor(server: Sandbox, { installed = true } = {}) {
  writeProfile(server, server.env);
  if (installed) {
    Deno.mkdirSync(`${server.userHome}/.local/bin`, { recursive: true });
    Deno.symlinkSync(BINARY, `${server.userHome}/.local/bin/codemonkey`);
  }
  const { HOME, XDG_CACHE_HOME, PATH } = server.env;
  const script = `#!/bin/sh
[ -e ${server.root}/down ] && echo "No route to host" >&2 && exit 255
echo $$ >${server.root}/link.pid
printf 'Welcome'
exec env -i HOME=${HOME} XDG_CACHE_HOME=${XDG_CACHE_HOME} PATH=${PATH} "$@"
`;
  return server.write(`${server.root}/enter`, script, 0o755);
}

export async function machinesOf(cm: Sandbox) {
  return JSON.parse(await cm.ok("machine", "list", "--json"));
}

export function untilMachineIs(cm: Sandbox, state: string) {
  return eventually(async () => (await machinesOf(cm))[0].state === state, `the machine was ${state}`);
}

/** A laptop with a git project and the machine `big`, whose built-in agent has the scripted model. */
export async function withMachine({ config = undefined, serverConfig = {} } = {}) {
  const server = await withModel({ config: serverConfig });
  const cm = new Sandbox({ config });
  cm.defer(() => server[Symbol.asyncDispose]());
  await cm.initRepository();
  // The daemon there is then a simulated one. The bridge would start a real one.
  await server.ok("list");
  await cm.ok("machine", "add", "big", "--command", prefixFor(server));
  const linkPid = () => Number(server.read(`${server.root}/link.pid`));
  return Object.assign(cm, {
    server,
    linkPid,
    /** Ends the link, and keeps it down until the returned function is called. */
    cutLink() {
      server.write(`${server.root}/down`, "");
      Deno.kill(linkPid(), "SIGKILL");
      return () => Deno.removeSync(`${server.root}/down`);
    },
    /** Starts the built-in agent there, and has it run a command. */
    async work(command: string, ...flags: string[]) {
      const { id } = await cm.json("start", "builtin", "--on", "big", "--approve-all", ...flags);
      await cm.ok("say", id, `@@run ${command}`, "--wait");
      return id;
    },
  });
}
