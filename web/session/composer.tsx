// The field in which a person writes to a session, with the messages that wait for their turn.
import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { hasEnded, type Session } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { call } from "../connection/daemon.ts";
import { tellNotices, useAction } from "../parts/action.tsx";
import { randomId } from "../parts/format.ts";
import { Icon } from "../parts/icon.tsx";
import { useLoad, useTicks } from "../parts/load.tsx";
import { onFields } from "../parts/page.tsx";
import { useStored } from "../parts/value.ts";
import { w } from "../words/mod.ts";
import { type Photo, readPhoto } from "./photo.ts";

/** The call's id is kept with the text, so that sending it again after a reload does not say it twice. */
const NO_DRAFT = { text: "", callId: "" };

function Removable({ text, label, onRemove }: { text: string; label: string; onRemove(): void }): JSX.Element {
  return (
    <div class="row meta">
      <span class="grow clip">{text}</span>
      <button type="button" class="plain small" aria-label={label} onClick={onRemove}>
        <Icon name="close" />
      </button>
    </div>
  );
}

function Queued({ session: { id, queued, turns } }: { session: Session }): JSX.Element {
  const version = `${queued} ${turns} ${useTicks()}`;
  const { data } = useLoad((signal) => call("queued", { session: id }, signal), [id], version);
  const { run } = useAction();
  return (
    <div class="queued">
      {data?.map(({ turnId, text }) => (
        <Removable
          key={turnId}
          text={w.chat.queued(escapeLine(text.slice(0, 200)))}
          label={w.chat.withdraw}
          onRemove={() => run(() => call("withdraw", { session: id, turnId }))}
        />
      ))}
    </div>
  );
}

export function Composer({ session, onSent }: { session: Session; onSent(): void }): JSX.Element {
  const { id, state } = session;
  const words = w.chat;
  const [draft, saved] = useStored(`draft:message:${id}`, NO_DRAFT);
  const [photos, setPhotos] = useState<Photo[]>([]);
  const [sending, stopping, attaching] = [useAction(), useAction(), useAction()];
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  const edit = (text: string): void => saved.set(text ? { text, callId: randomId() } : NO_DRAFT);
  useLayoutEffect(() => {
    field.current!.style.height = "0";
    field.current!.style.height = `${field.current!.scrollHeight + 2}px`;
  }, [draft.text]);

  async function send(): Promise<void> {
    const { text, callId } = saved.get();
    if (!text.trim()) return;
    const attachments = photos.length ? photos : undefined;
    const receipt = await call("say", { session: id, text, callId, attachments }).catch((error) => {
      // The same id would only get the same refusal.
      edit(saved.get().text);
      throw error;
    });
    // What was typed while the message was on its way stays.
    const typed = saved.get().text;
    edit(typed.startsWith(text) ? typed.slice(text.length) : typed);
    setPhotos((now) => now.filter((photo) => !photos.includes(photo)));
    tellNotices(receipt);
    onSent();
  }

  function attach(files: FileList | null | undefined): void {
    const chosen = [...files ?? []];
    if (!chosen.length) return;
    attaching.run(async () => {
      const added = await Promise.all(chosen.map(readPhoto));
      setPhotos((now) => [...now, ...added]);
    });
    picker.current!.value = "";
  }

  function onKeyDown(event: KeyboardEvent): void {
    // On a phone Enter makes a new line, and in Chinese input it confirms a word.
    const sends = event.ctrlKey || event.metaKey || (!event.shiftKey && matchMedia("(pointer: fine)").matches);
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229 || !sends) return;
    event.preventDefault();
    field.current!.form!.requestSubmit();
  }

  return (
    <form class="composer" onSubmit={onFields(() => attaching.busy || sending.run(send))}>
      {session.queued > 0 && <Queued session={session} />}
      {photos.map((photo, index) => (
        <Removable
          key={index}
          text={escapeLine(photo.name)}
          label={words.removePhoto}
          onRemove={() => setPhotos(photos.filter((other) => other !== photo))}
        />
      ))}
      <div class="row">
        <input
          type="file"
          accept="image/*"
          multiple
          hidden
          ref={picker}
          onChange={() => attach(picker.current!.files)}
        />
        <button type="button" class="plain" aria-label={words.attach} onClick={() => picker.current!.click()}>
          <Icon name="photo" />
        </button>
        <textarea
          class="grow"
          ref={field}
          rows={1}
          data-key="c"
          value={draft.text}
          aria-label={words.message}
          placeholder={hasEnded(session) ? words.resumes : words.message}
          onInput={({ currentTarget }) => edit(currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={({ clipboardData }) => attach(clipboardData?.files)}
        />
        {["busy", "awaiting", "input"].includes(state) && (
          <button
            type="button"
            class="square"
            aria-label={words.interrupt}
            aria-disabled={stopping.busy}
            onClick={() => stopping.run(() => call("abort", { session: id, callId: randomId() }))}
          >
            <Icon name="stop" />
          </button>
        )}
        <button
          type="submit"
          class="primary square"
          aria-label={words.send}
          aria-disabled={sending.busy || attaching.busy || !draft.text.trim()}
        >
          <Icon name="send" />
        </button>
      </div>
    </form>
  );
}
