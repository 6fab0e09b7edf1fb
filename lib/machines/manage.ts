// Adds, lists, upgrades, examines and removes machines.
import { Failure, failure } from "../i18n/failure.ts";
import { isPerson } from "../protocol/access.ts";
import type { Handlers } from "../protocol/method.ts";
import type { DaemonApi } from "../protocol/mod.ts";
import { identityOf } from "./bridge/api.ts";
import type { Fleet } from "./fleet.ts";
import { type Address, checkAddress, linkEnv } from "./link/address.ts";
import { dial, install, isNewer, isThisPlatform, type Link } from "./link/dial.ts";
import { Records } from "./records.ts";
import { forward } from "./routing/forward.ts";
import { checked } from "./untrusted.ts";

export type ManageApi = Pick<DaemonApi, Extract<keyof DaemonApi, `machine${string}`>>;

/** How long `machine list` waits for the links of a daemon that has just started. */
const FIRST_LINK_MS = 3000;

async function dialOrInstall(
  address: Address,
  { mayInstall, file }: { mayInstall: boolean; file: string | undefined },
  signal: AbortSignal,
): Promise<Link> {
  try {
    return await dial(address, signal);
  } catch (error) {
    if (!Failure.from(error).is("notInstalledThere")) throw error;
    const platform = String((error as Failure).wire.data.args[1]);
    if (file === undefined && !isThisPlatform(platform)) {
      throw failure("failed", "otherPlatform", address.name, platform);
    }
    if (!mayInstall) throw error;
  }
  await install(address, file);
  return await dial(address, signal);
}

export function manageHandlers(fleet: Fleet): Handlers<ManageApi> {
  const { home } = fleet;
  return {
    async machineAdd({ name, target = null, command = null, sshOptions, cwd, env, ...params }, { signal }) {
      const address = { name, target, command, sshOptions, cwd, env: linkEnv(env) };
      checkAddress(address);
      const requireUnused = (): void => {
        if (fleet.has(name)) throw failure("usage", "machineExists", name);
      };
      requireUnused();
      const dialed = dialOrInstall(address, { mayInstall: params.install ?? false, file: params.file }, signal);
      // A machine whose version is too old is added, so that it can be upgraded.
      const link = await dialed.catch((error) => {
        if (!Failure.from(error).is("machineOlder")) throw error;
        return undefined;
      });
      try {
        requireUnused();
        if (link?.hello.home === identityOf(home)) throw failure("usage", "machineIsThisOne", name);
        new Records(home, name).add(address);
      } catch (error) {
        link?.connection.close();
        throw error;
      }
      const remote = fleet.connect(address, link);
      await remote.link.tried(signal);
      await remote.link.answers();
      return remote.status;
    },

    async machineList({ env }, { caller }) {
      if (env && isPerson(caller)) fleet.useAgentOf(env);
      const patience = AbortSignal.timeout(FIRST_LINK_MS);
      await Promise.all(fleet.remotes.map(async ({ link }) => {
        if (isPerson(caller)) link.retryNow();
        await link.tried(patience).catch(() => "it is shown as connecting");
        await link.answers();
      }));
      return fleet.remotes.map(({ status }) => status);
    },

    machineRemove({ name }) {
      const remote = fleet.named(name);
      const { status } = remote;
      fleet.remove(remote);
      return status;
    },

    async machineUpgrade({ name, file, env }, { signal }) {
      const remote = fleet.named(name);
      const { link } = remote;
      fleet.useAgentOf(env, [remote]);
      await link.tried(signal);
      const { version, problem } = remote.status;
      if (problem?.data.key === "machineNewer") throw new Failure(problem);
      if (file === undefined && version && isNewer(version)) throw failure("failed", "machineNewer", name, version);
      await install(link.address, file);
      {
        using fresh = (await dial(link.address, signal)).connection;
        await fresh.call("replaceDaemon", {}, signal).catch(() => {
          throw failure("failed", "daemonNotReplaced", name);
        });
      }
      await link.reconnect(signal);
      await link.answers();
      return remote.status;
    },

    async machineDoctor({ name, agent, program, deadlineMs, env }, { signal }) {
      const remote = fleet.named(name);
      fleet.useAgentOf(env, [remote]);
      const flags = [`--timeout=${deadlineMs / 1000}`, ...program === undefined ? [] : [`--agent-bin=${program}`]];
      const args = [...flags, ...agent === undefined ? [] : [agent]];
      const { exitCode, report } = await remote.link.call("runDoctor", { args }, signal);
      return { exitCode: Number(exitCode) & 255, report: checked(report, remote) };
    },

    async machineTrust({ name, cwd, env, revoke }, { signal }) {
      const remote = fleet.named(name);
      const { sendFolder } = await import("./code/place.ts");
      const { dir } = await sendFolder(remote, { dir: cwd, env, signal }, fleet);
      return await forward(remote, "trust", { cwd: dir, env, revoke }, { signal });
    },
  };
}
