import { processLoginEnv } from "../../../client/own_process.ts";
import { escapeLine } from "../../../core/text/escape.ts";
import { initWords as en } from "../../../i18n/en/init.ts";
import { failure } from "../../../i18n/failure.ts";
import { initWords as zh } from "../../../i18n/zh/init.ts";
import { pathExists } from "../../../os/files.ts";
import type { ImportPlan } from "../../../protocol/approvals.ts";
import type { InitItem, InitPlan } from "../../../protocol/init.ts";
import type { Cli, Context } from "../../cli.ts";
import { answerTo, canAsk, isYes } from "../../confirm.ts";
import { type Check, checkMachine, PROBE_SECONDS } from "../../machine_checks.ts";
import { command } from "../../parsing/command.ts";
import { booleanFlag } from "../../parsing/parameters.ts";
import { showImportPlan } from "../../show/import_plan.ts";
import { fileLabel, type InitWords, showItem, showMachine, showProject } from "../../show/init_plan.ts";

type Grants = ImportPlan["rules"][number]["grants"];

/** Shows the proposal piece by piece, and collects what is confirmed. It writes nothing. */
class Interview {
  readonly items: InitItem[] = [];
  grants: Grants = [];
  hasProposed = false;

  /** `answers` says whether a person is asked, or else what every answer is. */
  constructor(
    private readonly cli: Cli,
    private readonly words: InitWords,
    private readonly answers: "ask" | boolean,
  ) {}

  show(text: string): void {
    if (!this.cli.json) this.cli.write(`${text}\n`);
  }

  async offer(item: InitItem): Promise<void> {
    const { key, file, value, status, secret, choices = [] } = item;
    const others = choices.filter((name) => name !== value);
    // There is no point in a schema for a project file that will not exist.
    const willExist = pathExists(file) || this.items.some((one) => one.file === file);
    if (key === "$schema" && this.answers === "ask" && !willExist) return;
    this.show(showItem(this.cli, this.words, item));
    if (status !== "proposed") return;
    const question = others.length ? this.words.askAgent(others.join(", ")) : this.words.ask(fileLabel(file), !secret);
    const answer = await this.#ask(`  ${question}`, !secret, choices);
    if (answer) this.items.push({ ...item, value: answer === true ? value : answer });
  }

  /** A rule that approves every command is too much to take along with the rest, so only `policy import` adds it. */
  async offerRules(plan: ImportPlan): Promise<void> {
    const tooWide = plan.rules.filter(({ status, everyCommand }) => status === "new" && everyCommand);
    const rules = plan.rules.filter((rule) => !tooWide.includes(rule));
    const shown = [
      showImportPlan(this.cli, { ...plan, rules }, Deno.cwd()),
      ...tooWide.map(({ text }) => escapeLine(this.words.everyCommand(text))),
    ].filter(Boolean);
    if (shown.length) this.show(["", this.cli.paint("bold", this.words.rules), ...shown].join("\n"));
    const grants = rules.filter(({ status }) => status === "new").flatMap(({ grants }) => grants);
    if (grants.length && await this.#ask(this.cli.t.ruleImport.confirm(grants.length), false)) this.grants = grants;
  }

  /** Asks until the answer is yes, no, or one of the choices. */
  async #ask(question: string, byDefault: boolean, choices: string[] = []): Promise<boolean | string> {
    this.hasProposed = true;
    while (this.answers === "ask") {
      const answer = await answerTo(this.cli, question);
      if (answer === null) throw failure("interrupted", "interrupted");
      if (answer === "") return byDefault;
      if (isYes(answer) || answer === "n" || answer === "no") return isYes(answer);
      const choice = choices.find((name) => name.toLowerCase() === answer);
      if (choice) return choice;
    }
    return this.answers;
  }
}

/** Returns a first command to try, if an agent is ready. */
function firstCommand(words: InitWords, plan: InitPlan, confirmed: InitItem[], checks: Check[]): string | undefined {
  const agent = [...confirmed, ...plan.items].find(({ key }) => key === "defaultAgent")?.value;
  const canConfine = checks.some(({ name, ok }) => name === "auto" && ok);
  const flags = plan.repository === null ? "" : canConfine ? " --auto" : " --sandbox worktree";
  return agent && `codemonkey start ${agent} "${words.task}"${flags}`;
}

async function init(this: Context, { yes }: { yes?: boolean }): Promise<void> {
  const { cli } = this;
  const words = cli.t.language === "zh" ? zh : en;
  const [cwd, { env, umask }] = [Deno.cwd(), processLoginEnv()];
  cli.exitOnInterrupt();
  cli.progress(words.looking);
  const [plan, checks] = await Promise.all([
    cli.client.call("initPlan", { cwd, env, deadlineMs: PROBE_SECONDS * 1000 }),
    checkMachine(cli),
  ]);
  const rules = await cli.client.call("importPlan", { dir: cwd, env });

  const answers = yes ? true : await canAsk(cli) ? "ask" : false;
  const interview = new Interview(cli, words, answers);
  const { defaultAgent = [], project = [] } = Object.groupBy(
    plan.items,
    ({ key }) => key === "defaultAgent" ? key : "project",
  );
  interview.show(showMachine(cli, words, plan, checks));
  if (defaultAgent.length) interview.show("");
  for (const item of defaultAgent) await interview.offer(item);
  interview.show(`\n${showProject(cli, words, plan)}`);
  for (const item of project) await interview.offer(item);
  await interview.offerRules(rules);

  const { items, grants, hasProposed } = interview;
  const { written } = yes || items.length || (answers && !hasProposed)
    ? await cli.client.call("init", { cwd, env, umask, items })
    : { written: [] };
  const { actor } = cli.actorParams();
  const added = grants.length ? await cli.client.call("importRules", { dir: cwd, env, grants, actor }) : [];
  cli.print({ ...plan, checks, ...rules, confirmed: items, written, added }, () => {
    if (hasProposed && !answers) return `\n${words.howToConfirm}`;
    const shared = written.filter((file) => file !== cli.home.config && items.some((item) => item.file === file));
    const done = [
      ...written.map((file) => words.wrote(fileLabel(file))),
      ...added.length ? [cli.t.ruleImport.added(added.length)] : [],
      ...items.some(({ key }) => key === "check" || key === "worktree.setup") ? [words.inForce] : [],
      ...plan.repository && shared.length ? [words.commit(shared.map(fileLabel).join(", "))] : [],
    ];
    const next = firstCommand(words, plan, items, checks);
    const lines = done.length ? done : [hasProposed ? words.declined : words.nothingNew];
    return ["", ...lines, ...next ? [escapeLine(words.next(next))] : []].join("\n");
  });
}

export const commands = {
  init: command({
    docs: { brief: "Propose settings for this machine and this project, and write those that you confirm" },
    parameters: { flags: { yes: booleanFlag("Take everything that is proposed, without asking") } },
    func: init,
  }),
};
