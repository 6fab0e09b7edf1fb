// The frame of a view, and the small controls that many views have.
import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Session } from "../../lib/core/session/session.ts";
import { w } from "../words/mod.ts";
import { Icon } from "./icon.tsx";
import { Link } from "./router.tsx";
import { Value } from "./value.ts";

export const pageTitle = new Value("");

interface PageProps {
  title: string;
  subtitle?: ComponentChildren;
  /** The view above this one. */
  up?: string;
  actions?: ComponentChildren;
  tabs?: [path: string, label: string, shortcut?: string][];
  /** The content fills the page, and scrolls by itself. */
  fills?: boolean;
  children: ComponentChildren;
}

export function Page({ title, subtitle, up, actions, tabs, fills, children }: PageProps): JSX.Element {
  useEffect(() => pageTitle.set(title), [title]);
  return (
    <main>
      <header>
        <div class="heading">
          {up && (
            <Link to={up} class="button plain" label={w.back}>
              <Icon name="back" />
            </Link>
          )}
          <div class="grow">
            <h1>{title}</h1>
            {subtitle && <div class="meta">{subtitle}</div>}
          </div>
          {actions}
        </div>
        {tabs && (
          <nav class="tabs" aria-label={w.views}>
            {tabs.map(([to, label, shortcut]) => <Link key={to} to={to} shortcut={shortcut}>{label}</Link>)}
          </nav>
        )}
      </header>
      {fills ? children : <Column>{children}</Column>}
    </main>
  );
}

export function Column({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="scroller" tabIndex={0}>
      <div class="column">{children}</div>
    </div>
  );
}

export function StateChip({ session: { state, unreachable } }: { session: Session }): JSX.Element {
  return <span class={`chip ${unreachable ? "error" : state}`}>{unreachable ? w.unreachable : w.states[state]}</span>;
}

export function LineCounts({ added, removed }: { added: number | null; removed: number | null }): JSX.Element {
  return (
    <span class="counts">
      <span class="plus">+{added ?? 0}</span> <span class="minus">−{removed ?? 0}</span>
    </span>
  );
}

export function Field({ label, children }: { label: string; children: ComponentChildren }): JSX.Element {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Checkbox({ name, label }: { name: string; label: string }): JSX.Element {
  return (
    <label class="checkbox">
      <input type="checkbox" name={name} />
      {label}
    </label>
  );
}

interface SelectProps<T> {
  label: string;
  value: T;
  options: (readonly [value: T, label: string])[];
  /** The label is only for screen readers. */
  bare?: boolean;
  onChange(value: T): void;
}

export function Select<T extends string>({ label, value, options, bare, onChange }: SelectProps<T>): JSX.Element {
  const select = (
    <select
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => onChange(currentTarget.value as T)}
    >
      {options.map(([value, text]) => <option key={value} value={value}>{text}</option>)}
    </select>
  );
  return bare ? select : <Field label={label}>{select}</Field>;
}

/** Returns a form's submit handler, which passes on the values of the named fields. */
export function onFields(handle: (fields: Record<string, string>) => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    const entries = [...new FormData(event.currentTarget as HTMLFormElement)];
    handle(Object.fromEntries(entries.map(([name, value]) => [name, String(value)])));
  };
}
