import type { Session } from "../../lib/core/session/session.ts";

/** What each tab of a session's page is given. */
export interface TabProps {
  session: Session;
  /** Reads an ended session again, which no stream reports on. */
  refresh(): void;
}
