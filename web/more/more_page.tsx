import type { ComponentChildren, JSX } from "preact";
import { Page } from "../parts/page.tsx";
import { w } from "../words/mod.ts";

/** The frame of the settings, the grants and the audit log. */
export function MorePage({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <Page
      title={w.sections.more}
      tabs={[["/settings", w.settings.title, "1"], ["/grants", w.grants.title, "2"], ["/audit", w.audit.title, "3"]]}
    >
      {children}
    </Page>
  );
}
