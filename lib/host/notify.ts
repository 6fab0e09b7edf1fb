import type { ProgramContext } from "../../adapters/contract.ts";
import { describeExit, spawn, stop } from "../../adapters/program.ts";
import { resolveConfig } from "../config/resolve.ts";
import { settlesWithin } from "../core/async.ts";
import type { SessionEvent } from "../core/session/events.ts";
import type { NotifyReason } from "../core/session/session.ts";
import type { View } from "../core/session/view.ts";
import { clip, escapeLine, safeJson } from "../core/text/escape.ts";
import type { Catalogue } from "../i18n/en/mod.ts";
import { loadCatalogue } from "../i18n/language.ts";
import { which } from "../os/which.ts";
import { isConsoleOpen } from "../store/console_presence.ts";
import type { Home } from "../store/home.ts";

const NOTIFY_TIMEOUT_MS = 30_000;
const TEXT_SHOWN = 200;
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** Returns the text of a notification. */
function describe(t: Catalogue, { session, tally }: View, event: SessionEvent): string {
  if (event.type === "input.needed") return event.question.text;
  if (event.type === "permission.asked") {
    const { risk, kind, command, paths, plan } = event.request;
    return plan ?? [risk === "danger" && t.risks.danger, t.wants[kind], command, ...paths].filter(Boolean).join(" ");
  }
  const check = session.autoCheck && session.check && `${t.labels.check}: ${t.landing.checks[session.check.status]}`;
  return [session.title, check, session.error ?? tally.reply].filter(Boolean).join(" · ");
}

/**
 * Returns the command that shows a desktop notification. The text is passed as arguments, never as script or markup.
 */
function desktopCommand(title: string, body: string): string[] {
  if (Deno.build.os === "darwin") {
    return ["osascript", ...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", title, body];
  }
  const plain = body.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  return ["notify-send", "--app-name=CodeMonkey", "--", title, plain];
}

/**
 * Notifies the user that a session needs an answer or has ended a turn, unless an open console already shows this. The notification command
 * runs in the session's environment.
 */
export async function notify(
  home: Home,
  view: View,
  { reason, event }: { reason: NotifyReason; event: SessionEvent },
  context: ProgramContext,
): Promise<void> {
  const { session } = view;
  const { notify: { enabled, command, on }, language } = resolveConfig(home, session.project).config;
  if (!enabled || !on.includes(reason) || isConsoleOpen(home)) return;
  const t = await loadCatalogue(language, context.env);
  const who = escapeLine(`${session.agent} ${session.name ?? session.id}`);
  const title = reason === "finished" || reason === "failed" ? t.turnEnded[reason](who) : t.needsYou(who);
  const what = describe(t, view, event);
  const [program, ...args] = command
    ? ["/bin/sh", "-c", command]
    : desktopCommand(title, escapeLine(clip(what, TEXT_SHOWN)));
  const path = which(program!, context.env, "/");
  if (!path) return;

  const notifier = spawn({ ...context, command: [path] }, args, {
    stdio: true,
    env: { ...context.env, CODEMONKEY_NOTIFY: reason },
  });
  const { stdin, stdout } = notifier.child;
  // The command does not have to read its input.
  new Blob([`${safeJson(event)}\n`]).stream().pipeTo(stdin).catch(() => "unread");
  stdout.pipeTo(new WritableStream());
  if (!await settlesWithin(notifier.exited, NOTIFY_TIMEOUT_MS)) await stop(notifier);
  const exit = await notifier.exited;
  if (exit.exitCode !== 0) {
    context.log(`The notification failed (${describeExit(exit)}): ${await notifier.lastOutput()}`);
  }
}
