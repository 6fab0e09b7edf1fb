import { failure } from "../../lib/i18n/failure.ts";
import type { Invocation } from "../contract.ts";
import type { Dialect } from "./dialects.ts";

const STOPS_ASKING = /^--(yolo|dangerously-.*|trust-?all-?tools|allow-?all(-?tools)?|auto-?approve|full-?auto)$/i;

/** yargs takes `--approvalMode` for `--approval-mode`. */
function sameFlag(one: string, other: string): boolean {
  return one.startsWith("--") && one.replaceAll("-", "").toLowerCase() === other.replaceAll("-", "");
}

export function commandLine(dialect: Dialect, { program, args }: Invocation): string[] {
  const { name, before = [], after = [], modeFlag, stopsAsking, ours } = dialect;
  let mode = modeFlag ? [modeFlag.flag, modeFlag.asking[0]!] : [];
  for (const [index, word] of args.entries()) {
    const [, flag = word, value = args[index + 1]] = /^(-[^=]+)=(.*)$/s.exec(word) ?? [];
    if (STOPS_ASKING.test(flag) || stopsAsking?.test(flag)) throw failure("usage", "argStopsAsking", name, flag);
    if (ours?.test(flag)) throw failure("usage", "argIsOurs", flag);
    if (!modeFlag || !sameFlag(flag, modeFlag.flag)) continue;
    if (!value) throw failure("usage", "argNeedsValue", flag);
    if (!modeFlag.asking.includes(value)) throw failure("usage", "argStopsAsking", name, `${flag} ${value}`);
    mode = [];
  }
  return [program, ...before, ...mode, ...args, ...after];
}
