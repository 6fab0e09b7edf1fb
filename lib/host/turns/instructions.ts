// Passes a person's instructions to a running agent: messages, slash commands and settings.
import { randomHex } from "../../core/ids.ts";
import type { Actor, Attachment } from "../../core/session/session.ts";
import { failure } from "../../i18n/failure.ts";
import { makePrivateDir } from "../../os/files.ts";
import type { ConfigureParams, SayParams } from "../../protocol/host_methods.ts";
import type { Receipt } from "../../protocol/results.ts";
import type { SessionContext } from "../session_context.ts";

/**
 * How long to wait for a slash command. A slower one is left running, just as `keys` stops waiting for a terminal's
 * screen to settle.
 */
const COMMAND_TIMEOUT_MS = 30_000;

/** Copies attachments into the session's folder, so that a queued message is unaffected by changes to the originals. */
function copyAttachments(dir: string, attachments: Attachment[]): Attachment[] {
  return attachments.map((attachment) => {
    const path = `${dir}/${randomHex(8)}.${attachment.mime.split("/")[1]}`;
    makePrivateDir(dir);
    Deno.writeFileSync(path, Deno.readFileSync(attachment.path), { mode: 0o600 });
    return { ...attachment, path };
  });
}

export function say(
  session: SessionContext,
  { text, attachments, actor, answersNothing, now }: SayParams,
): Promise<Receipt> {
  const { journal, agent, capabilities } = session;
  const { agent: name, mode, question } = journal.view.session;
  for (const { kind } of attachments) {
    const capability = kind === "image" ? "images" : "audio";
    if (!capabilities[capability] || agent?.accepts?.[capability] === false) {
      throw failure("usage", "takesNoAttachment", name, mode, kind);
    }
    if (question && !question.needsKeys) throw failure("usage", "answerTakesNoFiles");
  }
  return session.turns.say(
    {
      text,
      attachments: copyAttachments(journal.paths.attachments, attachments),
      isCommand: false,
    },
    actor,
    { answersNothing, now },
  );
}

/** Passes a slash command to an agent that has no terminal, and returns the agent's reply. */
export async function runCommand(
  { journal, agent, turns }: SessionContext,
  text: string,
  actor: Actor,
): Promise<string> {
  await agent!.checkCommand?.(text.slice(1).split(" ")[0]!);
  const { turnId } = await turns.say({ text, attachments: [], isCommand: true }, actor);
  const { view } = journal;
  const isFinished = (): boolean => view.turn !== turnId && !view.queue.includes(turnId!);
  await journal.changes.within(COMMAND_TIMEOUT_MS, () => isFinished() || view.session.state !== "busy");
  if (isFinished() && view.session.error) throw failure("failed", "turnFailed", view.session.error);
  return view.queue.includes(turnId!) ? "" : turns.reply.replace(/\n*$/, (end) => turns.reply === end ? "" : "\n");
}

export async function configure(
  { journal, agent }: SessionContext,
  { key, value, actor }: ConfigureParams,
): Promise<null> {
  const { agent: name, mode } = journal.view.session;
  const change = key === null ? agent!.setMode?.(value) : agent!.set?.(key, value);
  if (!change) throw failure("usage", key === null ? "hasNoModes" : "hasNoSettings", name, mode);
  await change;
  journal.record({ type: "session.configured", key: key ?? "mode", value, ...actor });
  return null;
}
