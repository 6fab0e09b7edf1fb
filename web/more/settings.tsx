// This browser's own settings, and the paired devices.
import type { JSX } from "preact";
import { escapeLine } from "../../lib/core/text/escape.ts";
import type { WebDevice } from "../../lib/protocol/web.ts";
import { call, callDevice, device } from "../connection/daemon.ts";
import { canNotify, setNotifications } from "../connection/notifications.ts";
import { useAction } from "../parts/action.tsx";
import { ConfirmButton } from "../parts/confirm_button.tsx";
import { relativeTime } from "../parts/format.ts";
import { Loaded, Spinner, useLoad } from "../parts/load.tsx";
import { Select } from "../parts/page.tsx";
import { theme, THEMES } from "../parts/theme.ts";
import { useValue } from "../parts/value.ts";
import { showsShortcuts } from "../shortcuts.tsx";
import { chosenLanguage, t, w } from "../words/mod.ts";
import { MorePage } from "./more_page.tsx";

function Notifications({ me: { notified } }: { me: WebDevice }): JSX.Element {
  const words = w.settings;
  const { busy, run } = useAction();
  return (
    <section class="card">
      <h2>{words.push}</h2>
      <p class="meta">{canNotify() ? words.pushMeans : words.pushUnsupported}</p>
      {canNotify() && (
        <button type="button" aria-disabled={busy} onClick={() => run(() => setNotifications(!notified))}>
          {notified ? words.pushOff : words.pushOn}
        </button>
      )}
    </section>
  );
}

function Devices({ me }: { me: WebDevice }): JSX.Element {
  const words = w.settings;
  const devices = useLoad((signal) => me.readOnly ? Promise.resolve([me]) : call("webDevices", {}, signal), [me.id]);
  const revoke = (id: string): Promise<unknown> =>
    id === me.id ? callDevice("signOut", {}) : call("webRevoke", { device: id }).then(devices.reload);
  return (
    <Loaded of={devices}>
      {(all) => (
        <div class="list">
          {all.map(({ id, name, readOnly, lastSeenAt }) => (
            <div key={id} class="entry">
              <div class="row">
                <span class="grow clip">{escapeLine(name)}</span>
                {readOnly && <span class="chip">{t.web.readOnly}</span>}
                <ConfirmButton
                  label={id === me.id ? words.signOut : w.revoke}
                  subject={`${name} ${id}`}
                  act={() => revoke(id)}
                />
              </div>
              <div class="meta">{id} · {id === me.id ? words.thisDevice : relativeTime(lastSeenAt)}</div>
            </div>
          ))}
        </div>
      )}
    </Loaded>
  );
}

export function Settings(): JSX.Element {
  const words = w.settings;
  const me = useValue(device);
  return (
    <MorePage>
      <section class="card">
        <Select
          label={words.language}
          value={useValue(chosenLanguage)}
          options={[["auto", words.themes.auto], ["en", "English"], ["zh", "中文"]]}
          onChange={(value) => chosenLanguage.set(value)}
        />
        <Select
          label={words.theme}
          value={useValue(theme)}
          options={THEMES.map((name) => [name, words.themes[name]])}
          onChange={(value) => theme.set(value)}
        />
        <button type="button" class="for-keyboard" onClick={() => showsShortcuts.set(true)}>{w.shortcuts.title}</button>
      </section>
      {me && <Notifications me={me} />}
      <h2 class="label">{words.devices}</h2>
      {me ? <Devices me={me} /> : <Spinner />}
    </MorePage>
  );
}
