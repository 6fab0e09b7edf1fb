// Invariants that must hold after the faults. Each check yields the violations that it finds.
import { existsSync, readdirSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isAlive } from "../support/processes.ts";
import { jsonLines } from "../support/sandbox.ts";
import { processesOf } from "./strike.ts";

/** Raw system and runtime errors that have no message of ours around them. */
const RAW_ERROR = /^[\w ]+ \(os error|^the connection|^nothing listens|^Cannot read prop|JSON/;

/** A worktree that cannot be created, although no fault hit its git. A stale `packed-refs.lock` is a documented limit. */
const STUCK = /^Cannot prepare the worktree(?!: git was killed|.*packed-refs\.lock)/;

/** The time in which 8 daemons start, and each dies within 2 s. */
const DEATHS_WINDOW_MS = 20_000;

const isEnd = (event) => event?.type === "session.exited" || event?.state === "orphaned";

/** Reads the records without the program's help. A line that is not whole JSON throws. */
export function gather(cm, users, bystander: number) {
  const linesIn = (path) => existsSync(path) ? jsonLines(cm.read(path)) : [];
  const ids = readdirSync(`${cm.home}/sessions`);
  return {
    cm,
    bystander,
    commands: users.commands,
    logs: new Map(ids.map((id) => [id, linesIn(cm.sessionFile(id, "events.jsonl"))])),
    casts: new Map(ids.map((id) => [id, linesIn(cm.sessionFile(id, "stream.cast"))])),
    audit: linesIn(`${cm.home}/audit.jsonl`),
    ledger: readdirSync(users.ledger).flatMap((life) => linesIn(`${users.ledger}/${life}`)),
  };
}

/** An agent's output can lack its end, which the host had not read yet, and nothing else. */
function* gapsIn(text: string, where: string) {
  const last = new Map();
  for (const [, life, step] of text.matchAll(/<(\w+)-(\d+)>/g)) {
    if (Number(step) !== (last.get(life) ?? 0) + 1) yield `${where} has step ${step} of ${life} out of turn`;
    last.set(life, Number(step));
  }
}

function* events({ commands, logs, casts, ledger }) {
  for (const [id, log] of logs) {
    if (log.some(({ seq }, index) => seq !== index + 1)) yield `the log of ${id} is not numbered from 1`;
    yield* gapsIn(log.filter(({ type }) => type.endsWith(".delta")).map(({ text }) => text).join(""), `${id}'s log`);
    yield* gapsIn(casts.get(id).slice(1).map(([, , text]) => text).join(""), `${id}'s recording`);
  }
  for (const { args, lines, code } of commands.filter(({ args }) => ["logs", "exec"].includes(args[0]))) {
    const seen = lines.filter(({ seq }) => seq);
    const since = args[0] === "logs" ? Number(args.at(-1)) : 0;
    const log = logs.get(seen[0]?.sessionId ?? args[1]) ?? [];
    const wrong = seen.findIndex((event, index) => !isDeepStrictEqual(event, log[since + index]));
    if (wrong >= 0) yield `${args[0]} showed ${JSON.stringify(seen[wrong])} as event ${since + wrong + 1}`;
    if (code === 0 && !isEnd(seen.at(-1) ?? log[since - 1])) yield `${args.join(" ")} stopped before the end`;
  }
  for (const [label, times] of Map.groupBy(ledger.filter((fact) => fact.prompted), (fact) => fact.prompted)) {
    if (times.length > 1) yield `${label} reached an agent ${times.length} times`;
  }
}

function* requestsOf({ commands, logs, audit, ledger }) {
  const all = [...logs.values()].flat();
  const resolved = Map.groupBy(all.filter(({ type }) => type === "permission.resolved"), (event) => event.requestId);
  const audited = Map.groupBy(audit, ({ requestId }) => requestId);
  const given = Map.groupBy(commands, ({ args }) => args[1]);
  const heard = Map.groupBy(ledger, ({ command }) => command);
  for (const { request: { id, command } } of all.filter(({ type }) => type === "permission.asked")) {
    const found = { resolved: resolved.get(id), audited: audited.get(id), given: given.get(id) };
    yield { id, command, resolved: [], audited: [], given: [], ...withoutGaps(found), heard: heard.get(command) ?? [] };
  }
}

const withoutGaps = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value));

function* answers(facts) {
  for (const { id, resolved, audited, given, heard } of requestsOf(facts)) {
    const decision = resolved[0]?.decision;
    const told = given.filter(({ code }) => code === 0).map(({ lines }) => lines[0]);
    if (resolved.length !== 1) yield `${id} was resolved ${resolved.length} times`;
    if (heard.length > 1) yield `the agent heard ${heard.length} answers to ${id}`;
    if (told.filter(({ alreadyHandled }) => !alreadyHandled).length > 1) yield `two answers to ${id} both came first`;
    if (told.some((result) => result.decision !== decision)) yield `a client was not told that ${id} is ${decision}`;
    // A host that dies just after an audit line has told nobody, and a second line says that the request expired.
    const lines = audited.map((line) => line.decision).join();
    if (lines !== decision && !(decision === "cancelled" && /^(allow|deny),cancelled$/.test(lines))) {
      yield `${id} is ${decision}, and audited as "${lines}"`;
    }
  }
}

