import type { JSX } from "preact";
import type { Session } from "../../lib/core/session/session.ts";
import { agentText } from "../../lib/show/machine.ts";
import { folderName, relativeTime, sessionTitle } from "../parts/format.ts";
import { Link } from "../parts/router.tsx";

/** Says which session a card in the inbox is about. */
export function SessionLine({ session, at }: { session: Session; at?: string }): JSX.Element {
  return (
    <Link to={`/sessions/${session.id}`} class="session-line" shortcut="o">
      <span class="clip">{sessionTitle(session)}</span>
      <span class="meta clip">
        {[agentText(session), folderName(session.project), at && relativeTime(at)].filter(Boolean).join(" · ")}
      </span>
    </Link>
  );
}
