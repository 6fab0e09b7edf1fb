// A session's live terminal, with a row of the keys that a phone's keyboard lacks.
import type { Terminal } from "@xterm/xterm";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type TerminalView, viewTerminal } from "../../lib/client/terminal.ts";
import { hasEnded } from "../../lib/core/session/session.ts";
import { drawFrame, type Frame, RESET_MODES, type Viewport } from "../../lib/core/terminal/frame.ts";
import { encodeKey } from "../../lib/core/terminal/keys.ts";
import { call, client, status, useCanAct } from "../connection/daemon.ts";
import { Output } from "../parts/code.tsx";
import { Empty, Loaded, Problem, Spinner, useLoad } from "../parts/load.tsx";
import { Column } from "../parts/page.tsx";
import { useValue } from "../parts/value.ts";
import { w } from "../words/mod.ts";
import { fittingSize, openEmulator } from "./emulator.ts";
import type { TabProps } from "./tab.ts";

const KEYS = {
  Escape: "Esc",
  Tab: "Tab",
  ShiftTab: "⇧Tab",
  CtrlC: "^C",
  Left: "←",
  Up: "↑",
  Down: "↓",
  Right: "→",
  Enter: "Enter",
};

/** Connects an emulator to a session. Unless it `fits`, it takes the session's size, so that typing resizes nothing. */
class Screen {
  readonly terminal: Terminal;
  #view: TerminalView | null = null;
  #viewport: Viewport;
  #modes = "";
  #isClosed = false;
  #resizes = new ResizeObserver(() => this.#setViewport(fittingSize(this.terminal)));

  constructor(parent: HTMLElement, readonly readOnly: boolean, readonly fits: boolean) {
    this.terminal = openEmulator(parent, { readOnly });
    this.#viewport = { ...fittingSize(this.terminal), scroll: 0 };
    this.terminal.resize(this.#viewport.cols, this.#viewport.rows);
    if (fits) this.#resizes.observe(parent);
  }

  async show(session: string, onFrame: () => void): Promise<void> {
    const view = this.#view = await viewTerminal(client, {
      ...{ session, viewport: this.#viewport, readOnly: this.readOnly, takeSize: this.fits },
      onFrame: (frame) => this.#isClosed || (this.#draw(frame), onFrame()),
    });
    if (this.#isClosed) view.leave();
    await view.done;
  }

  type(input: string): void {
    if (this.#viewport.scroll) this.#setViewport({ scroll: 0 });
    this.#view?.type(input);
  }

  scroll(pages: number): void {
    this.#setViewport({ scroll: Math.max(0, this.#viewport.scroll + pages * (this.#viewport.rows - 1)) });
  }

  close(): void {
    this.#isClosed = true;
    this.#resizes.disconnect();
    this.#view?.leave();
    this.terminal.dispose();
  }

  #setViewport(changes: Partial<Viewport>): void {
    this.#viewport = { ...this.#viewport, ...changes };
    this.terminal.resize(this.#viewport.cols, this.#viewport.rows);
    this.#view?.setViewport(this.#viewport);
  }

  #draw(frame: Frame): void {
    const { size, modes, scroll } = frame;
    this.#viewport.scroll = scroll;
    this.terminal.write((modes === this.#modes ? "" : RESET_MODES + modes) + drawFrame(frame));
    this.#modes = modes;
    if (!this.fits && (size.cols !== this.#viewport.cols || size.rows !== this.#viewport.rows)) this.#setViewport(size);
  }
}

function Live({ id }: { id: string }): JSX.Element {
  const words = w.terminal;
  const [canAct, isOnline] = [useCanAct(), useValue(status) === "online"];
  const [parent, screen, ctrl] = [useRef<HTMLDivElement>(null), useRef<Screen | null>(null), useRef(false)];
  const [state, setState] = useState<{ isShown?: true; error?: unknown }>({});
  const [fits, setFits] = useState(false);
  const [holdsCtrl, setHoldsCtrl] = useState(false);

  function type(input: string): void {
    screen.current?.type(ctrl.current && /^[a-z]$/i.test(input) ? encodeKey(`Ctrl${input.toUpperCase()}`) : input);
    setHoldsCtrl(ctrl.current = false);
  }

  useEffect(() => {
    setState({});
    if (!isOnline) return;
    const opened = screen.current = new Screen(parent.current!, !canAct, fits);
    opened.terminal.onData(type);
    opened.show(id, () => setState((old) => old.isShown ? old : { isShown: true })).catch((error) =>
      setState({ error })
    );
    return () => (screen.current = null, opened.close());
  }, [id, canAct, isOnline, fits]);

  const press = (name: string): void =>
    type(encodeKey(name, { applicationCursor: screen.current?.terminal.modes.applicationCursorKeysMode }));
  return (
    <div class="pane">
      <div class="toolbar">
        <button type="button" class="small" onClick={() => screen.current?.scroll(1)}>{words.earlier}</button>
        <button type="button" class="small" onClick={() => screen.current?.scroll(-1)}>{words.later}</button>
        {canAct && (
          <button type="button" class="small" aria-pressed={fits} onClick={() => setFits(!fits)}>{words.fit}</button>
        )}
      </div>
      <div class="layers">
        <div class="emulator" ref={parent} tabIndex={0} />
        {state.error !== undefined ? <Problem error={state.error} /> : !state.isShown && <Spinner />}
      </div>
      {canAct && (
        // The keys do not take the focus, which would put a phone's keyboard away.
        <div class="keys" onMouseDown={(event) => event.preventDefault()}>
          <button
            type="button"
            aria-pressed={holdsCtrl}
            onClick={() => (setHoldsCtrl(ctrl.current = !holdsCtrl), screen.current?.terminal.focus())}
          >
            Ctrl
          </button>
          {Object.entries(KEYS).map(([name, label]) => (
            <button
              key={name}
              type="button"
              onClick={() => press(name)}
            >
              {label}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}

function LastScreen({ id }: { id: string }): JSX.Element {
  return (
    <Column>
      <Loaded of={useLoad((signal) => call("screen", { session: id }, signal), [id])}>
        {({ screen }) => screen?.trim() ? <Output text={screen} /> : <Empty title={w.terminal.none} />}
      </Loaded>
    </Column>
  );
}

export function LiveTerminal({ session }: TabProps): JSX.Element {
  if (session.mode === "native") return <Empty title={w.terminal.none} />;
  return hasEnded(session) ? <LastScreen id={session.id} /> : <Live id={session.id} />;
}
