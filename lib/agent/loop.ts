// The turn loop: ask the model, run its calls, and ask again until it makes none.
import { Background } from "./background.ts";
import { type Caller, runCalls } from "./calls.ts";
import { compact, FULL } from "./compaction.ts";
import { Conversation } from "./conversation.ts";
import { type Emit, type Mode, type RunResult, type StopReason, sumOf } from "./events.ts";
import { runHooks } from "./hooks.ts";
import { type Message, note } from "./messages.ts";
import { ModelError } from "./model/errors.ts";
import { type Answer, askModel } from "./model/model.ts";
import type { Endpoint } from "./model/types.ts";
import { MODE_NOTES, SUBAGENT } from "./system_prompt.ts";
import type { Tool } from "./tools/tool.ts";

/** What an agent and its sub-agents share. */
export interface Engine extends Pick<Caller, "surroundings" | "gate" | "hooks"> {
  endpoint: Endpoint;
  system: string;
  maxTurns: number;
  tools(): Tool[];
}

export type Run = Pick<Caller, "conversation" | "signal" | "emit" | "parent">;
export type Outcome = Omit<RunResult, "tokens">;

/** The mode is told in a message, because a change to the system prompt would void the cache. */
function tellMode(conversation: Conversation, mode: Mode): void {
  const notes = Object.values(MODE_NOTES);
  const told = conversation.messages.findLast(({ role, text }) => role === "user" && notes.includes(text))?.text;
  if ((told ?? MODE_NOTES.default) !== MODE_NOTES[mode]) conversation.add(note(MODE_NOTES[mode]));
}

/** A message that the model cannot take would fail every later request too. The transcript still has it. */
function dropUnanswered(conversation: Conversation, { kind }: ModelError): void {
  const { messages } = conversation;
  const from = messages.findLastIndex(({ role }) => role !== "user") + 1;
  const lighter = messages.map((message, index): Message => {
    if (index < from || message.role !== "user" || (kind !== "overflow" && !message.images?.length)) return message;
    return note("[A message was here that could not be delivered.]");
  });
  if (lighter.some((message, index) => message !== messages[index])) conversation.replace(lighter);
}

async function nextAnswer(engine: Engine, run: Run, tools: Tool[]): Promise<Answer> {
  const { endpoint, surroundings, hooks: { sessionId } } = engine;
  const { conversation, signal, parent } = run;
  const system = parent ? `${engine.system}\n\n${SUBAGENT}` : engine.system;
  let said = "";
  const emit: Emit = (event) => {
    if (event.type === "text" || event.type === "retry") said = event.type === "text" ? said + event.text : "";
    run.emit(event);
  };
  const ask = (): Promise<Answer> => {
    if (!parent) tellMode(conversation, surroundings.mode());
    return askModel(endpoint, { system, tools, messages: conversation.messages, cacheKey: sessionId }, {
      signal,
      emit,
    });
  };
  try {
    const full = conversation.size(() => system + JSON.stringify(tools)) > endpoint.contextWindow * FULL;
    if (full) await compact(conversation, endpoint, run);
    return await ask().catch(async (error) => {
      if (error instanceof ModelError && error.kind === "overflow" && await compact(conversation, endpoint, run)) {
        return await ask();
      }
      throw error;
    });
  } catch (error) {
    // The user has read it, and may refer to it.
    if (said.trim()) conversation.add({ role: "assistant", text: said, calls: [] });
    else if (error instanceof ModelError && /overflow|refused/.test(error.kind)) dropUnanswered(conversation, error);
    throw error;
  }
}

async function runSubagent(engine: Engine, run: Run, parent: string, prompt: string): Promise<string> {
  const conversation = new Conversation([{ role: "user", text: prompt }]);
  const emit: Emit = (event) => run.emit({ ...event, parent });
  const { text, stopReason } = await runLoop(engine, { conversation, signal: run.signal, emit, parent });
  if (stopReason === "end_turn") return text;
  throw new Error(`The sub-agent stopped early (${stopReason}). ${text}`.trim());
}

export async function runLoop(engine: Engine, run: Run): Promise<Outcome> {
  const { conversation, signal, parent } = run;
  const background = new Background(run.emit, signal);
  const delegate: Caller["delegate"] = async (id, { description, prompt, background: beside }) => {
    if (!beside) return await runSubagent(engine, run, id, prompt);
    background.start(id, description, (signal) => runSubagent(engine, { ...run, signal }, id, prompt));
    return "It has started, and its report will come in a message. End your reply to wait for it.";
  };
  const takeReports = (): void => background.takeReports().forEach((report) => conversation.add(note(report)));
  const outcome: Outcome = { text: "", turns: 0, stopReason: "max_turns" };
  const ended = (stopReason: StopReason): Outcome => ({ ...outcome, stopReason });

  try {
    while (outcome.turns < engine.maxTurns) {
      signal.throwIfAborted();
      takeReports();
      const tools = engine.tools().filter(({ mainOnly }) => !mainOnly || !parent);
      const { message, stop, tokens } = await nextAnswer(engine, run, tools);
      outcome.turns++;
      outcome.text = message.text;
      if (stop === "refusal") return ended(stop);
      if (message.text.trim() || message.calls.length) conversation.add(message);
      conversation.measure(sumOf(tokens));

      if (message.calls.length) await runCalls(message.calls, { ...engine, ...run, tools, delegate });
      else if (background.busy) await background.nextReport();
      else if (parent) return ended(stop);
      else {
        const { blocked } = await runHooks(engine.hooks, "on_stop", { stop_reason: stop, text: message.text }, signal);
        if (blocked === null) return ended(stop);
        conversation.add(note(engine.surroundings.hide(`A hook says that you are not done: ${blocked}`)));
      }
    }
    signal.throwIfAborted();
    return outcome;
  } catch (error) {
    if (signal.aborted) return ended("cancelled");
    throw error;
  } finally {
    await background.stop();
    takeReports();
  }
}
