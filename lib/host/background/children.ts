import { Client } from "../../client/client.ts";
import { localClient } from "../../client/local.ts";
import { messageOf } from "../../core/async.ts";
import { newSessionId, randomHex } from "../../core/ids.ts";
import type { SessionEvent } from "../../core/session/events.ts";
import type { Session } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { idAndTime, parentElement, textElement } from "../../monitor/agent_message.ts";
import { removeIfPresent } from "../../os/files.ts";
import type { Receipt } from "../../protocol/results.ts";
import { callHost, endSessions } from "../../rpc/call_host.ts";
import { createHeldLock } from "../../store/lock.ts";
import { eventsAfter } from "../../store/read_events.ts";
import type { SessionContext } from "../session_context.ts";
import type { Wakeups } from "../turns/wakeups.ts";
import { childModesFor, messageFromParent, type Task } from "./child_task.ts";
import { answerNotification, isSpending, stallOf, turnsOf } from "./child_turns.ts";
import { workLocationOf } from "./read_child.ts";

const MAX_RUNNING = 4;
const MAX_TOTAL = 64;

interface Child {
  /** The child ends when this lock is released. The kernel releases it if this host is killed. */
  lock: Deno.FsFile;
  /** Whether the child still has an answer to give. */
  working: boolean;
  messages: number;
  /** The `seq` of the child's last event whose usage has been added to this session's. */
  countedSeq: number;
  /** Set if the parent stopped the child, and so needs no notification of its end. */
  stopped?: true;
}

/**
 * Manages the child sessions that this session's agent has started. The host follows them itself, so that no
 * notification is lost if the daemon dies.
 */
export class Children {
  readonly client: Client;
  #session: SessionContext;
  #wakeups: Wakeups;
  #running = new Map<string, Child>();
  #closing = new AbortController();

  constructor(session: SessionContext, wakeups: Wakeups) {
    this.client = localClient(session.home);
    this.#session = session;
    this.#wakeups = wakeups;
  }

  get willWake(): boolean {
    return this.#running.values().some(({ working }) => working);
  }

  requireChild(id: string): string {
    if (!this.#session.journal.view.children.includes(id)) throw failure("not_found", "noSuchChild", id);
    return id;
  }

  async start(task: Task, signal: AbortSignal): Promise<Session> {
    const session = this.#session;
    const { home, journal, spec: { id: parent, env, umask, run } } = session;
    const { agent, worktree, model } = task;
    const prompt = messageFromParent(journal.view.session, task.prompt);
    this.#assertCanStart();
    const modes = await childModesFor(session, this.client, task);
    const { permissionMode } = modes;
    const command = JSON.stringify({ agent, worktree, permissionMode, model, prompt: task.prompt });
    await session.requireApproval(
      { kind: "tool", tool: "SessionStart", command, cwd: null, paths: [], diff: null },
      signal,
    );
    this.#assertCanStart();

    const id = newSessionId();
    const { owner } = home.session(id);
    const child: Child = { lock: createHeldLock(owner)!, working: true, messages: 0, countedSeq: 0 };
    this.#running.set(id, child);
    try {
      const wanted = { id, parent, agent, worktree, model, prompt, ...modes, unattended: run?.unattended ?? false };
      const started = await this.client.call(
        "startChild",
        { ...wanted, env, umask, actor: session.agentActor },
        this.#closing.signal,
      );
      journal.record({ type: "child.started", childId: id, agent, branch: started.branch });
      this.#follow(id, child);
      return started;
    } catch (error) {
      removeIfPresent(owner);
      this.#forget(id);
      throw error;
    }
  }

  /**
   * Sends a message to a child. The message waits for its own turn, and is never treated as the answer to a question
   * that the child has asked a person.
   */
  async send(id: string, message: string): Promise<Receipt> {
    const { home, journal, agentActor: actor } = this.#session;
    const child = this.#running.get(this.requireChild(id));
    if (!child) throw failure("failed", "childEnded", id);
    const text = messageFromParent(journal.view.session, message);
    const params = { callId: randomHex(16), text, attachments: [], actor, answersNothing: true as const };
    child.messages++;
    child.working = true;
    return (await callHost({ home, id }, "say", params)).result;
  }

  async stop(id: string): Promise<Session> {
    const child = this.#running.get(this.requireChild(id));
    if (child) Object.assign(child, { stopped: true, working: false });
    return await this.client.call("kill", { session: id });
  }

  /** Ends every child, and resolves once their work has been saved. */
  async close(): Promise<void> {
    const { home, log } = this.#session;
    this.#closing.abort();
    await endSessions(home, [...this.#running.keys()]);
    // A resumed session's budget also counts what the children spent while they were ending.
    for (const [id, child] of this.#running) {
      try {
        for (const [event] of eventsAfter(home.session(id).events, child.countedSeq)) {
          this.#countUsage(id, child, event);
        }
      } catch (error) {
        // This session's own work has yet to be saved.
        log(`Cannot count the last usage of ${id}: ${messageOf(error)}`);
      }
    }
  }

  #countUsage(id: string, child: Child, event: SessionEvent): void {
    if (!isSpending(event) || event.seq <= child.countedSeq) return;
    child.countedSeq = event.seq;
    this.#session.journal.record({ type: "child.spent", childId: id, usage: event.usage });
    this.#session.budget.check();
  }

  #assertCanStart(): void {
    this.#session.assertLive();
    this.#wakeups.assertNotFull();
    if (this.#running.size >= MAX_RUNNING) throw failure("failed", "tooManyChildren", MAX_RUNNING);
    if (this.#session.journal.view.children.length >= MAX_TOTAL) throw failure("failed", "childrenUsedUp", MAX_TOTAL);
  }

  #forget(id: string): void {
    this.#running.get(id)?.lock.close();
    this.#running.delete(id);
  }

  async #follow(id: string, child: Child): Promise<void> {
    const { journal } = this.#session;
    const { signal } = this.#closing;
    let end: Pick<Session, "error" | "branch"> & { note?: string };
    try {
      for await (const turn of turnsOf(this.client, id, signal, (event) => this.#countUsage(id, child, event))) {
        const { messages } = child;
        const goesOn = await this.client.call("goesOn", { session: id, after: turn.turnId }, signal).catch(() => true);
        if (child.stopped) continue;
        child.working = goesOn || child.messages !== messages;
        journal.record({ type: "child.answered", childId: id, status: turn.status });
        this.#wakeups.add(answerNotification(id, turn, child.working));
      }
      const ended = await this.client.call("status", { session: id }, signal);
      end = { ...workLocationOf(ended), error: await stallOf(this.client, id, signal) ?? ended.error };
    } catch (error) {
      end = { branch: null, error: signal.aborted ? null : messageOf(error) };
    }
    journal.record({ type: "child.exited", childId: id, error: end.error });
    if (signal.aborted) return;
    this.#forget(id);
    const attributes = { ...idAndTime(id), event: "exit", branch: end.branch };
    const xml = parentElement("session", attributes, [
      end.error !== null && textElement("error", {}, end.error),
      end.note && textElement("saved", {}, end.note),
    ]);
    if (!child.stopped) this.#wakeups.add({ source: id, xml });
  }
}
