import assert from "node:assert/strict";
import { withRealAgents } from "../support/real_agents.ts";
import { UserTerminal } from "../support/user_terminal.ts";

for (const mode of ["hybrid", "pty"]) {
  Deno.test(`Shift+Enter adds a line to the draft of claude in ${mode} mode`, async () => {
    await using cm = await withRealAgents();
    const { id } = await cm.json("start", "claude", "--mode", mode);
    await using user = new UserTerminal(cm, ["attach", id]);
    await user.shows(/❯/);
    // A terminal tells Shift+Enter from Enter only once it has been asked for the kitty keyboard protocol.
    await user.shows(() => /\[=[1-9]\d*;1u/.test(user.output));
    await user.press("first");
    await user.shows(/❯\sfirst/);
    await user.press("\x1b[13;2u", "@@say both");
    await user.shows(/❯\sfirst\n +@@say both/);
    await using turns = cm.follow("logs", id, "--follow", "--json", "--type", "turn.finished");
    await user.press("Enter");
    await turns.next();
    assert.deepEqual((await cm.events(id, "message.user")).map(({ text }) => text), ["first\n@@say both"]);
  });
}
