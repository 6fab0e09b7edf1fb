// Keeps the view and the browser's address in step.
import type { ComponentChildren, JSX } from "preact";
import { useValue, Value } from "./value.ts";

export const address = new Value(new URL(location.href));

addEventListener("popstate", () => address.set(new URL(location.href)));

export function navigate(path: string, { replace = false } = {}): void {
  const isSame = new URL(path, location.href).href === location.href;
  history[replace || isSame ? "replaceState" : "pushState"](null, "", path);
  address.set(new URL(location.href));
}

/** Returns a parameter of the address, and a function that changes it. Typing should `replace`, to spare Back. */
export function useQuery(name: string, options?: { replace: boolean }): [string, (value: string) => void] {
  function set(value: string): void {
    const url = new URL(location.href);
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
    navigate(url.pathname + url.search, options);
  }
  return [useValue(address).searchParams.get(name) ?? "", set];
}

interface LinkProps {
  to: string;
  class?: string;
  /** Whether it leads to the view that is shown. By default the paths are compared. */
  current?: boolean;
  label?: string;
  shortcut?: string;
  /** The keys j and k stop at it. */
  isItem?: boolean;
  children: ComponentChildren;
}

export function Link({ to, current, label, shortcut, isItem, ...rest }: LinkProps): JSX.Element {
  const isCurrent = useValue(address).pathname === to;
  function onClick(event: MouseEvent): void {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(to);
  }
  return (
    <a
      href={to}
      onClick={onClick}
      aria-current={(current ?? isCurrent) ? "page" : undefined}
      aria-label={label}
      data-key={shortcut}
      data-item={isItem}
      {...rest}
    />
  );
}
