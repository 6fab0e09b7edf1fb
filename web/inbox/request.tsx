// A request that waits for a decision, with the buttons that answer it.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Request, Session } from "../../lib/core/session/session.ts";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { reasonText } from "../../lib/show/reason.ts";
import { call, useCanAct } from "../connection/daemon.ts";
import { tell, useAction } from "../parts/action.tsx";
import { Command, PlainDiff } from "../parts/code.tsx";
import { Dialog } from "../parts/dialog.tsx";
import { randomId } from "../parts/format.ts";
import { Markdown } from "../parts/markdown.tsx";
import { Field } from "../parts/page.tsx";
import { useSteadiness } from "../parts/steady.ts";
import { t, w } from "../words/mod.ts";
import { SessionLine } from "./session_line.tsx";

type Answer = { decision: "allow" | "deny"; always?: boolean; reason?: string };

async function decide({ id }: Request, answer: Answer): Promise<void> {
  const result = await call("decide", { request: id, callId: randomId(), ...answer });
  if (result.alreadyHandled) tell(w.request.alreadyHandled(t.decisions[result.decision], t.actor(result)));
  else if (result.grants?.length) tell(w.request.granted(result.grants.map(({ pattern }) => pattern).join(", ")));
  else if (answer.always) tell(t.noGrant(result.coveredBy));
}

function Subject({ request: { kind, tool, command, paths, diff, plan, cwd } }: { request: Request }): JSX.Element {
  if (plan) return <Markdown text={plan} />;
  const lines = [kind === "tool" && command !== tool ? tool : null, command, ...paths].filter(Boolean);
  return (
    <div class="stack tight">
      <Command text={lines.join("\n") || tool} />
      {cwd && <p class="meta">{t.inDir(escapeLine(cwd))}</p>}
      {diff && <PlainDiff diff={diff} />}
    </div>
  );
}

/** `session` is given where the card has to say whose request it is. */
export function RequestCard({ request, session }: { request: Request; session?: Session }): JSX.Element {
  const { risk, kind } = request;
  const isPlan = request.plan !== undefined;
  const words = w.request;
  const [dialog, setDialog] = useState<"danger" | "deny" | null>(null);
  const [isAnswered, setAnswered] = useState(false);
  const { busy, run } = useAction();
  const { ref, looksSteady, isSteady } = useSteadiness();
  const answer = (given: Answer): Promise<void> => decide(request, given).then(() => setAnswered(true));
  const button = (label: string, look: string, key: string | undefined, act: () => void): JSX.Element => (
    <button
      type="button"
      class={look}
      data-key={key}
      aria-disabled={busy || isAnswered || !looksSteady}
      onClick={() => !busy && !isAnswered && isSteady() && act()}
    >
      {label}
    </button>
  );
  const reason = <p class={risk === "normal" ? "meta" : `note ${risk}`}>{escapeLine(reasonText(t, request))}</p>;

  return (
    <article class={`card request ${risk}`} data-item tabIndex={-1}>
      {session && <SessionLine session={session} at={request.askedAt} />}
      <div class="row">
        <h2 class="grow">{isPlan ? words.plan : words.kinds[kind]}</h2>
        <span class={`chip ${risk}`}>{words.risks[risk]}</span>
      </div>
      <Subject request={request} />
      {!isPlan && reason}
      {useCanAct() && (
        <div class="buttons fill" ref={ref}>
          {button(words.deny, "", "d", () => setDialog("deny"))}
          {risk === "normal" && !isPlan &&
            button(words.always, "", undefined, () => run(() => answer({ decision: "allow", always: true })))}
          {risk === "danger" ? button(words.allowDanger, "risky", "a", () => setDialog("danger")) : button(
            isPlan ? words.approve : words.allow,
            "primary",
            "a",
            () => run(() => answer({ decision: "allow" })),
          )}
        </div>
      )}
      {dialog === "danger" && (
        <Dialog
          grave
          title={words.dangerTitle}
          confirm={words.dangerConfirm}
          onConfirm={() => answer({ decision: "allow" })}
          onClose={() => setDialog(null)}
        >
          <Subject request={request} />
          {reason}
        </Dialog>
      )}
      {dialog === "deny" && (
        <Dialog
          title={words.denyTitle}
          confirm={words.deny}
          onConfirm={({ reason }) => answer({ decision: "deny", reason: reason!.trim() || undefined })}
          onClose={() => setDialog(null)}
        >
          <Field label={words.reason}>
            <input name="reason" autocomplete="off" />
          </Field>
        </Dialog>
      )}
    </article>
  );
}
