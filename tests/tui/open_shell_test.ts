import assert from "node:assert/strict";
import { openShell } from "../../tui/open_shell.ts";
import { SessionTabs } from "../../tui/session_tabs.ts";

for (const listedIn of ["start", "wait"]) {
  Deno.test(`keys go to a new shell whose tab appears during the call "${listedIn}"`, async () => {
    const sessionTabs = new SessionTabs();
    const client = {
      stream: (_method, _params, { onItem }) => Promise.resolve(onItem({ path: "/" })),
      call(method, { id, session }) {
        if (method === listedIn) sessionTabs.update([{ id: id ?? session, state: "idle" }], []);
        return Promise.resolve();
      },
    };
    const consoleState = { client, sessionTabs, typing: false, dialog: null, actorParams: () => ({}), redraw() {} };
    await openShell(consoleState, { id: "cm_000000000000" });
    assert.equal(consoleState.typing, true);
  });
}
