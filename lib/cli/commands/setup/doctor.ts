import { escapeLine } from "../../../core/text/escape.ts";
import { Failure, failure } from "../../../i18n/failure.ts";
import { formatNotice, type Notice } from "../../../i18n/notice.ts";
import { callerEnv } from "../../../os/self.ts";
import type { AgentHealth } from "../../../protocol/agents.ts";
import { programPath } from "../../caller.ts";
import type { Cli, Context } from "../../cli.ts";
import { type Check, checkMachine, PROBE_SECONDS } from "../../machine_checks.ts";
import { command } from "../../parsing/command.ts";
import { AGENT, AGENT_BIN, ON, seconds } from "../../parsing/parameters.ts";
import { agentRows, checkRows } from "../../show/health.ts";
import { table } from "../../show/table.ts";

const EXIT_CODES: Record<AgentHealth["status"], number> = {
  ready: 0,
  missing: 7,
  outdated: 7,
  "logged-out": 7,
  broken: 1,
  hung: 4,
};

/** Returns advice about the rules. A file of grants or of trust that cannot be read is a warning, and ends no check. */
function policyAdvice(cli: Cli): Promise<Notice[]> {
  return cli.client.call("policyAdvice", { dir: Deno.cwd(), env: callerEnv() }).catch((error) => {
    cli.warn(Failure.from(error).translate(cli.t));
    return [];
  });
}

interface Flags {
  agentBin?: string;
  timeout: number;
  on?: string;
}

interface Findings {
  exitCode: number;
  report: { checks: Check[]; agents: AgentHealth[]; notices: Notice[] };
}

async function examineHere(cli: Cli, flags: Flags, agent?: string): Promise<Findings> {
  const checks = await checkMachine(cli);
  const probeParams = {
    cwd: Deno.cwd(),
    env: callerEnv(),
    agent,
    program: programPath(flags.agentBin),
    deadlineMs: Math.ceil(flags.timeout * 1000),
  };
  const blocked = checks.some(({ name, ok }) => !ok && (name === "daemon" || name === "config"));
  const [agents, notices] = blocked
    ? [[], []]
    : await Promise.all([cli.client.call("doctor", probeParams), policyAdvice(cli)]);

  // Nobody has every agent installed, so a missing agent counts as a failure only if the user named it.
  const faults = agents.filter(({ status }) => agent !== undefined || status === "hung" || status === "broken");
  const exitCode = faults.map(({ status }) => EXIT_CODES[status]).find(Boolean) ??
    Number(checks.some(({ ok, optional }) => !ok && !optional));
  return { exitCode, report: { checks, agents, notices } };
}

function examineThere(cli: Cli, { on, agentBin: program, timeout }: Flags, agent?: string): Promise<Findings> {
  const params = { name: on!, agent, program, deadlineMs: Math.ceil(timeout * 1000), env: callerEnv() };
  return cli.client.call("machineDoctor", params) as Promise<Findings>;
}

async function doctor(this: Context, flags: Flags, agent?: string): Promise<void> {
  const { cli } = this;
  if (flags.agentBin !== undefined && agent === undefined) throw failure("usage", "noAgentGiven");
  cli.exitOnInterrupt();
  const examine = flags.on === undefined ? examineHere : examineThere;
  const { exitCode, report: { checks, agents, notices } } = await examine(cli, flags, agent);
  cli.exitCode = exitCode;
  const rows = checks.flatMap((check) => checkRows(cli, check));
  cli.print(
    { ok: cli.exitCode === 0, checks, agents, notices },
    () =>
      [
        table(cli, [...rows, ...agents.flatMap((health) => agentRows(cli, health, agent !== undefined))]),
        ...notices.map((notice) => escapeLine(formatNotice(cli.t, notice))),
      ].join("\n\n"),
  );
}

export const commands = {
  doctor: command({
    docs: { brief: "Check the agents and this machine, and say how to fix what is wrong" },
    parameters: {
      flags: {
        on: ON,
        agentBin: AGENT_BIN,
        timeout: {
          kind: "parsed",
          parse: seconds,
          default: String(PROBE_SECONDS),
          placeholder: "SECONDS",
          brief: "The timeout for checking each agent",
        },
      },
      positional: { kind: "tuple", parameters: [AGENT] },
    },
    func: doctor,
    withoutDaemon: true,
    allowsBrokenConfig: true,
  }),
};
