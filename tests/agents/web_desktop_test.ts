// The web app on a wide screen: reviewing and landing work, and the lists.
import assert from "node:assert/strict";
import { call } from "../agent/fixture.ts";
import { DESKTOP, launchBrowser, openPage } from "../web/browser.ts";
import { newLink, withAgent } from "../web/device.ts";

const SOURCE = '// Greets a person.\nexport function greet(name) {\n  return "Helo, " + name;\n}\n';

Deno.test("the web app on a desktop", async (t) => {
  await using cm = await withAgent({ check: "grep -q Hello greet.js" });
  cm.write("greet.js", SOURCE);
  await cm.git("add", ".");
  await cm.git("commit", "-qm", "Greet");
  const page = await openPage(await launchBrowser(cm), (await newLink(cm)).href, DESKTOP);
  const { id, dir } = await cm.json("start", "builtin", "--sandbox", "worktree");
  const idle = () => cm.ok("wait", id, "--for", "idle");

  await t.step("allows an edit from the keyboard, and marks the finished session unread", async () => {
    const path = { file_path: `${dir}/greet.js` };
    cm.model.next.push(
      { calls: [{ name: "Read", input: path }] },
      { calls: [{ name: "Edit", input: { ...path, old_string: "Helo", new_string: "Hello" } }] },
    );
    await cm.ok("say", id, "Fix the greeting");
    await page.locator(".request [data-key=a][aria-disabled=false]").waitFor();
    await page.inspect("inbox");
    await page.keyboard.press("a");
    assert.equal((await cm.json("perms")).length, 1);
    await page.keyboard.type("ja");
    await page.getByRole("img", { name: "Unread" }).waitFor();
    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await page.locator(".reply").waitFor();
    await page.locator(".running .unread").waitFor({ state: "detached" });
    await page.inspect("chat");
  });

  await t.step("shows the diff side by side and by turn, and sends comments on lines", async () => {
    await cm.ok("policy", "mode", id, "approve-edits");
    await cm.ok("say", id, "--wait", call("Write", { file_path: `${dir}/notes.md`, content: "A note\n" }));
    await page.keyboard.press("2");
    const changed = page.locator(".sides:has(.removed):has(.added)");
    await changed.locator(".string").first().waitFor();
    assert.deepEqual(await changed.locator(".changed").allInnerTexts(), ["Helo", "Hello"]);
    await changed.locator(".added button").click();
    await page.getByRole("textbox", { name: "Comment" }).fill("Add a full stop");
    await page.confirm("Save");
    await page.inspect("review");
    await page.setViewportSize({ width: 360, height: 740 });
    await changed.waitFor({ state: "detached" });
    await page.shows("Add a full stop");
    await page.inspect("review-narrow");
    await page.setViewportSize(DESKTOP.viewport);
    await page.getByLabel("turns").selectOption("2");
    await page.locator("summary", { hasText: "greet.js" }).waitFor({ state: "detached" });
    await page.shows("A note");
    await page.goBack();
    await page.reload();
    await page.button("Send 1 comment").click();
    await page.shows("The agent has your comments");
    await idle();
    assert.match((await cm.events(id, "message.user")).at(-1).text, /greet\.js.*3[^]*Add a full stop/);
  });

  await t.step("undoes, syncs, checks, and merges only what was shown", async () => {
    await page.getByLabel("turns").selectOption("2");
    await page.button("Undo").click();
    await page.confirm("Undo");
    assert.ok(!cm.exists(`${dir}/notes.md`));
    await page.getByLabel("turns").selectOption("");
    await page.button("Sync").click();
    await page.shows("already has all of main");
    await page.button("Check").click();
    await page.shows("Check: passed");
    await page.button("Merge").click();
    cm.write(`${dir}/unseen.txt`, "unseen\n");
    await page.button("Merge", page.getByRole("dialog")).click();
    await page.shows("has changed since that diff");
    await page.button("Cancel").click();
    await page.button("Refresh").click();
    await page.locator("summary", { hasText: "unseen.txt" }).waitFor();

    await cm.git("init", "-q", "--bare", `${cm.root}/remote.git`);
    await cm.git("remote", "add", "origin", `${cm.root}/remote.git`);
    await cm.git("push", "-q", "origin", "main");
    const gh = '#!/bin/sh\nif [ "$2" = create ]; then echo https://forge.example/pull/1; else echo null; fi\n';
    cm.write(`${cm.root}/bin/gh`, gh, 0o755);
    const { env } = JSON.parse(cm.read(`${cm.home}/config.json`));
    cm.reconfigure({ env: { ...env, PATH: `${cm.root}/bin:/usr/bin:/bin` } });
    await page.button("Pull request").click();
    await page.confirm("Push and open");
    await page.getByRole("link", { name: "https://forge.example/pull/1" }).waitFor();

    await page.button("Merge").click();
    await page.confirm("Merge");
    assert.match(cm.read("greet.js"), /Hello/);
    await page.button("Discard").click();
    await page.confirm("Discard");
    assert.ok(!cm.exists(dir));
  });

  await t.step("searches the history, and charts the usage", async () => {
    await page.visit("/history?q=nowhere");
    await page.shows("Nothing matches");
    await page.getByRole("searchbox").fill("full stop");
    await page.shows("Fix the greeting");
    await page.inspect("history");
    await page.follow("Usage");
    await page.getByLabel("Group by").selectOption("agent");
    await page.shows("builtin");
    await page.inspect("usage");
    await page.visit("/sessions/cm_000000000000");
    await page.shows("could not be loaded");
  });

  await t.step("queues a run in a recent folder, and adds and removes a schedule", async () => {
    await page.keyboard.press("q");
    await page.shows("The queue is empty");
    await page.button("Add").click();
    await page.getByLabel("Task").fill("Tidy up");
    assert.equal(await page.button("project").getAttribute("aria-pressed"), "true");
    await page.inspect("queue-add");
    await page.confirm("Add");
    await page.shows("completed");
    await page.inspect("queue");
    await page.follow("Schedules");
    await page.button("Add").click();
    await page.getByLabel("cron").fill("0 3 1 1 *");
    await page.getByLabel("Task").fill("Yearly report");
    await page.confirm("Add");
    await page.shows("Yearly report");
    await page.inspect("schedules");
    await page.button("Remove").click();
    await page.confirm("Remove");
    assert.deepEqual(await cm.json("schedule", "list"), []);
  });
});