function* approvals(facts) {
  const requests = [...requestsOf(facts)];
  const allowed = (records) => records.some(({ decision }) => decision === "allow");
  for (const { id, resolved, audited, given } of requests) {
    const wanted = given.some(({ args }) => args[0] === "allow");
    if ((allowed(resolved) || allowed(audited)) && !wanted) yield `${id} is on record as allowed, by nobody`;
  }
  const onRecord = requests.filter(({ resolved, audited }) => allowed(resolved) && allowed(audited));
  const commands = new Set(onRecord.map(({ command }) => command));
  for (const { session, command, heard } of facts.ledger) {
    if (heard === "allow_once" && !commands.has(command)) {
      yield `${session} may "${command}", with no approval on record`;
    }
  }
}

async function* work({ cm, logs, ledger }) {
  for (const [id, facts] of Map.groupBy(ledger.filter(({ wrote }) => wrote), ({ session }) => session)) {
    const [created] = logs.get(id) ?? [];
    if (!created) yield `${id} did work, and has no record`;
    if (!created?.branch) continue;
    const git = async (...args) => (await cm.exec(["git", ...args])).stdout.split("\n");
    const files = await git("ls-tree", "--name-only", created.branch);
    const lines = await git("show", `${created.branch}:README.md`);
    // A tree that could not be saved stays, and the session says so.
    const saved = logs.get(id).findLast(({ type }) => type === "worktree.saved")?.saved;
    if (saved?.status === "left-in-place") {
      files.push(...existsSync(created.dir) ? readdirSync(created.dir) : []);
      lines.push(...existsSync(`${created.dir}/README.md`) ? cm.read(`${created.dir}/README.md`).split("\n") : []);
    } else if (existsSync(created.dir)) yield `the tree of ${id} is still there, and it does not say so`;
    const lost = facts.filter(({ wrote }) => !files.includes(`${wrote}.txt`) || !lines.includes(wrote));
    if (lost.length) yield `${id} has lost ${lost.length} of ${facts.length} changes, from ${lost[0].wrote}`;
    if (!files.includes("untouched")) yield `${id} has lost a file that it never touched`;
  }
}

function* leftovers({ cm }) {
  for (const { pid, role, args } of processesOf(cm)) yield `the ${role} ${pid} still runs: ${args.slice(-3).join(" ")}`;
  for (const path of readdirSync(cm.home, { recursive: true })) {
    if (/^run\/\w+(\.lock)?$|^queue\/\w+\.json$|^sessions\/.*\.tmp$|\.(sock|pid)$/.test(path)) yield `${path} is left`;
  }
}

async function* records({ cm, logs }) {
  const listed = new Map((await cm.json("history")).map((session) => [session.id, session]));
  for (const [id, log] of logs) {
    if (!listed.has(id)) yield `history lacks ${id}`;
    else if (listed.get(id).state !== log.findLast(({ state }) => state).state) {
      yield `history and the log differ on ${id}`;
    }
    const verbs = ["logs", "summary", ...log[0]?.branch && log.some(({ pid }) => pid) ? ["diff"] : []];
    // One after another, because `summary` adds an event that marks the session as read.
    for (const [index, verb] of verbs.entries()) {
      const { code, stdout } = await cm.run(verb, id, "--json");
      if (code) yield `${verb} ${id} failed: ${stdout}`;
      else if (!index && !isDeepStrictEqual(jsonLines(stdout), log)) yield `logs ${id} differs from the file`;
    }
  }
  for (const command of [["audit"], ["queue", "list"]]) {
    const { code, stdout } = await cm.run(...command, "--json");
    if (code) yield `${command.join(" ")} failed: ${stdout}`;
  }
  const { code, stderr } = await cm.exec(["git", "fsck", "--no-dangling"]);
  if (code) yield `the repository is damaged: ${stderr}`;
}

/** A fault may fail a command, but the error message must name the cause. */
function* clients({ commands, daemonDeaths }) {
  for (const { args, code, lines, stderr, endedAt } of commands.filter(({ struck, code }) => code && !struck)) {
    const said = lines.at(-1)?.error?.message ?? lines.at(-1)?.attempts?.at(-1)?.error;
    // Over thousands of faults, chance kills 8 daemons in a row, which is the documented limit.
    const recentDeaths = daemonDeaths.filter((time) => time <= endedAt && time > endedAt - DEATHS_WINDOW_MS).length;
    const mayFail = /^(start|resume|say|exec|queue wait)/.test(args.join(" ")) || /did not reach/.test(said) ||
      /daemon keeps exiting/.test(said) && recentDeaths >= 8;
    if (!said || !mayFail || RAW_ERROR.test(said) || STUCK.test(said)) {
      yield `${args.slice(0, 2).join(" ")} exited with ${code}: ${said ?? stderr}`;
    }
  }
}

function* bystanders({ bystander }) {
  if (!isAlive(bystander)) yield "a program that has nothing to do with the sessions was ended";
}

/** In this order: opening the records starts a daemon. */
export const INVARIANTS = {
  "no process or socket is left": leftovers,
  "no other process is ended": bystanders,
  "no event is missing or repeated": events,
  "no request is answered twice": answers,
  "nothing is approved by nobody": approvals,
  "no worktree change is lost": work,
  "every record opens": records,
  "clients ride it out": clients,
};
