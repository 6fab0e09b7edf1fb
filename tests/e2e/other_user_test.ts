import assert from "node:assert/strict";
import { withFake } from "../adapters/acp/fixture.ts";
import { asks, script } from "../run/fixture.ts";
import { realServices } from "../support/simulation/mod.ts";
import { assertStrangerRefused, canBeStranger } from "./stranger.ts";

for (const [home, name] of [["the usual home", ".codemonkey"], ["a home too long for sockets", "h".repeat(100)]]) {
  Deno.test(`another user gets into no file, socket or port, with ${home}`, { ignore: !canBeStranger }, async () => {
    using _ = realServices();
    await using cm = withFake();
    const config = JSON.parse(cm.read(`${cm.home}/config.json`));
    cm.env.CODEMONKEY_HOME = `${cm.userHome}/${name}`;
    const free = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const httpPort = free.addr.port;
    free.close();
    cm.configure({ ...config, httpPort });
    Deno.chmodSync(cm.home, 0o777);
    await cm.initRepository();

    const { id } = await cm.json("start", "fake", "--sandbox", "worktree", "--prompt", script(asks("touch x")));
    await cm.shell("cat");
    await cm.ok("http");
    await cm.ok("queue", "add", "fake", "--hold", script(asks("touch y")));
    const [request] = await cm.requests(id);
    const requests = ["GET /v1", "POST /v1/list", "POST /v1/decide", `GET /v1/sessions/${id}/events`];
    const { ports, sockets } = await assertStrangerRefused(cm, requests);
    assert.deepEqual(ports, [httpPort]);
    assert.ok(sockets.length >= 3);
    assert.deepEqual(await cm.json("perms", id), [request]);
  });
}
