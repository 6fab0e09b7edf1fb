// The lasting approvals, in every project.
import type { JSX } from "preact";
import { escapeLine } from "../../lib/core/text/escape.ts";
import { EVERY_PROJECT, type StoredGrant } from "../../lib/protocol/approvals.ts";
import { call, useCanAct } from "../connection/daemon.ts";
import { withUnseenMarked } from "../parts/code.tsx";
import { ConfirmButton } from "../parts/confirm_button.tsx";
import { relativeTime } from "../parts/format.ts";
import { Loaded, useLoad } from "../parts/load.tsx";
import { t, w } from "../words/mod.ts";
import { MorePage } from "./more_page.tsx";

function GrantRow({ grant, onRevoked }: { grant: StoredGrant; onRevoked(): void }): JSX.Element {
  const { id, kind, pattern, except, project, by, createdAt } = grant;
  const covers = except?.length ? t.grantExcept(pattern, except.join(", ")) : pattern;
  const facts = [t.kinds[kind], project === EVERY_PROJECT ? t.everyProject : project, by, relativeTime(createdAt)];
  const revoke = (): Promise<void> => call("revoke", { grants: [id], dir: "/" }).then(onRevoked);
  return (
    <div class="entry">
      <div class="row">
        <code class="grow">{withUnseenMarked(covers)}</code>
        {useCanAct() && <ConfirmButton label={w.revoke} subject={covers} act={revoke} />}
      </div>
      <div class="meta">{escapeLine(facts.join(" · "))}</div>
    </div>
  );
}

export function Grants(): JSX.Element {
  const grants = useLoad((signal) => call("grants", {}, signal));
  return (
    <MorePage>
      <Loaded of={grants} empty={w.grants.empty}>
        {(all) => (
          <div class="list">
            {all.map((grant) => <GrantRow key={grant.id} grant={grant} onRevoked={grants.reload} />)}
          </div>
        )}
      </Loaded>
    </MorePage>
  );
}
