import { awaitTurn, type TurnResult } from "../../client/turn.ts";
import { escapeText } from "../../core/escape.ts";
import { MAX_MESSAGE_BYTES } from "../../core/limits.ts";
import type { Attachment } from "../../core/session.ts";
import { type Failure, failure } from "../../i18n/failure.ts";
import { absolute, callerOf } from "../caller.ts";
import type { Context } from "../cli.ts";

interface Flags {
  wait?: boolean;
  image?: readonly string[];
  audio?: readonly string[];
}

const FAILURE_KINDS = { limit: "usage_limit", auth: "agent_unavailable", other: "failed" } as const;

async function readStdin(): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of Deno.stdin.readable) {
    if ((size += chunk.length) > MAX_MESSAGE_BYTES) throw failure("usage", "messageTooLong");
    chunks.push(chunk);
  }
  return (await new Blob(chunks).text()).replaceAll("\r\n", "\n").replace(/\n$/, "");
}

function files(kind: Attachment["kind"], paths: readonly string[]): Pick<Attachment, "kind" | "path">[] {
  return paths.map((path) => ({ kind, path: absolute(path) }));
}

function failureOf(sessionId: string, { status, error }: TurnResult): Failure {
  if (status === "aborted") return failure("interrupted", "turnAborted");
  return error
    ? failure(FAILURE_KINDS[error.kind], "turnFailed", error.message)
    : failure("failed", "turnCancelled", sessionId);
}

export default async function say(
  this: Context,
  { wait, image = [], audio = [] }: Flags,
  session: string,
  text: string,
): Promise<void> {
  const { cli } = this;
  const { t } = cli;
  const receipt = await cli.client.call("say", {
    session,
    text: text === "-" ? await readStdin() : text,
    attachments: [...files("image", image), ...files("audio", audio)],
    ...cli.signed(),
    ...callerOf(cli),
  });
  cli.tell(receipt.notices);
  if (!wait) return cli.print(receipt, () => t.receipts[receipt.status]);

  cli.exitOnInterrupt();
  if (receipt.status === "queued") cli.progress(t.receipts.queued);
  const result = await awaitTurn(cli.client, receipt, (event) => {
    if (event.type === "permission.asked" && !event.automatic) cli.progress(t.waitingForApproval(event.request.id));
    if (event.type === "input.needed") cli.progress(t.waitingForAnswer(event.question.text));
    if (event.type === "turn.retrying") cli.progress(t.retrying(event.attempt, event.message));
  });
  const { sessionId, turnId } = receipt;
  const completed = result.status === "completed";
  // JSON output is one object, which for a turn that did not complete is the error.
  if (completed || !cli.json) {
    cli.print({ sessionId, turnId, ...result, notices: receipt.notices }, () => escapeText(result.text));
  }
  if (!completed) throw failureOf(sessionId, result);
}
