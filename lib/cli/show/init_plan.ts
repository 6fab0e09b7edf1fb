// Shows what `init` has found, and what it proposes.
import { escapeLine } from "../../core/text/escape.ts";
import type { initWords } from "../../i18n/en/init.ts";
import type { InitItem, InitPlan } from "../../protocol/init.ts";
import { shortPath } from "../../show/session.ts";
import type { Cli } from "../cli.ts";
import type { Check } from "../machine_checks.ts";
import { agentRows, checkRows, statusMark } from "./health.ts";
import { table } from "./table.ts";

export type InitWords = typeof initWords;

/** Names a file from the current folder, unless it is outside that or the current folder is the user's home. */
export function fileLabel(file: string): string {
  const here = `${Deno.cwd()}/`;
  return escapeLine(
    file.startsWith(here) && shortPath(here) !== "~/" ? file.slice(here.length) : shortPath(file),
  );
}

/** Shows the agents, whether `--auto` works, and any other check that has failed. */
export function showMachine(cli: Cli, words: InitWords, { agents }: InitPlan, checks: Check[]): string {
  const missing = agents.filter(({ status }) => status === "missing");
  const rows = [
    ...agents.filter((agent) => !missing.includes(agent))
      .flatMap((agent) => agentRows(cli, { ...agent, path: agent.status === "ready" ? null : agent.path }, false)),
    ...missing.length ? [[statusMark(null), "", words.notInstalled(missing.map(({ name }) => name).join(", "))]] : [],
    ...checks.filter(({ name, ok }) => name === "auto" || !ok).flatMap((check) => checkRows(cli, check)),
  ];
  const advice = agents.some(({ status }) => status === "ready") ? [] : [words.noAgent];
  return [cli.paint("bold", words.machine), table(cli, rows), ...advice].join("\n");
}

export function showItem(cli: Cli, words: InitWords, item: InitItem): string {
  const { key, value, file, status, from, missing = [], secret } = item;
  const remark = {
    proposed: from ? words.from(from.join(", ")) : "",
    set: words.set(fileLabel(file)),
    untrusted: words.untrusted,
    unavailable: words.unavailable(missing.join(", ")),
    irregular: words.irregular(fileLabel(file)),
  }[status];
  const mark = status === "proposed" ? cli.paint("cyan", "+") : status === "set" ? cli.paint("green", "✓") : "·";
  return [
    `${mark} ${key}: ${cli.paint("bold", escapeLine(value))}  ${cli.paint("dim", escapeLine(remark))}`.trimEnd(),
    ...status === "proposed" ? [`  ${words.about[key]}`] : [],
    ...status === "proposed" && secret ? [`  ${cli.paint("yellow", words.secret)}`] : [],
  ].join("\n");
}

/** Shows the project's heading, and what `init` cannot do for it. */
export function showProject(cli: Cli, words: InitWords, { repository, items, untrusted }: InitPlan): string {
  const hasCheck = items.some(({ key }) => key === "check");
  const remarks = [
    ...repository ? [] : [words.noRepository],
    ...repository && !hasCheck ? [words.noCheck] : [],
    ...untrusted ? [cli.t.notices.untrusted(fileLabel(untrusted.file), untrusted.keys.join(", "))] : [],
  ];
  const heading = escapeLine(words.project(shortPath(repository ?? Deno.cwd())));
  return [cli.paint("bold", heading), ...remarks.map(escapeLine)].join("\n");
}
