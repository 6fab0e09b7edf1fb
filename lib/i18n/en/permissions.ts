// The messages about grants, imported rules and permission modes.
const PATTERN_PROBLEMS = {
  empty: "it is empty",
  tooLong: "it is too long",
  control: "it contains a line break or another control character",
  quote: "a quote is not closed",
  operator:
    "it matches the plain words of one command, so it cannot have ; & | < > ( ) $ or ` outside quotes. Give each command a pattern of its own",
  noProgram: "it does not begin with a program",
  notCommand: "it names one of Claude Code's tools, and not a command",
};
export type PatternProblem = keyof typeof PATTERN_PROBLEMS;

export const permissionErrors = {
  badCommandPattern: (pattern: string, problem: PatternProblem) =>
    `"${pattern}" cannot be a pattern: ${PATTERN_PROBLEMS[problem]}. A pattern looks like 'npm test *'.`,
  patternNotQuoted: (words: string) =>
    `Each of these words would be a pattern of its own: ${words}. Put a pattern in quotes, as in 'npm test *', and add patterns of one word one at a time.`,
  importChanged: (pattern: string) =>
    `Nothing was imported, because no trusted rule gives "${pattern}" any more. Run "codemonkey policy import" again.`,
  severalRequests: (selector: string, list: string) => `"${selector}" has several requests. Name one of: ${list}`,
  noRequestWaits: (selector: string) => `"${selector}" has no request that waits. See "codemonkey perms".`,
  noSuchPermissionMode: (mode: string, known: string) => `There is no permission mode "${mode}". Use one of: ${known}.`,
  hostKeepsMode: (id: string, mode: string) =>
    `${id} was started by an older CodeMonkey, which cannot change its mode. Run "codemonkey kill ${id}", then "codemonkey resume ${id} --${mode}".`,
  timeoutNeedsWait: () => "--timeout limits --wait. Give both, or neither.",
  turnGoesOn: (seconds: number, id: string) =>
    `Timed out after ${seconds} s. The turn goes on: "codemonkey wait ${id}" waits for it, and "codemonkey abort ${id}" interrupts it.`,
};

export const permissionNotices = {
  importable: (count: number) =>
    `Your agents' own settings have ${count} allow ${
      count === 1 ? "rule" : "rules"
    } not yet imported. To be asked less, see "codemonkey policy import".`,
  ruleNeedsRewrite: (list: string, rule: string, pattern: string) =>
    `"${rule}" in permission.${list} is Claude Code's syntax, and has no effect. Write "${pattern}" instead.`,
  allowRuleNotCommand: (rule: string) =>
    `"${rule}" in permission.allow has no effect, because that list only covers commands. Put it in Claude Code's settings and run "codemonkey policy import", or answer such a request with "codemonkey allow --always".`,
  ruleOddCharacter: (list: string, rule: string, character: string) =>
    `The rule "${rule}" in permission.${list} has the character ${character}, and matches only commands that have it too. If it came from pasting, type the rule again.`,
  denyRuleForFiles: (rule: string) =>
    `"${rule}" in permission.deny protects no file, because that list only covers commands, tools and origins. Put it in the deny rules of the agent's own settings.`,
  everyCommand: (pattern: string) => `Warning: "${pattern}" approves every command that is not dangerous.`,
  grantForDanger: (pattern: string, rule: string) =>
    `"${pattern}" names a dangerous command (${rule}). That still needs a person, whatever is granted.`,
  allowUnused: (mode: string) => `--allow has no effect under --${mode}.`,
  modeChanged: (id: string, previous: string, mode: string) =>
    previous === mode ? `${id} already has the mode ${mode}.` : `Changed ${id} from ${previous} to ${mode}.`,
  childNarrowed: (id: string, mode: string) => `The child session ${id} was narrowed to ${mode}.`,
  jobsGoOn: (id: string, jobs: string) => `These jobs keep running: ${jobs}. See "codemonkey jobs ${id}".`,
  agentGrantsStay: (id: string, grants: string) =>
    `Until ${id} is killed and resumed, its agent does not ask about what was always allowed in its terminal: ${grants}.`,
  launchedReadOnly: (id: string) =>
    `${id} was started read-only, so its agent lacks the project's hooks, MCP servers and plugins, and CodeMonkey's tools. To load them, kill and resume it.`,
  notLaunchedReadOnly: (id: string) =>
    `${id} was not started read-only, so any hooks, MCP servers and plugins that its agent loaded from the project still run. To stop them, kill and resume it.`,
};

export const permissionWords = {
  noGrant: (coveredBy?: string) =>
    coveredBy === undefined
      ? "Only this once: it cannot be saved as a grant."
      : `No new grant is needed: "${coveredBy}" already covers it.`,
  grantExcept: (pattern: string, exceptions: string) => `${pattern} (except ${exceptions})`,
  alreadyGranted: "Already granted:",
  everyProject: "every project",
  modeChanged: (previous: string, mode: string) => `permissions: ${previous} → ${mode}`,
  ruleImport: {
    noRules: "The agents' settings have no allow rules.",
    nothingNew: "There is nothing to import.",
    from: (agent: string, file: string, project: string) => `From ${file} (${agent}), for ${project}:`,
    untrusted: (file: string, dir: string) =>
      `Skipped, because ${file} is not trusted. Read it, then run "codemonkey trust" in ${dir}:`,
    untranslatable: (file: string) =>
      `Skipped, because these rules in ${file} cannot be translated, or another rule overrides them:`,
    granted: (count: number) => `Rules that are already granted, or repeated: ${count}.`,
    unreadable: (agent: string, error: string) => `Cannot read the settings of ${agent}: ${error}`,
    everyCommand: "APPROVES EVERY COMMAND",
    confirm: (count: number) => `Add ${count === 1 ? "this grant" : `these ${count} grants`}? [y/N] `,
    howToConfirm: "Nothing was added. To add these grants, run this again with --yes.",
    declined: "Nothing was added.",
    added: (count: number) => `Grants added: ${count}. "codemonkey policy list" shows them.`,
  },
};
