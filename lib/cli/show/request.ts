import { escapeLine, escapeText } from "../../core/escape.ts";
import type { Request } from "../../core/session.ts";
import type { Cli, Colour } from "../cli.ts";

const DIFF_COLOURS: Record<string, Colour> = { "+": "green", "-": "red", "@": "cyan" };

/** Every line of the agent's text stands behind a bar, so that none can pass for one of ours. */
function quoted(cli: Cli, text: string, colourOf?: (line: string) => Colour | undefined): string[] {
  return escapeText(text.replace(/\n$/, "")).split("\n").map((line) =>
    `  ${cli.paint("dim", "│")} ${cli.paint(colourOf?.(line), line)}`
  );
}

export function showRequest(cli: Cli, { id, kind, tool, command, cwd, paths, diff }: Request): string {
  const { t } = cli;
  const detail = kind === "tool" ? `: ${tool}` : cwd ? ` ${t.inDir(cwd)}` : "";
  return [
    `${cli.paint("bold", id)}  ${t.wants[kind]}${escapeLine(detail)}`,
    ...paths.map((path) => `  ${escapeLine(path)}`),
    ...command === null ? [] : quoted(cli, command),
    ...diff ? quoted(cli, diff, (line) => DIFF_COLOURS[line[0] ?? ""]) : [],
  ].join("\n");
}
