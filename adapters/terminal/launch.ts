// Launches an agent in pty mode, on a new or a resumed conversation.
import { join } from "node:path";
import { compilePattern } from "../../lib/core/text/pattern.ts";
import { failure } from "../../lib/i18n/failure.ts";
import { makePrivateDir } from "../../lib/os/files.ts";
import { appendArgs } from "../append_args.ts";
import type { Agent, LaunchContext } from "../contract.ts";
import type { TerminalSupport } from "../known_agent.ts";
import { programInTerminal, waitAndReportExit, whileRunning } from "../program.ts";
import { AgentScreen } from "../screen/agent_screen.ts";
import type { Profile } from "../screen/profile.ts";
import { findFlag, withoutFlags } from "./args.ts";
import { ConversationTracker } from "./conversations/tracker.ts";
import { Driver } from "./driver.ts";
import { LOGGED_OUT } from "./reply.ts";

const CONVERSATION = String.raw`\b(?:session|conversation|chat|thread|rollout)s?\b`;
const NOT_FOUND = String.raw`(?i)\b(?:no|unknown|invalid|(?:not|cannot|can't|n't|unable to) find)\b(?: \S+){0,2} ` +
  String.raw`${CONVERSATION}|${CONVERSATION}.*\b(?:not (?:be )?found|(?:not|n't|no longer) exists?|is gone|is unknown)`;

/** Thrown when the program has exited because the conversation to resume does not exist. */
class ConversationNotFound extends Error {}

interface TerminalLaunchOptions extends Omit<TerminalSupport, "verified"> {
  /** Whether the profile describes an approval dialog, without which no dialog becomes a request. */
  asks: boolean;
}

interface Conversation {
  id: string | null;
  args: string[];
  restored: boolean;
}

/** Whether a conversation flag resumes a conversation. Only `--session-id` names a new one. */
function isResumeFlag(flag: string): boolean {
  return flag !== "--session-id";
}

function writeFiles({ scratch }: LaunchContext, { files = {} }: Profile): void {
  for (const [name, content] of Object.entries(files)) {
    makePrivateDir(scratch);
    Deno.writeTextFileSync(join(scratch, name), content, { mode: 0o600 });
  }
}

async function startAgent(
  context: LaunchContext,
  { profile, asks, createConversationFinder }: TerminalLaunchOptions,
  conversation: Conversation,
): Promise<Agent> {
  const { agent, command: [program, ...userArgs], dir, model, scratch } = context;
  const { id, restored } = conversation;
  const values: Record<string, string> = { dir: JSON.stringify(dir), files: scratch, id: id ?? "" };
  const fill = (text: string): string => text.replace(/\{(dir|files|id)\}/g, (_, name) => values[name]!);
  const addedArgs = [...profile.args ?? [], ...conversation.args].map(fill);
  if (model !== null && profile.modelFlag) addedArgs.push(profile.modelFlag, model);
  const variables = Object.entries(profile.env ?? {}).map(([name, value]) => [name, fill(value)]);
  const env = { ...context.env, ...Object.fromEntries(variables) };
  const terminal = await context.openTerminal([
    program!,
    ...profile.subcommand ?? [],
    ...appendArgs(userArgs, addedArgs),
  ], env);

  const tracker = new ConversationTracker(
    context,
    await createConversationFinder?.({ pid: terminal.pid, dir, env }),
    conversation,
  );
  const driver = new Driver(new AgentScreen(context, terminal, profile), {
    dir,
    asks,
    isResumed: restored ||
      (id === null && Boolean(findFlag(userArgs, profile.conversationFlags?.filter(isResumeFlag)))),
    onScreenEvent: (sign) => tracker.onScreenEvent(sign),
    report(report) {
      context.report(report);
      if (/^(permission\.asked|message\.|turn\.)/.test(report.type)) tracker.onTurn();
    },
  });
  const running = programInTerminal(context, terminal);
  await whileRunning(running, driver.start()).catch(async (error) => {
    const words = await running.lastOutput();
    if (LOGGED_OUT.test(words)) throw failure("agent_unavailable", "notLoggedIn", agent, words, "");
    const isLost = restored &&
      compilePattern(profile.notFound ?? NOT_FOUND)(terminal.unwrappedText(terminal.size.rows));
    throw isLost ? new ConversationNotFound(words) : error;
  });
  return {
    pid: terminal.pid,
    sessionId: restored ? id : null,
    restored,
    exited: waitAndReportExit(context, running),
    send: ({ text, isNotification }) =>
      driver.send(isNotification && !terminal.bracketedPaste ? text.replace(/[\n\t]/g, " ") : text),
    canAcceptMessage: () => driver.canAcceptMessage(),
    atEmptyPrompt: () => driver.atEmptyPrompt(),
    promptHoldsCommand: (command) => driver.promptHoldsCommand(command),
    abort: () => driver.abort(),
    decide: (key, decision) => driver.decide(key, decision),
    answer: (key, [answer = ""]) => driver.answer(key, answer),
  };
}

export async function launchTerminal(context: LaunchContext, options: TerminalLaunchOptions): Promise<Agent> {
  const { profile } = options;
  const { newArgs, resumeArgs, conversationFlags } = profile;
  writeFiles(context, profile);
  const [program, ...userArgs] = context.command;
  const isChosen = findFlag(userArgs, conversationFlags) !== undefined && !context.resume.length;
  if (!resumeArgs || isChosen) return startAgent(context, options, { id: null, args: [], restored: false });

  // Drop the user's conversation flags, because the session may have left the conversation that they picked.
  const withoutConversationFlags = { ...context, command: [program!, ...withoutFlags(userArgs, conversationFlags)] };
  for (const id of context.resume) {
    try {
      return await startAgent(withoutConversationFlags, options, { id, args: resumeArgs, restored: true });
    } catch (error) {
      // Any other failure may be temporary, and starting a new conversation would hide that the old one still exists.
      if (!(error instanceof ConversationNotFound)) throw error;
      context.log(`The conversation ${id} was not found: ${error.message}`);
    }
  }
  return startAgent(withoutConversationFlags, options, {
    id: newArgs ? crypto.randomUUID() : null,
    args: newArgs ?? [],
    restored: false,
  });
}
