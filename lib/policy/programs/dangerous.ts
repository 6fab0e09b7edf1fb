// Detects programs that are always dangerous, or dangerous with certain arguments.
import { KNOWN_AGENTS } from "../../../adapters/registry.ts";
import { wordList, wordTable } from "../../core/text/word_lists.ts";
import { ALL_METHODS } from "../../protocol/mod.ts";
import type { DangerRule } from "../danger_rules.ts";
import { baseName } from "../disk.ts";
import { type Arg, type Call, isKnown, texts } from "../shell/call.ts";
import { checkArchiveRemoval, checkRemoval } from "./deletion/folders.ts";
import { isHelpOrDryRun, onlyAsksForHelp } from "./dry_run.ts";
import { Options } from "./options.ts";

/** The program names of the agents that have protected settings. */
const AGENT_PROGRAMS = KNOWN_AGENTS.filter(({ protectedPaths }) => protectedPaths).map(({ name }) => name).join(" ");

const DANGEROUS_PROGRAMS = wordTable<DangerRule>({
  "sudo sudo-rs sudoedit doas su pkexec runuser run0 gosu su-exec gksudo kdesu dzdo pbrun": "privilege",
  "dd dcfldd dc3dd ddrescue": "raw-disk",
  "mkfs newfs mke2fs mkswap mkdosfs mkntfs wipefs fdisk sfdisk cfdisk gdisk sgdisk parted blkdiscard": "format-disk",
  "shutdown reboot halt poweroff telinit kexec": "shutdown",
  "rimraf del-cli": "recursive-remove",
  "ssh-copy-id": "ssh-files",
  "visudo vipw": "system-files",
});

/** The dangerous subcommands of each program. The words of a multi-word subcommand are joined with `+`. */
const DANGEROUS_SUBCOMMANDS = wordTable<[DangerRule, string]>({
  // npm accepts any unambiguous prefix of a command.
  "npm": ["publish", "pu pub publ publi publis publish unp unpu unpub unpubl unpubli unpublis unpublish"],
  "pnpm yarn bun deno jsr lerna changeset poetry uv flit hatch pdm rye maturin vsce ovsx wasm-pack helm nx": [
    "publish",
    "publish unpublish npm+publish",
  ],
  "lein": ["publish", "deploy"],
  "cargo": ["publish", "publish yank"],
  "twine cabal stack setup.py conan anaconda": ["publish", "upload"],
  "gem nuget docker podman buildah": ["publish", "push yank image+push"],
  "dotnet": ["publish", "nuget+push"],
  "mvn mvnw": ["publish", "deploy release:perform"],
  "sbt": ["publish", "publish publishSigned"],
  "mix": ["publish", "hex.publish"],
  "dart flutter": ["publish", "pub+publish"],
  "pod": ["publish", "trunk+push"],
  "gh": ["publish", "release+create"],
  "systemctl loginctl launchctl": ["shutdown", "poweroff reboot halt kexec soft-reboot suspend hibernate"],
  "init": ["shutdown", "0 6"],
  "asr": ["format-disk", "restore"],
  "security": ["privilege", "execute-with-privileges authorizationdb+write"],
  "csrutil": ["system-files", "disable clear"],
  [AGENT_PROGRAMS]: ["agent-settings", "config+set config+add mcp+add mcp+add-json"],
});

/** The subcommands that make a service start at login or at boot. */
const SERVICE_SUBCOMMANDS = wordTable({
  "launchctl": "bootstrap load enable submit setenv config",
  "systemctl": "enable link edit",
});

/** The only CodeMonkey commands that an agent may run: those of the read-only methods, and four that need no daemon. */
const READ_ONLY_COMMANDS = [
  ...ALL_METHODS.values().filter(({ reads }) => reads).flatMap(({ commands = [] }) => commands),
  ...["help", "skill", "completions", "licenses", "memory list"],
].map((command) => command.split(" "));

/**
 * Returns the remaining arguments from each word that may be the subcommand. There can be several, because a word after
 * an unknown option may be that option's value.
 */
export function possibleSubcommands(args: Arg[]): Arg[][] {
  const starts: Arg[][] = [];
  for (const [at, { text }] of args.entries()) {
    if (/^[-+]/.test(text)) continue;
    starts.push(args.slice(at));
    const before = args[at - 1]?.text ?? "";
    if (!/^-[^=]*$/.test(before) || before === "--") break;
  }
  return starts;
}

function flagPublish(call: Call): void {
  if (!isHelpOrDryRun(call, { publishes: true })) call.findings.flagDanger("publish");
}

function checkSubcommands(call: Call, [rule, verbs]: [DangerRule, string]): void {
  const { program, args, findings } = call;
  if (isHelpOrDryRun(call, { publishes: true })) return;
  findings.budget.spend(args.length ** 2 >> 6);
  // These build tools accept several goals in a row.
  const goals = /^(mvnw?|sbt|setup\.py)$/.test(program);
  for (const words of goals ? args.map((arg) => [arg]) : possibleSubcommands(args)) {
    const operands = words.filter(({ text }) => !text.startsWith("-"));
    for (const verb of wordList(verbs).map((verb) => verb.split("+"))) {
      const differs = verb.findIndex((word, at) => operands[at]?.text !== word);
      const other = operands[differs];
      if (differs < 0) findings.flagDanger(rule);
      else if (other && (!isKnown(other) || other.matches?.length)) findings.markComputed(program);
    }
    const options = args.slice(0, args.length - words.length);
    if (options.some(({ maySplit }) => maySplit)) findings.markComputed(program);
  }
}

