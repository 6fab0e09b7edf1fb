// The web app on a phone: answering, talking and steering.
import assert from "node:assert/strict";
import { MAX_QUEUED_MESSAGES } from "../../lib/core/limits.ts";
import { dial } from "../../lib/rpc/wire.ts";
import { call } from "../agent/fixture.ts";
import { ROOT } from "../support/sandbox.ts";
import { realServices } from "../support/simulation/mod.ts";
import { launchBrowser, openPage } from "../web/browser.ts";
import { newLink, withAgent } from "../web/device.ts";

const HOSTILE = [
  "## Result\n\n**Bold**, `code` and a [link](https://example.org).\n\n- one\n- two\n\n```js\nconst a = 'b';\n```",
  "| a | b |\n| - | - |\n| 1 | 2 |",
  '<img src="https://example.org/a.png" onerror="alert(1)"> ![pixel](https://example.org/b.png) [run](javascript:alert(1))',
].join("\n\n");

Deno.test("the web app on a phone", async (t) => {
  using _ = realServices();
  await using cm = await withAgent();
  const page = await openPage(await launchBrowser(cm), (await newLink(cm)).href);
  const idle = () => cm.ok("wait", id, "--for", "idle");
  const said = async () => (await cm.events(id, "message.user")).map(({ text }) => text);
  const field = page.getByRole("textbox", { name: "Message" });
  const send = (text) => field.fill(text).then(() => page.button("Send").click());
  let id;

  await t.step("starts a session from the empty inbox", async () => {
    await page.shows("Nothing needs you");
    assert.equal(new URL(page.url()).hash, "");
    await page.inspect("inbox-empty");
    await page.follow("New session");
    await page.getByLabel("Task").fill("Say hello");
    await page.getByLabel("Agent").selectOption("builtin");
    await page.getByRole("textbox", { name: "Folder" }).fill("/no/such/folder");
    await page.button("Start").click();
    await page.getByRole("alert").getByText("/no/such/folder").waitFor();
    await page.inspect("start");
    await page.getByRole("textbox", { name: "Folder" }).fill(cm.project);
    await page.button("Start").click();
    await page.shows("pong");
    [{ id }] = await cm.json("list");
  });

  await t.step("shows Markdown, and keeps HTML, images and script links as text", async () => {
    cm.model.next.push({ text: HOSTILE });
    await send("Report");
    await page.shows("onerror");
    await page.locator(".reply .keyword").waitFor();
    assert.equal(await page.locator(".reply strong").innerText(), "Bold");
    assert.equal(await page.locator(".reply img, .reply a[href^=javascript]").count(), 0);
    await page.inspect("chat");
    await assert.rejects(page.evaluate("document.body.innerHTML = '<b>'"), /TrustedHTML/);
    page.problems.length = 0;
  });

  await t.step("keeps a draft over a reload, and sends it once for two taps, with a photo", async () => {
    await field.fill("@@see");
    await page.reload();
    assert.equal(await field.inputValue(), "@@see");
    await page.locator("[type=file]").setInputFiles(`${ROOT}/web/static/icon-192.png`);
    await page.shows("icon-192.png");
    await page.button("Send").evaluate((button) => (button.click(), button.click()));
    await page.shows("saw image/png");
    assert.deepEqual(await said(), ["Say hello", "Report", "@@see"]);
  });

  await t.step("streams, withdraws a queued message, and interrupts", async () => {
    await send("@@slow 60");
    await page.shows("tick");
    await send("Later");
    await page.button("Withdraw the message").click();
    await page.getByText("Queued: Later").waitFor({ state: "detached" });
    await page.button("Interrupt").click();
    await page.shows("Interrupted");
  });

  await t.step("takes no tap on a request that has just moved, and a second step for danger", async () => {
    await page.visit("/");
    const other = await cm.start("--prompt", "@@run touch first.txt");
    await page.button("Deny").click();
    await page.getByLabel("Reason").fill("Use another name");
    await page.confirm("Deny");
    assert.equal((await cm.events(other, "permission.resolved"))[0].reason, "Use another name");
    await cm.ok("say", other, "@@run touch first\u200b.txt");
    await page.locator(".command mark").waitFor();
    cm.write("untracked", "");
    await cm.ok("say", id, "@@run git clean -fdx");
    await page.locator("[aria-disabled=false]", { hasText: "Allow…" }).waitFor();
    assert.equal(await page.locator(".command mark").innerText(), "\\u{200b}");
    await page.inspect("inbox");

    // The tap comes at the moment when the first card has gone.
    const tapped = page.evaluate(() =>
      new Promise((resolve) =>
        new MutationObserver((_, observer) => {
          if (document.querySelectorAll(".request").length > 1) return;
          observer.disconnect();
          document.querySelector(".request [data-key=a]").click();
          requestAnimationFrame(() => resolve(document.querySelectorAll("dialog").length));
        }).observe(document.body, { childList: true, subtree: true })
      )
    );
    await cm.ok("deny", other);
    assert.equal(await tapped, 0);

    await page.button("Allow…").click();
    await page.locator("dialog [aria-disabled=false]").waitFor();
    await page.inspect("danger");
    assert.ok(cm.exists("untracked"));
    await page.confirm("Allow it once");
    await idle();
    assert.ok(!cm.exists("untracked"));
  });

  await t.step("opens a request from its own address, and allows it always", async () => {
    await cm.ok("say", id, "@@run touch made");
    const [request] = await cm.requests(id);
    await page.visit(`/requests/${encodeURIComponent(request.id)}`);
    await page.button("Always").click();
    await page.shows("no longer waits");
    await idle();
    await page.follow("Open the session");
    await page.locator("summary", { hasText: "touch made" }).click();
    await page.locator("details[open] .command").waitFor();
    await page.goBack();
    await page.shows("no longer waits");
    await page.visit("/grants");
    await page.shows("touch made");
    await page.inspect("grants");
    await page.button("Revoke").click();
    await page.confirm("Revoke");
    await page.shows("No grants yet");
    await page.follow("Audit log");
    await page.shows(/Chrome\/Linux dev_\w+ \(web\)/);
    await page.inspect("audit");
  });

  await t.step("answers a question, and accepts a plan", async () => {
    await page.visit(`/sessions/${id}`);
    await send("@@ask");
    await page.locator(".option[aria-disabled=false]").first().waitFor();
    await page.inspect("question");
    await page.getByRole("button", { name: "Blue cold" }).click();
    await page.shows("DONE: Which colour? Blue");
    await cm.ok("set-mode", id, "plan");
    await send(call("ExitPlanMode", { plan: "1. Touch **one** file" }));
    await page.locator(".question li strong").waitFor();
    await page.locator(".option").first().click();
    await page.shows("DONE: The plan was accepted");
  });

  await t.step("says that it reconnects, and catches up on what it missed", async () => {
    await send("@@slow 2");
    await page.shows("Working…");
    // Until its receipt has emptied the field, that message would wait for the next daemon, and keep Send busy.
    await page.locator(".composer textarea:placeholder-shown").waitFor();
    Deno.kill(cm.daemonPid, "SIGKILL");
    await page.shows("Reconnecting");
    await send("Lost");
    await page.shows("nothing was sent");
    await page.inspect("reconnecting");
    await idle();
    await cm.ok("say", id, "@@say while away");
    await page.locator(".reply", { hasText: "while away" }).waitFor();
    assert.equal(await page.locator(".mine").count(), (await said()).length);
    assert.equal(await page.locator(".banner").innerText(), "");
  });

  await t.step("types into a terminal, runs a job, and replays", async () => {
    const shell = await cm.shell("printf '\\033[31mready\\033[0m\\n'; cat -v");
    await page.visit(`/sessions/${shell.id}/terminal`);
    await page.locator(".xterm-rows").getByText("ready").waitFor();
    await page.locator(".xterm-helper-textarea").pressSequentially("typed");
    for (const key of ["Esc", "↑", "Ctrl"]) await page.button(key).click();
    await page.keyboard.type("b");
    await page.button("Enter").click();
    await page.locator(".xterm-rows").getByText("typed^[^[[A^B").nth(1).waitFor();
    await page.button("Fit to screen").click();
    await page.locator(".xterm-rows").getByText("ready").waitFor();
    await page.inspect("terminal");
    await page.follow("Jobs");
    await page.button("Run a command beside the agent").click();
    await page.getByRole("textbox", { name: "Command" }).fill("echo $((6 * 7)); sleep 600");
    await page.confirm("Run");
    await page.locator(".output", { hasText: "42" }).waitFor();
    await page.inspect("jobs");
    await page.button("Stop").click();
    await page.locator(".card .chip", { hasText: "stopped" }).waitFor();
    await page.follow("Replay");
    await page.getByLabel("Position").fill("1000");
    await page.locator(".xterm-rows").getByText("typed").first().waitFor();
    await page.inspect("replay");
  });

  await t.step("speaks Chinese, and is shut out when it is revoked", async () => {
    await page.visit("/settings");
    await page.getByLabel("Language").selectOption("zh");
    await page.shows("已配对的设备");
    await page.inspect("settings");
    await page.follow("会话");
    await page.shows("Say hello");
    await page.inspect("sessions");
    await cm.ok("web", "revoke", "Chrome/Linux");
    await page.shows("配对此浏览器");
    await page.inspect("pairing");
    await page.getByRole("textbox").fill((await newLink(cm, "--read-only")).href);
    await page.button("配对").click();
    await page.follow("Say hello");
    await page.shows("while away");
    assert.equal(await field.or(page.locator(".composer")).count(), 0);
  });
});

