// The `machine` command, with its subcommands.
import { absolutePath } from "../../../client/own_process.ts";
import { Failure } from "../../../i18n/failure.ts";
import { callerEnv } from "../../../os/self.ts";
import type { MachineStatus } from "../../../protocol/machines.ts";
import type { Cli, Context, NoFlags } from "../../cli.ts";
import { confirms } from "../../confirm.ts";
import { command, type Commands, group } from "../../parsing/command.ts";
import { booleanFlag, option, positionalArg } from "../../parsing/parameters.ts";
import { type Cell, table } from "../../show/table.ts";

const STATE_COLOURS = { up: "green", connecting: "yellow", unreachable: "red" } as const;
const NAME = positionalArg("name", "What to call the machine here");
const FILE = option(String, "F", "The executable to install, for a machine of another platform");

function noteProblem(cli: Cli, { problem }: MachineStatus): void {
  if (problem) cli.note(new Failure(problem).translate(cli.t));
}

async function add(
  this: Context,
  flags: { command?: string; yes?: boolean; file?: string },
  name: string,
  target?: string,
): Promise<void> {
  const { cli } = this;
  const words = cli.t.machines;
  const params = {
    ...{ name, target, command: flags.command, sshOptions: cli.agentArgs, cwd: absolutePath(), env: callerEnv() },
    file: flags.file && absolutePath(flags.file),
  };
  const added = await cli.client.call("machineAdd", params).catch(async (error) => {
    const isMissing = Failure.from(error).is("notInstalledThere");
    if (!isMissing || !(flags.yes || await confirms(cli, words.confirmInstall(name)))) throw error;
    cli.progress(words.installing(name));
    return await cli.client.call("machineAdd", { ...params, install: true });
  });
  cli.print(added, () => words.added(name));
  noteProblem(cli, added);
  if (added.problem) cli.exitCode = 1;
}

async function list(this: Context): Promise<void> {
  const { cli } = this;
  const { labels, machines: words } = cli.t;
  const machines = await cli.client.call("machineList", { env: callerEnv() });
  const rows = machines.map(({ name, state, version, roundTripMs, load, cores, sessions, target }): Cell[] => [
    name,
    { text: words.states[state], colour: STATE_COLOURS[state] },
    version ?? "-",
    state === "up" && roundTripMs !== null ? `${roundTripMs.toFixed(roundTripMs < 10 ? 1 : 0)} ms` : "-",
    state === "up" && load !== null ? `${load.toFixed(1)}/${cores}` : "-",
    `${sessions}`,
    target,
  ]);
  const { version, roundTrip, load, sessions, target } = words.labels;
  const header = [labels.name, labels.state, version, roundTrip, load, sessions, target];
  cli.print(machines, () => machines.length ? table(cli, rows, header) : words.none);
  for (const machine of machines) noteProblem(cli, machine);
}

async function remove(this: Context, _: NoFlags, name: string): Promise<void> {
  const { cli } = this;
  const removed = await cli.client.call("machineRemove", { name });
  cli.print(removed, () => cli.t.machines.removed(name, removed.sessions));
}

async function upgrade(this: Context, { file }: { file?: string }, name: string): Promise<void> {
  const { cli } = this;
  cli.progress(cli.t.machines.installing(name));
  const machine = await cli.client.call("machineUpgrade", { name, file: file && absolutePath(file), env: callerEnv() });
  cli.print(machine, () => cli.t.machines.upgraded(name, machine.version ?? "-"));
}

export const commands: Commands = {
  machine: group({
    docs: { brief: "Run and watch sessions on other machines, over ssh" },
    routes: {
      add: command({
        docs: {
          brief: "Connect to a machine, and install CodeMonkey there if it is missing",
          customUsage: ["<name> <target> [flags] [-- SSH OPTIONS]", '<name> --command "docker exec -i dev" [flags]'],
        },
        parameters: {
          flags: {
            command: option(String, "CMD", "In place of ssh: a command that runs the program put after it"),
            yes: booleanFlag("Install without asking"),
            file: FILE,
          },
          positional: {
            kind: "tuple",
            parameters: [NAME, { ...positionalArg("target", "As for ssh, such as me@build-box"), optional: true }],
          },
        },
        func: add,
        takesAgentArgs: true,
      }),
      list: command({
        docs: { brief: "List the machines, with their state, version, round trip, load and sessions" },
        parameters: {},
        func: list,
      }),
      remove: command({
        docs: { brief: "Disconnect from a machine, and leave everything there as it is" },
        parameters: { positional: { kind: "tuple", parameters: [NAME] } },
        func: remove,
      }),
      upgrade: command({
        docs: { brief: "Install this version on a machine, and replace its daemon" },
        parameters: { flags: { file: FILE }, positional: { kind: "tuple", parameters: [NAME] } },
        func: upgrade,
      }),
    },
    allowsBrokenConfig: true,
  }),
};
