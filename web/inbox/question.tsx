// A question from an agent, with its options and a field for any other answer.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Question, Session } from "../../lib/core/session/session.ts";
import { escapeLine, escapeText } from "../../lib/core/text/escape.ts";
import { call, useCanAct } from "../connection/daemon.ts";
import { useAction } from "../parts/action.tsx";
import { randomId } from "../parts/format.ts";
import { Markdown } from "../parts/markdown.tsx";
import { onFields } from "../parts/page.tsx";
import { Link } from "../parts/router.tsx";
import { useSteadiness } from "../parts/steady.ts";
import { w } from "../words/mod.ts";
import { SessionLine } from "./session_line.tsx";

interface QuestionProps {
  session: Session;
  question: Question;
  namesSession?: boolean;
}

export function QuestionCard({ session, question, namesSession }: QuestionProps): JSX.Element {
  const { text, options, multiple, needsKeys } = question;
  const canAct = useCanAct();
  const [chosen, setChosen] = useState<number[]>([]);
  // All answers to this question have the same id, or a second tap would become a new message.
  const [callId, setCallId] = useState(() => randomId());
  const { busy, run } = useAction();
  const { ref, looksSteady, isSteady } = useSteadiness();
  const send = (text: string): Promise<void> =>
    run(() =>
      call("say", { session: session.id, callId, text }).catch((error) => {
        // The same id would only get the same refusal.
        setCallId(randomId());
        throw error;
      })
    );

  function choose(index: number): void {
    if (!canAct || !isSteady()) return;
    if (!multiple) send(options[index]!.label);
    else setChosen(chosen.includes(index) ? chosen.filter((other) => other !== index) : [...chosen, index]);
  }

  // Several options go by their numbers, because a label can have a comma in it.
  const chosenText = chosen.length === 1 ? options[chosen[0]!]!.label : chosen.map((index) => index + 1).join(",");
  return (
    <article class="card question" data-item tabIndex={-1}>
      {namesSession && <SessionLine session={session} />}
      {/* A question of several paragraphs is usually a plan. */}
      {text.includes("\n\n") && !needsKeys ? <Markdown text={text} /> : <h2 class="text">{escapeText(text)}</h2>}
      <div class="stack tight" ref={ref}>
        {options.map(({ label, description }, index) => (
          <button
            key={index}
            type="button"
            class="option"
            aria-pressed={multiple ? chosen.includes(index) : undefined}
            aria-disabled={busy || !looksSteady || !canAct}
            onClick={() => choose(index)}
          >
            {escapeLine(label)}
            {description && <span class="meta">{escapeLine(description)}</span>}
          </button>
        ))}
      </div>
      {needsKeys && <Link to={`/sessions/${session.id}/terminal`} class="button">{w.question.needsKeys}</Link>}
      {!needsKeys && canAct && (
        <form
          class="row"
          onSubmit={onFields(({ answer }) => send(answer!.trim() || chosenText))}
        >
          <input
            class="grow"
            name="answer"
            required={!chosen.length}
            pattern=".*\S.*"
            autocomplete="off"
            aria-label={w.question.own}
            placeholder={w.question.own}
          />
          <button type="submit" class="primary" aria-disabled={busy}>{w.question.answer}</button>
        </form>
      )}
    </article>
  );
}
