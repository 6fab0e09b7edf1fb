// The checks that `doctor` makes besides those of the agents. They run in the command's own process, so that they work
// even when the daemon does not.
import { connect } from "../client/connect.ts";
import { resolveConfig } from "../config/resolve.ts";
import { messageOf } from "../core/async.ts";
import { type Catalogue, en } from "../i18n/en/mod.ts";
import { Failure } from "../i18n/failure.ts";
import { ifPresent } from "../os/files.ts";
import { git } from "../os/git.ts";
import { killsUserProcesses } from "../os/logind.ts";
import { callerEnv } from "../os/self.ts";
import type { Home } from "../store/home.ts";
import type { Cli } from "./cli.ts";

const GIT_TIMEOUT_MS = 10_000;
/** How long an agent has to say whether it works. */
export const PROBE_SECONDS = 40;

export interface Check {
  name: keyof Catalogue["doctor"]["checks"];
  ok: boolean;
  detail: string;
  fix: string | null;
  /** Set if a failure of this check matters only to a feature that the config does not use. */
  optional?: true;
}

type Finding = Pick<Check, "detail"> & Partial<Pick<Check, "fix" | "optional">>;

const CHECKS: Record<Check["name"], (home: Home, t: Catalogue) => Finding | Promise<Finding>> = {
  home(home, t) {
    // The home folder is made private every time it is opened. The config can hold secrets, so it should be private
    // too.
    const open = (ifPresent(() => Deno.statSync(home.config))?.mode ?? 0) & 0o077;
    return open
      ? { detail: t.doctor.configReadable(home.config), fix: `chmod 600 ${home.config}` }
      : { detail: `${home.dir} (0700)` };
  },
  config(home) {
    const { project } = resolveConfig(home, Deno.cwd());
    return { detail: [home.config, project?.file].filter(Boolean).join(", ") };
  },
  async daemon(home) {
    using daemon = await connect(home);
    return { detail: `${daemon.hello.version}, pid ${daemon.hello.pid}` };
  },
  git: (_, t) =>
    git("/", ["version"], { env: callerEnv(), timeoutMs: GIT_TIMEOUT_MS })
      .then(
        (detail) => ({ detail }),
        (error) => ({ detail: messageOf(error), fix: t.doctor.installGit }),
      ),
  async auto(home, t) {
    const optional = resolveConfig(home, Deno.cwd()).config.permission.mode === "auto" ? undefined : true;
    using daemon = await connect(home);
    return await daemon.call("checkConfinement", { env: callerEnv() }).then(
      () => ({ detail: t.confinementWorks }),
      (error) => ({ detail: t.confinementFails, fix: Failure.from(error).translate(t), optional }),
    );
  },
  logout: (_, t) =>
    killsUserProcesses(Deno.env.get("USER") ?? "")
      ? {
        detail: t.doctor.logoutKills,
        fix: "loginctl enable-linger; codemonkey stop-daemon; systemd-run --user codemonkey daemon",
      }
      : { detail: t.doctor.logoutSafe },
};

export function checkMachine({ home, json, t: language }: Cli): Promise<Check[]> {
  const t = json ? en : language;
  return Promise.all(
    Object.entries(CHECKS).map(async ([key, check]): Promise<Check> => {
      const name = key as Check["name"];
      try {
        const { detail, fix = null, optional } = await check(home, t);
        return { name, ok: fix === null, detail, fix, optional };
      } catch (error) {
        return { name, ok: false, detail: Failure.from(error).translate(t), fix: null };
      }
    }),
  );
}
