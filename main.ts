// The entry point. One executable serves as every kind of process, chosen by the first argument. Each role's code is
// loaded only when that role runs, so that short commands start quickly.
import { ensureUnpacked, holdProgramFolder, keepPackedFileOpen } from "./lib/os/unpacked.ts";

const [role, ...args] = Deno.args;
// The packed build calls this before each lazy import.
Object.assign(globalThis, { beforeImport: ensureUnpacked });
holdProgramFolder();
if (role === "__daemon" || role === "daemon" || role === "__host") keepPackedFileOpen();

switch (role) {
  case "__daemon":
    await (await import("./lib/daemon/main.ts")).runInBackground(args);
    break;
  case "__guard":
    (await import("./lib/host/guardian.ts")).becomeGuardian(args);
    break;
  case "__sweep":
    await (await import("./lib/host/guardian.ts")).killLeftoverProcesses(args);
    break;
  case "__host":
    await (await import("./lib/host/main.ts")).runHost();
    break;
  case "__relay":
    await (await import("./lib/host/launch/relay_process.ts")).runRelay(args);
    break;
  case "__land":
    await (await import("./lib/landing/main.ts")).runLanding();
    break;
  case "__run":
    await (await import("./lib/run/runner.ts")).runRunner();
    break;
  case "__bridge":
    await (await import("./lib/machines/bridge/main.ts")).runBridge();
    break;
  case "__keep":
    await (await import("./lib/daemon/runs/env_holder.ts")).runEnvHolder();
    break;
  case "__complete":
    await (await import("./lib/cli/parsing/completion.ts")).complete(args);
    break;
  case "__probe":
    await (await import("./lib/host/launch/probe.ts")).runProbe();
    break;
  case "__demo-agent":
    await (await import("./lib/demo/agent.ts")).runAgent(args);
    break;
  case "__demo-project":
    await (await import("./lib/demo/project_process.ts")).runProjectProcess(args);
    break;
  default:
    await (await import("./lib/cli/main.ts")).runCli(Deno.args);
}
