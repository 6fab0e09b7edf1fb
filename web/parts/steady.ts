import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** Longer than a double tap, and than it takes to stop a finger that is already on its way. */
const STEADY_MS = 600;
const MEASURE_EVERY_MS = 100;

/** Scrolling does not change this, because a person who scrolls knows what is moving. */
function layoutTop(element: HTMLElement | null): number {
  return element ? element.offsetTop + layoutTop(element.offsetParent as HTMLElement | null) : 0;
}

export interface Steadiness {
  ref: RefObject<HTMLDivElement | null>;
  /** For showing. A handler calls `isSteady`, which measures again. */
  looksSteady: boolean;
  isSteady(): boolean;
}

/** Tells whether an element has been visible in its place long enough for a tap on it to be meant for it. */
export function useSteadiness(): Steadiness {
  const ref = useRef<HTMLDivElement>(null);
  const last = useRef({ top: NaN, pageHeight: 0, movedAt: 0 });
  const [looksSteady, setLooksSteady] = useState(false);

  function isSteady(): boolean {
    const [top, pageHeight] = [layoutTop(ref.current), ref.current?.closest(".scroller")?.scrollHeight ?? 0];
    const dialog = document.querySelector("dialog[open]");
    const isCovered = document.hidden || (dialog !== null && !dialog.contains(ref.current));
    // A page that gets shorter pulls its content down, if it was scrolled to its end.
    const hasMoved = isCovered || top !== last.current.top || pageHeight < last.current.pageHeight;
    last.current = { top, pageHeight, movedAt: hasMoved ? performance.now() : last.current.movedAt };
    const steady = performance.now() - last.current.movedAt >= STEADY_MS;
    setLooksSteady(steady);
    return steady;
  }

  useLayoutEffect(() => {
    isSteady();
    const timer = setInterval(isSteady, MEASURE_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  return { ref, looksSteady, isSteady };
}
