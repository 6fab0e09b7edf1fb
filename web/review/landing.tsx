// What a person can do with a session's work: check, undo, sync, merge, open a pull request, and discard.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Session } from "../../lib/core/session/session.ts";
import { checkResultText } from "../../lib/core/session/work_text.ts";
import { mergeLines, pullRequestLine, syncLine, undoLine } from "../../lib/show/work.ts";
import { call } from "../connection/daemon.ts";
import { tell, tellNotices, useAction } from "../parts/action.tsx";
import { Output } from "../parts/code.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { randomId } from "../parts/format.ts";
import { Checkbox, Field } from "../parts/page.tsx";
import { t, w } from "../words/mod.ts";

interface LandingProps {
  session: Session;
  /** The turn that is shown, if it is only one. */
  turn?: number;
  /** The git tree of the whole diff, if that is what is shown. Only what was shown can be merged. */
  tree?: string;
  onChanged(): void;
}

type Fields = Record<string, string>;

export function Landing({ session, turn, tree, onChanged }: LandingProps): JSX.Element {
  const words = w.review;
  const [dialog, setDialog] = useState<"undo" | "merge" | "pr" | "discard" | null>(null);
  const [failedCheck, setFailedCheck] = useState<{ title: string; output: string } | null>(null);
  const { busy, run } = useAction();
  const operation = (): { session: string; callId: string } => ({ session: session.id, callId: randomId() });
  const done = (text: string): void => (tell(text), onChanged());

  async function check(): Promise<void> {
    const result = await call("check", operation());
    if (result.status === "failed") setFailedCheck({ title: checkResultText(t, result), output: result.output });
    else tell(checkResultText(t, result));
    onChanged();
  }

  async function sync(): Promise<void> {
    const result = await call("sync", operation());
    tellNotices(result);
    done(syncLine(t, result));
  }

  async function merge({ message, squash, finish }: Fields): Promise<void> {
    const options = { expect: tree!, message: message!.trim() || undefined, squash: !!squash, done: !!finish };
    done(mergeLines(t, await call("merge", { ...operation(), ...options })).join(" "));
  }

  async function publish({ title, draft }: Fields): Promise<void> {
    const result = await call("pr", { ...operation(), title: title!.trim() || undefined, draft: !!draft });
    tellNotices(result);
    done(pullRequestLine(t, result));
  }

  const undo = async (): Promise<void> => done(undoLine(t, await call("undo", { ...operation(), to: turn })));
  const discard = (): Promise<void> => call("discard", operation()).then(() => done(t.landing.discarded(session.id)));
  const button = (label: string, onClick: () => void, look = ""): JSX.Element => (
    <button
      type="button"
      class={`small ${look}`}
      aria-disabled={busy}
      onClick={() => busy || onClick()}
    >
      {label}
    </button>
  );
  const onClose = (): void => setDialog(null);
  const hasBranch = session.worktree !== null && !session.discarded;
  return (
    <div class="toolbar landing">
      {button(words.check, () => run(check))}
      {button(words.undo, () => setDialog("undo"))}
      {hasBranch && button(words.sync, () => run(sync))}
      {hasBranch && button(words.discard, () => setDialog("discard"), "risky")}
      {hasBranch && button(words.pullRequest, () => setDialog("pr"))}
      {hasBranch && tree && button(words.merge, () => setDialog("merge"), "primary")}
      {dialog === "undo" && (
        <Dialog title={words.undo} confirm={words.undo} onConfirm={undo} onClose={onClose}>
          <p>{words.undoMeans(turn)}</p>
        </Dialog>
      )}
      {dialog === "merge" && tree && (
        <Dialog title={words.merge} confirm={words.merge} onConfirm={merge} onClose={onClose}>
          <p>{words.mergeMeans}</p>
          <Field label={words.message}>
            <input name="message" autocomplete="off" />
          </Field>
          <Checkbox name="squash" label={words.squash} />
          <Checkbox name="finish" label={words.finish} />
        </Dialog>
      )}
      {dialog === "pr" && (
        <Dialog title={words.pullRequest} confirm={words.push} onConfirm={publish} onClose={onClose}>
          <Field label={words.prTitle}>
            <input name="title" autocomplete="off" />
          </Field>
          <Checkbox name="draft" label={words.draft} />
        </Dialog>
      )}
      {dialog === "discard" && (
        <Dialog grave title={words.discard} confirm={words.discard} onConfirm={discard} onClose={onClose}>
          <p>{words.discardMeans}</p>
        </Dialog>
      )}
      {failedCheck && (
        <Dialog title={failedCheck.title} onClose={() => setFailedCheck(null)}>
          <Output text={failedCheck.output} />
        </Dialog>
      )}
    </div>
  );
}