function isUnsafeMode(mode: string): boolean {
  const [, octal] = /^[+=]?([0-7]+)$/.exec(mode) ?? [];
  if (octal) return (parseInt(octal.slice(-4), 8) & 0o6002) !== 0;
  return mode.split(",").some((clause) => {
    const [, who = "", changes = ""] = /^([ugoa]*)([-+=][-+=rwxXstugo]*)$/.exec(clause) ?? [];
    const added = changes.split(/(?=[-+=])/).filter((change) => change[0] !== "-").join("");
    return added.includes("s") || (/[oa]/.test(who) && /[wug]/.test(added)) || (!who && /rwx/.test(added));
  });
}

function checkModeOption({ args, findings }: Call): void {
  const modes = new Options(args, { valued: "-m --mode", abbreviated: true }).values("-m --mode");
  if (texts(modes).some(isUnsafeMode)) findings.flagDanger("open-permissions");
}

function checkCodeMonkey({ args, findings }: Call): void {
  const given = texts(new Options(args).operands);
  // A command without its subcommand only prints its help.
  const harmless = READ_ONLY_COMMANDS.some((words) => words.every((word, at) => (given[at] ?? word) === word));
  if (!harmless) findings.flagDanger("self-approval");
}

const ARGUMENT_CHECKS = wordTable<(call: Call) => void>({
  "rm srm shred rsync": checkRemoval,
  "tar zip": checkArchiveRemoval,
  "diskutil": ({ args, findings }) => {
    const verbs = /erase|delete|partition|reformat|zerodisk|randomdisk|resize|destroy/i;
    if (texts(args).slice(0, 3).some((word) => verbs.test(word))) findings.flagDanger("format-disk");
  },
  "osascript": ({ args, input, findings }) => {
    const code = [...texts(args), input.text ?? ""].join("\n");
    if (/administrator[\s¬]*privileges/i.test(code)) findings.flagDanger("privilege");
    if (/(System Events|Finder|loginwindow)"\s+to\s+(shut down|restart)/i.test(code)) findings.flagDanger("shutdown");
    if (/make (new )?login item/i.test(code)) findings.flagDanger("startup-files");
  },
  "defaults": ({ args, findings }) => {
    if (/^write .*(com\.apple\.loginwindow|LaunchAgents)/i.test(texts(args).join(" "))) {
      findings.flagDanger("startup-files");
    }
  },
  "chmod": ({ args, findings }) => {
    const mode = args.find(({ text }) => !/^(--.*|-[RcfvhHLP]+)$/s.test(text));
    if (mode && isUnsafeMode(mode.text)) findings.flagDanger("open-permissions");
  },
  "install mkdir": checkModeOption,
  "at batch": ({ findings }) => findings.flagDanger("startup-files"),
  "crontab": ({ args, findings }) => {
    if (texts(args).join(" ") !== "-l") findings.flagDanger("startup-files");
  },
  "docker podman": (call) => {
    if (texts(call.args).includes("--push")) flagPublish(call);
  },
  "gradle gradlew": (call) => {
    if (texts(call.args).some((task) => /(^|:)publish(?!.*Local$)\w*$/.test(task.slice(-200)))) flagPublish(call);
  },
  "semantic-release np release-it": flagPublish,
  [AGENT_PROGRAMS]: ({ args, findings }) => {
    const unattended = /^--(dangerously-|yolo|full-auto|trust-all-tools)|bypassPermissions|danger-full-access/;
    if (texts(args).some((word) => unattended.test(word))) findings.flagDanger("agent-settings");
  },
  "codemonkey": checkCodeMonkey,
});

export function checkDangerous(call: Call): void {
  const { program, args, findings } = call;
  if (onlyAsksForHelp(call)) return;
  findings.flagDanger(DANGEROUS_PROGRAMS.get(program.replace(/^(mkfs|newfs)[._].*/s, "$1")));
  ARGUMENT_CHECKS.get(program)?.(call);
  const verbs = DANGEROUS_SUBCOMMANDS.get(program);
  if (program === "yarn" && args[0]?.text === "workspace") checkSubcommands({ ...call, args: args.slice(2) }, verbs!);
  if (verbs) checkSubcommands(call, verbs);
  const services = SERVICE_SUBCOMMANDS.get(program);
  if (services) checkSubcommands(call, ["startup-files", services]);
  // An approval has this form however CodeMonkey is started, even under another name or from source.
  const words = texts(args);
  const answers = words.some((word, at) => word === "allow" && /(^|:)per_/.test(words[at + 1] ?? ""));
  if (answers && !/^(echo|printf|grep|rg)$/.test(program)) findings.flagDanger("self-approval");
  if (/^(deno|node|bun)$/.test(program)) {
    const at = words.findIndex((word) => /^(cm|codemonkey(\.[cm]?[jt]s)?)$/.test(baseName(word)));
    const entry = words.findIndex((word) => /codemonkey/i.test(word) && word.endsWith("/main.ts"));
    const runs = !/^(test|check|lint|fmt)$/.test(words[0] ?? "");
    if (runs && Math.max(at, entry) >= 0) checkCodeMonkey({ ...call, args: args.slice(Math.max(at, entry) + 1) });
  }
}
