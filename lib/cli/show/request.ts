import type { Request } from "../../core/session/session.ts";
import { escapeLine, escapeText } from "../../core/text/escape.ts";
import { type Colour, diffColour } from "../../show/colours.ts";
import { requestText } from "../../show/request.ts";
import type { Cli } from "../cli.ts";

const RISK_COLOURS = { normal: "dim", unknown: "yellow", danger: "red" } as const;

/** Prefixes every line of the agent's text with a bar, so that it cannot be mistaken for CodeMonkey's own output. */
function quoteLines(cli: Cli, text: string, colourOf?: (line: string) => Colour | undefined): string[] {
  return escapeText(text.replace(/\n$/, "")).split("\n").map((line) =>
    `  ${cli.paint("dim", "│")} ${cli.paint(colourOf?.(line), line)}`
  );
}

export function showRequest(cli: Cli, request: Request): string {
  const { t } = cli;
  const { id, risk, rule, importable } = request;
  const { wants, reason, cwd, paths, body, diff } = requestText(t, request);
  const label = cli.paint(RISK_COLOURS[risk], escapeLine(`${t.risks[risk]}${rule ? ` (${rule})` : ""}`));
  return [
    `${cli.paint("bold", id)}  ${escapeLine(cwd ? `${wants} ${t.inDir(cwd)}` : wants)}`,
    `  ${label}: ${escapeLine(reason)}`,
    ...paths.map((path) => `  ${escapeLine(path)}`),
    ...body === null ? [] : quoteLines(cli, body),
    ...diff ? quoteLines(cli, diff, diffColour) : [],
    ...importable ? [`  ${cli.paint("dim", t.notices.importable(importable))}`] : [],
  ].join("\n");
}
