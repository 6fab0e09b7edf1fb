// What people and scripts do meanwhile, all through the packed file, and what they were told.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { linesOf } from "../support/lines.ts";
import { BINARY, type Sandbox } from "../support/sandbox.ts";
import { diceFor } from "./dice.ts";

const REST_MS = 400;
/** Longer than any turn lasts before a fault ends it. */
const ENDLESS = 100_000;

export class Users {
  /** Every command that was run: `{args, lines, code, stderr, struck, endedAt}`, where `lines` is its JSON output. */
  readonly commands = [];
  readonly ledger: string;
  #agent: string;
  #going = true;
  #loops = [];
  #labels = 0;

  constructor(
    readonly cm: Sandbox,
    readonly options: { seed: number; ended: Set<number>; log(line: string): void; laptop?: Sandbox },
  ) {
    Deno.mkdirSync(this.ledger = join(cm.root, "ledger"));
    this.#agent = `exec '${Deno.execPath()}' run -A --no-config '${import.meta.dirname}/agent.ts' '${this.ledger}'`;
  }

  start() {
    const loops = {
      worktree: (dice, kept) => this.#keepSession(dice, kept, ["--sandbox", "worktree", "--agent", this.#agent]),
      inPlace: (dice, kept) => this.#keepSession(dice, kept, ["--agent", this.#agent]),
      terminal: (dice, kept) =>
        this.#keepSession(dice, kept, ["shell", "--sandbox", "worktree", "--", `${this.#agent} terminal`]),
      exec: (dice) => this.run("exec", ...this.#runWords(dice)),
      queue: (dice) => this.#queue(dice),
      answers: (dice) => this.#answer(dice),
    };
    this.#loops = Object.entries(loops).map(async ([name, once]) => {
      const [dice, kept] = [diceFor(this.options.seed, name), {}];
      for (; this.#going; await sleep(REST_MS)) await once(dice, kept);
    });
  }

  /** Ends every session and run as a person would, and waits for every command. */
  async finish() {
    this.#going = false;
    let waiting = true;
    const done = Promise.all(this.#loops)
      .finally(() => waiting = false);
    for (let busy = true; busy;) {
      busy = waiting;
      const runs = (await this.#result("queue", "list")).filter(({ endedAt }) => !endedAt);
      for (const { id } of runs) await this.run("queue", "cancel", id);
      const live = await this.#result("list");
      await Promise.all(live.map(({ id }) => this.run("kill", id)));
      busy ||= runs.length + live.length > 0;
    }
    await done;
  }

  async run(...args: string[]) {
    const dashes = args.includes("--") ? args.indexOf("--") : args.length;
    const { laptop } = this.options;
    const place = laptop && /^(start|exec|queue add)/.test(args.join(" "))
      ? ["--on", "far", "--dir", this.cm.project]
      : [];
    const child = (laptop ?? this.cm).spawn([BINARY, ...args.toSpliced(dashes, 0, "--json", ...place)]);
    const command = { args, lines: [] };
    this.commands.push(command);
    const stderr = new Response(child.stderr).text();
    for await (const line of linesOf(child.stdout)) command.lines.push(JSON.parse(line));
    const { code } = await child.status;
    Object.assign(command, {
      code,
      stderr: await stderr,
      struck: this.options.ended.delete(child.pid),
      endedAt: Date.now(),
    });
    const said = command.lines.at(-1)?.error?.message ?? command.stderr;
    if (code) this.options.log(`${child.pid} ${args.slice(0, 2).join(" ")} exited with ${code}: ${said}`);
    return command;
  }

  /** Undefined when the command failed. */
  async #result(...args: string[]) {
    const { code, lines } = await this.run(...args);
    return code === 0 ? lines[0] : undefined;
  }

  #prompt(steps: number) {
    return `${steps} prompt${++this.#labels}`;
  }

  #runWords(dice) {
    const sandbox = dice.pick(["none", "worktree"]);
    return ["--agent", this.#agent, "--hold", "--sandbox", sandbox, this.#prompt(3 + dice.below(20))];
  }

  /** Starts a session or resumes the last, gives it work, and follows it to its end. */
  async #keepSession(dice, kept, words: string[]) {
    const resumes = dice.below(4) > 0 && kept.id;
    const session = await (resumes ? this.#result("resume", kept.id) : this.#result("start", ...words));
    if (!session) return;
    if (!resumes) Object.assign(kept, { id: session.id, seen: 0 });
    if (session.agent !== "shell") await this.run("say", kept.id, this.#prompt(ENDLESS));
    // Each follower goes on from where the last was cut off.
    for (let code = 1; code !== 0 && this.#going;) {
      const follower = await this.run("logs", kept.id, "--follow", "--since", `${kept.seen}`);
      kept.seen = follower.lines.findLast(({ seq }) => seq)?.seq ?? kept.seen;
      code = follower.struck ? follower.code : 0;
    }
  }

  /** The second has to wait, so there is an environment holder. */
  async #queue(dice) {
    const add = () => this.#result("queue", "add", ...this.#runWords(dice));
    for (const run of [await add(), await add()]) if (run) await this.run("queue", "wait", run.id);
  }

  /** Some requests get one answer, some two at once, and some none for now. */
  async #answer(dice) {
    const pending = await this.#result("perms") ?? [];
    const ways = [["allow"], ["allow"], ["deny"], ["allow", "deny"], ["allow", "allow"], []];
    await Promise.all(pending.flatMap(({ id }) => dice.pick(ways).map((verb) => this.run(verb, id))));
  }
}
