// The web app among other servers: behind Caddy, beside a dev server, and with its port taken over. Also the demo.
import assert from "node:assert/strict";
import { listen } from "../agent/fixture.ts";
import { linesOf } from "../support/lines.ts";
import { Sandbox } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { launchBrowser, openPage, PHONE } from "../web/browser.ts";
import { newLink, withAgent } from "../web/device.ts";

const ORIGIN = "https://box.localhost:8443";

async function startCaddy(cm, upstream: string) {
  const options = "{\nadmin off\nskip_install_trust\nauto_https disable_redirects\n}";
  const file = cm.write(
    `${cm.root}/Caddyfile`,
    `${options}\n${ORIGIN} {\nbind 127.0.0.1\nreverse_proxy ${upstream}\n}\n`,
  );
  const caddy = cm.spawn(["caddy", "run", "--config", file]);
  const ready = Promise.withResolvers();
  const logged = (async () => {
    for await (const line of linesOf(caddy.stderr)) if (line.includes("certificate obtained")) ready.resolve();
    ready.reject(new Error("Caddy has ended"));
  })();
  cm.defer(() => (caddy.kill("SIGKILL"), Promise.all([logged, caddy.status, caddy.stdout.cancel()])));
  await ready.promise;
}

Deno.test("the web app among other servers", async (t) => {
  using _ = realServices();
  await using cm = await withAgent();
  // Caddy signs its certificate itself.
  const browser = await launchBrowser(cm, ["--ignore-certificate-errors"]);
  const link = await newLink(cm);
  const page = await openPage(browser, link.href);

  await t.step("a dev server on the same host gets no credential, and cannot open a socket", async () => {
    const { secret } = JSON.parse(await page.evaluate("localStorage.credential"));
    const seen = [];
    await page.goto(listen(cm, ({ headers }) => (seen.push(...headers.values()), new Response("dev"))));
    assert.ok(seen.length && !seen.join().includes(secret));
    assert.deepEqual([await page.context().cookies(), await page.evaluate("localStorage.length")], [[], 0]);
    const outcome = await page.evaluate(
      (url) =>
        new Promise((end) =>
          Object.assign(new WebSocket(url), { onopen: () => end("open"), onerror: () => end("refused") })
        ),
      `${link.origin.replace("http", "ws")}/socket`,
    );
    assert.equal(outcome, "refused");
  });

  await t.step("a program that takes the port of a stopped daemon is not sent the secret", async () => {
    await page.visit("/");
    await page.shows("Nothing needs you");
    await cm.ok("stop-daemon");
    const sent = Promise.withResolvers();
    const squatter = Deno.serve(
      { hostname: "127.0.0.1", port: Number(new URL(link.origin).port), onListen() {} },
      (request) => {
        if (!request.headers.has("upgrade")) return new Response(null, { status: 404 });
        const [{ socket, response }, messages] = [Deno.upgradeWebSocket(request), []];
        socket.onmessage = ({ data }) => (messages.push(data), socket.send('{"params": {"proof": "guess"}}'));
        socket.onclose = () => sent.resolve(messages);
        return response;
      },
    );
    assert.deepEqual((await sent.promise).map((message) => JSON.parse(message).method), ["signIn"]);
    await page.context().close();
    await squatter.shutdown();
  });

  await t.step("works behind an HTTPS proxy, shows a pushed message, and opens while the daemon is down", async () => {
    const pushService = listen(cm, () => new Response(null, { status: 201 }));
    cm.reconfigure({ web: { origin: ORIGIN, pushServices: [pushService] } });
    const { url, listensOn } = await cm.json("web");
    assert.ok(url.startsWith(`${ORIGIN}/pair#`));
    await startCaddy(cm, listensOn);
    const page = await openPage(browser, url, { ...PHONE, permissions: ["notifications"] });
    const id = await cm.start("--prompt", "@@run touch made");
    await page.button("Allow").click();
    await cm.ok("wait", id, "--for", "idle");
    assert.ok(cm.exists("made"));

    // Chromium can subscribe only at its maker's service, so that one call is replaced.
    await page.evaluate((endpoint) => {
      const keys = { p256dh: "A".repeat(87), auth: "A".repeat(22) };
      PushManager.prototype.subscribe = () => Promise.resolve({ toJSON: () => ({ endpoint, keys }) });
    }, pushService);
    await page.follow("More");
    await page.button("Turn notifications on").click();
    await page.button("Turn notifications off").waitFor();
    assert.ok((await cm.json("web", "devices")).at(-1).notified);

    const devtools = await page.context().newCDPSession(page);
    assert.deepEqual((await devtools.send("Page.getAppManifest")).errors, []);
    const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
    assert.deepEqual(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"), []);
    await page.evaluate("navigator.serviceWorker.ready");
    const registered = new Promise((resolve) => devtools.on("ServiceWorker.workerRegistrationUpdated", resolve));
    await devtools.send("ServiceWorker.enable");
    const { registrations: [{ registrationId }] } = await registered;
    const data = JSON.stringify({ title: "fixer", body: "Has finished its turn", path: `/sessions/${id}` });
    const [worker] = page.context().serviceWorkers();
    // Polling `getNotifications` can miss it for good, so the test waits for the call that shows it.
    await worker.evaluate(() => {
      const show = registration.showNotification.bind(registration);
      globalThis.shown = new Promise((resolve, reject) => {
        registration.showNotification = (title, options) =>
          show(title, options).then(() => resolve({ title, data: options.data }), reject);
        setTimeout(() => reject(new Error("no notification was shown")), 20_000);
      });
    });
    await devtools.send("ServiceWorker.deliverPushMessage", { origin: ORIGIN, registrationId, data });
    const title = await worker.evaluate(async () => {
      const notification = { ...await globalThis.shown, close() {} };
      dispatchEvent(Object.assign(new ExtendableEvent("notificationclick"), { notification }));
      return notification.title;
    });
    assert.equal(title, "fixer");
    await page.waitForURL(`${ORIGIN}/sessions/${id}`);

    Deno.kill(cm.daemonPid, "SIGKILL");
    await page.shows("Reconnecting");
    await page.reload();
    await page.shows("Reconnecting");
    await cm.ok("list");
    await page.shows("DONE");
  });
});

Deno.test("demo --web shows the app with no agent, and cleans up", async () => {
  using _ = realServices();
  await using cm = new Sandbox();
  await using demo = cm.follow("demo", "--web");
  const page = await openPage(await launchBrowser(cm), await demo.next());
  await page.shows("git clean");
  await page.button("Allow", page.locator(".request", { hasText: "greet.js" }).filter({ hasText: "Edit files" }))
    .click();
  await page.follow("The greeting has a typo");
  await page.shows("to see the diff");
  await page.follow("Review");
  await page.shows("Hello");
  demo.child.kill("SIGINT");
  assert.match((await demo.rest()).at(-1), /The demo is over/);
  assert.deepEqual(await cm.json("list"), []);
});
