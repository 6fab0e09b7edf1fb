// The keyboard shortcuts. An element with `data-key` is pressed or focused by that key. Inside an element with
// `data-item` the key works only while that item has the focus, so that no key answers a request that was not chosen.
import type { JSX } from "preact";
import { Dialog } from "./parts/dialog.tsx";
import { useValue, Value } from "./parts/value.ts";
import { w } from "./words/mod.ts";

export const showsShortcuts = new Value(false);

function moveFocus(step: number): void {
  const items = [...document.querySelectorAll<HTMLElement>("main [data-item]")];
  const at = items.findIndex((item) => item.contains(document.activeElement));
  items[Math.max(0, Math.min(items.length - 1, at + step))]?.focus();
}

function press(key: string): void {
  const target = [...document.querySelectorAll<HTMLElement>("[data-key]")].find((element) =>
    element.dataset.key === key && (element.closest("[data-item]")?.contains(document.activeElement) ?? true)
  );
  if (target?.matches("input, textarea")) target.focus();
  else target?.click();
}

export function listenForShortcuts(): void {
  addEventListener("keydown", (event) => {
    const { key, target } = event as KeyboardEvent & { target: HTMLElement };
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (target.matches("input, textarea, select")) {
      if (key === "Escape" && !event.isComposing && !target.closest(".xterm")) target.blur();
      return;
    }
    if (!/^[a-z1-9/?]$/.test(key)) return;
    event.preventDefault();
    if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
    else if (key === "?") showsShortcuts.set(true);
    else if (!event.repeat) press(key);
  });
}

export function Shortcuts(): JSX.Element | null {
  if (!useValue(showsShortcuts)) return null;
  return (
    <Dialog title={w.shortcuts.title} onClose={() => showsShortcuts.set(false)}>
      <dl class="facts">
        {Object.entries(w.shortcuts.keys).map(([keys, meaning]) => (
          <div key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
