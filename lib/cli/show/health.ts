// The rows in which `doctor` and `init` show an agent's health, and a check of the machine.
import type { AgentHealth } from "../../protocol/agents.ts";
import type { Cli } from "../cli.ts";
import type { Check } from "../machine_checks.ts";
import type { Cell } from "./table.ts";

export function statusMark(ok: boolean | null): Cell {
  return ok === null
    ? { text: "·", colour: "dim" }
    : ok
    ? { text: "✓", colour: "green" }
    : { text: "✗", colour: "red" };
}

export function agentRows(
  { t }: Cli,
  { name, status, path, version, loggedIn, detail, fix, needs }: AgentHealth,
  wasNamed: boolean,
): Cell[][] {
  const ready = Object.keys(needs).length ? t.doctor.partlyReady : t.doctor.statuses.ready;
  const state = status !== "ready" ? t.doctor.statuses[status] : loggedIn === null ? t.doctor.loginUnknown : ready;
  return [
    [
      statusMark(status === "missing" && !wasNamed ? null : status === "ready"),
      name,
      [state, version, path].filter(Boolean).join("  "),
    ],
    ...Object.entries(needs).map(([mode, needed]) => ["", "", t.doctor.modeNeeds(mode, needed!)]),
    ...detail && !["ready", "missing", "outdated"].includes(status) ? [["", "", detail]] : [],
    ...status === "ready" && fix === null ? [] : [["", "", `→ ${fix ?? t.doctor.tryByHand(path ?? detail ?? name)}`]],
  ];
}

export function checkRows({ t }: Cli, { name, ok, detail, fix, optional }: Check): Cell[][] {
  return [[statusMark(optional ? null : ok), t.doctor.checks[name], detail], ...fix ? [["", "", `→ ${fix}`]] : []];
}
