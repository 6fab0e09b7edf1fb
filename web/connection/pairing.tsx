// The view for a browser that is not paired yet.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Failure } from "../../lib/i18n/failure.ts";
import { errorText } from "../parts/format.ts";
import { Spinner } from "../parts/load.tsx";
import { Field, onFields } from "../parts/page.tsx";
import { navigate } from "../parts/router.tsx";
import { w } from "../words/mod.ts";
import { credential, pair } from "./credential.ts";

export function Pairing({ code }: { code: string }): JSX.Element {
  const [state, setState] = useState<{ busy?: boolean; problem?: string }>({ busy: code !== "" });

  async function tryCode(code: string): Promise<void> {
    setState({ busy: true });
    try {
      await pair(code);
      if (location.pathname === "/pair") navigate("/", { replace: true });
    } catch (error) {
      // An old link in a browser that is paired already is no reason to shut it out.
      if (credential.get()) navigate("/", { replace: true });
      else setState({ problem: error instanceof Failure ? errorText(error) : w.pairing.unreachable });
    }
  }

  useEffect(() => {
    if (!code) return;
    history.replaceState(null, "", "/pair");
    tryCode(code);
  }, [code]);

  return (
    <main class="pairing">
      <img src="/icon.svg" alt="" width="64" height="64" />
      <h1>{w.pairing.title}</h1>
      {state.busy
        ? <Spinner />
        : (
          <form class="stack" onSubmit={onFields(({ link }) => tryCode(link!.trim().split("#").at(-1)!))}>
            <p>{w.pairing.how}</p>
            <pre class="command">codemonkey web</pre>
            <Field label={w.pairing.paste}>
              <input name="link" required autocomplete="off" autocapitalize="off" />
            </Field>
            {state.problem && <p class="note bad" role="alert">{state.problem}</p>}
            <button type="submit" class="primary">{w.pairing.pair}</button>
          </form>
        )}
    </main>
  );
}
