// The two calls that stay open on another machine for as long as a person wants: a view of a terminal, and a run's hold.
import { abortable, ChangeNotifier } from "../../core/async.ts";
import { DEFAULT_KEYS } from "../../core/terminal/bindings.ts";
import type { Frame } from "../../core/terminal/frame.ts";
import { ViewerTerminal } from "../../host/terminal/viewer_terminal.ts";
import type { Call, Params } from "../../protocol/method.ts";
import type { DaemonApi } from "../../protocol/mod.ts";
import type { ViewEnd, ViewerInput } from "../../protocol/view.ts";
import type { Remote } from "../remote.ts";
import { checkedFrame } from "../untrusted.ts";

/** A viewer that falls this many frames behind is paused, and then gets the whole screen again. */
const MAX_UNDRAWN = 64;
/** How long a run that was given up while the link was down is remembered, in order to end it. */
const RELEASE_MS = 10 * 60_000;

/** Shows a terminal across any number of links. As a host does, it uses the viewer's own terminal device if it can. */
export async function view(
  remote: Remote,
  { device, ...params }: Params<DaemonApi, "view">,
  { signal, send, receive }: Call<Frame, ViewerInput>,
): Promise<ViewEnd> {
  using terminal = device && ViewerTerminal.open(device, params.readOnly);
  if (terminal === null) return "unreachable";
  const [left, drawn] = [new AbortController(), new ChangeNotifier()];
  let toHost: ((input: ViewerInput) => Promise<void>) | undefined;
  let undrawn = 0;
  let drawing: Promise<unknown> = Promise.resolve();
  // What is typed while the machine is unreachable is dropped, because it would arrive at a screen that nobody has seen.
  const pass = (input: ViewerInput): void => void (remote.link.isUp && toHost?.(input));
  const readInput = async (): Promise<void> => {
    for (let input; (input = await receive()) && !("leave" in input);) {
      if ("viewport" in input) params.viewport = input.viewport;
      pass(input);
    }
  };
  const readKeys = async (keys: AsyncGenerator<string>): Promise<void> => {
    for await (const input of keys) pass({ input });
  };
  // The host leaves once it has typed everything. That needs no answer, so a frozen link cannot trap the viewer.
  Promise.race([readInput(), ...terminal ? [readKeys(terminal.keys(params.keys?.detach ?? DEFAULT_KEYS.detach))] : []])
    .finally(() => {
      toHost?.({ leave: true });
      left.abort();
    });

  while (true) {
    const behind = new AbortController();
    const onItem = (item: unknown): void => {
      const frame = checkedFrame(item);
      if (!frame || behind.signal.aborted || left.signal.aborted) return;
      if (params.readOnly) delete frame.clipboard;
      if (++undrawn > MAX_UNDRAWN) behind.abort();
      drawing = drawing.then(() => left.signal.aborted ? undefined : terminal?.draw(frame) ?? send(frame))
        .catch(() => "the viewer has gone").then(() => {
          undrawn--;
          drawn.notify();
        });
    };
    try {
      const stopped = AbortSignal.any([signal, left.signal, behind.signal]);
      const options = { signal: stopped, isPatient: true, onItem, onOpen: (it: typeof toHost) => toHost = it };
      const end = await remote.link.request("view", params, options);
      await abortable(drawing, stopped);
      return end === "left" ? "left" : "ended";
    } catch (error) {
      if (!left.signal.aborted && (signal.aborted || !behind.signal.aborted)) throw error;
      await drawn.until(() => undrawn === 0, AbortSignal.any([signal, left.signal])).catch(() => "it ends below");
      if (left.signal.aborted || signal.aborted) return "left";
    }
  }
}

/** Holds a run there again whenever the link comes back. */
export async function hold(
  remote: Remote,
  { session }: Params<DaemonApi, "hold">,
  { signal, send }: Call<{ held: true }>,
): Promise<never> {
  // A run that exists already is being held again, after this daemon has replaced another.
  if (!remote.sessions.some(({ id }) => id === session)) await remote.link.linked(signal);
  remote.claim(session);
  remote.held.add(session);
  let isAnnounced = false;
  const onItem = (): void => {
    if (!isAnnounced) send({ held: true }).catch(() => "the caller has gone");
    isAnnounced = true;
  };
  try {
    return await remote.link.request("hold", { session }, { signal, isPatient: true, onItem }) as never;
  } finally {
    remote.held.delete(session);
    release(remote, session);
  }
}

/** The cancellation may have been lost with a link, so the run is held and given up once more when that can be confirmed. */
function release(remote: Remote, session: string): void {
  const held = new AbortController();
  const signal = AbortSignal.any([held.signal, AbortSignal.timeout(RELEASE_MS)]);
  remote.link.request("hold", { session }, { signal, isPatient: true, onItem: () => held.abort() })
    .catch(() => "it was released, or ends there by itself");
}