Deno.test("a full queue leaves the message field on the screen, and a refused message can be sent again", async () => {
  await using cm = await withAgent();
  const id = await cm.start("--prompt", "@@slow 600");
  using daemon = await dial(`${cm.home}/daemon.sock`);
  const given = { session: id, actor: { by: "tester", frontend: "cli" } };
  for (let n = 0; n < MAX_QUEUED_MESSAGES; n++) {
    await daemon.call("say", { ...given, text: `${n}`, env: cm.env, umask: 0o22 });
  }
  const page = await openPage(await launchBrowser(cm), (await newLink(cm)).href);
  await page.visit(`/sessions/${id}`);
  await page.shows("Queued: 0");
  await page.getByRole("textbox", { name: "Message" }).fill("One more");
  await page.button("Send").click();
  await page.shows("already queued");
  await page.inspect("queue-full");

  await daemon.call("withdraw", given);
  await page.button("Send").click();
  await page.shows("Queued: One more");

  // The job makes the overview pause. The next two changes fall into that pause, and leave the count as it was.
  await daemon.call("startJob", { ...given, command: "sleep 600" });
  await daemon.call("withdraw", given);
  await daemon.call("say", { ...given, text: "Swapped", env: cm.env, umask: 0o22 });
  await page.shows("Queued: Swapped");
});
