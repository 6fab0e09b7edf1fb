// How fast the web app is in Chromium, over the loopback address.
import { Home } from "../../lib/store/home.ts";
import { Journal } from "../../lib/store/journal.ts";
import { DESKTOP, launchBrowser, openPage } from "../web/browser.ts";
import { newLink, withAgent } from "../web/device.ts";
import { medians, quantile, sum } from "./measure.ts";

const EVENTS = 100_000;
const DIFF_FILES = 20;
const DIFF_LINES = 20_000;
/** One frame in twenty may take this long, which is two frames at 60 Hz. */
const SMOOTH_MS = 34;

function row(work: string, value: number, limit: number, unit = "ms") {
  return { work, ours: `${value.toFixed(0)} ${unit}`, target: `≤ ${limit} ${unit}`, met: value <= limit };
}

async function longSession(cm) {
  const id = await cm.start();
  await cm.ok("stop-daemon");
  Deno.env.set("CODEMONKEY_HOME", cm.home);
  using journal = Journal.resume((await Home.open()).session(id));
  Deno.env.delete("CODEMONKEY_HOME");
  while (journal.view.seq < EVENTS) {
    const turnId = `turn_${journal.view.seq}`;
    const steps = Array.from({ length: 32 }, (_, n) => [
      { type: "tool.started", turnId, callId: `c${n}`, tool: "edit", kind: "edit", title: `src/file_${n}.ts` },
      { type: "tool.finished", turnId, callId: `c${n}`, tool: "edit", ok: true, output: "The file was changed." },
      { type: "message.assistant.done", turnId, messageId: `m${n}`, text: `That is **one** more: \`file_${n}.ts\`.` },
    ]).flat();
    journal.record({ type: "turn.started", turnId }, ...steps, { type: "turn.finished", turnId, status: "completed" });
  }
  journal.record({ type: "session.state", state: "exited" });
  journal.finish();
  return id;
}

/** Half of the diff's lines are removed, and half are added in their place. */
async function largeDiff(cm) {
  function writeFiles(dir, word) {
    for (let file = 0; file < DIFF_FILES; file++) {
      const lines = Array.from(
        { length: DIFF_LINES / DIFF_FILES / 2 },
        (_, n) => `const value${n} = read("${word}", ${n});\n`,
      );
      cm.write(`${dir}/file_${file}.ts`, lines.join(""));
    }
  }
  writeFiles(cm.project, "old");
  await cm.git("add", ".");
  await cm.git("commit", "-qm", "Add the files");
  const { id, dir } = await cm.json("start", "builtin", "--sandbox", "worktree");
  writeFiles(dir, "new");
  return id;
}

/** Resolves with the page's own clock, once a frame with a matching element has been drawn. */
function whenDrawn(page, selector: string, count = 1) {
  return page.evaluate(async ([selector, count]) => {
    while (document.querySelectorAll(selector).length < count) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return { sinceLoad: performance.now(), at: Date.now() };
  }, [selector, count]);
}

/** Scrolls by 3,600 pixels a second, and returns the time that 95% of the frames stay within. */
async function frameTime(page, direction: number) {
  const times = await page.evaluate(async (direction) => {
    const [scroller, times] = [document.querySelector("main .scroller"), []];
    for (let last = await new Promise(requestAnimationFrame); times.length < 300;) {
      scroller.scrollBy(0, 60 * direction);
      const now = await new Promise(requestAnimationFrame);
      times.push(now - last);
      last = now;
    }
    return times;
  }, direction);
  return quantile(times, 0.95);
}

async function eventDelay(cm, page) {
  const id = await cm.start();
  await page.visit(`/sessions/${id}`);
  await page.shows("Nothing has been said");
  let replies = 0;
  const [delay] = await medians(21, async () => {
    const [{ at }] = await Promise.all([whenDrawn(page, ".reply", ++replies), cm.ok("say", id, "--wait", "@@say hi")]);
    return at - Date.parse((await cm.events(id, "message.assistant.delta")).at(-1).ts);
  });
  return delay;
}

export async function* web() {
  await using cm = await withAgent();
  const [long, changed] = [await longSession(cm), await largeDiff(cm)];
  const browser = await launchBrowser(cm);

  for (const [locale, name] of [["en-US", "English"], ["zh-CN", "Chinese"]]) {
    const first = await openPage(browser, (await newLink(cm)).href, { ...DESKTOP, locale, serviceWorkers: "block" });
    await first.locator(".empty .button").waitFor();
    const sizes = await first.evaluate("performance.getEntries().map((entry) => entry.encodedBodySize ?? 0)");
    yield row(`the web app's first screen in ${name}, compressed`, sum(sizes) / 1000, 150, "KB");
    await first.context().close();
  }

  const page = await openPage(browser, (await newLink(cm)).href, DESKTOP);
  yield row("from an event's record to its frame in the browser", await eventDelay(cm, page), 100);
  const views = [
    ["a session of 100,000 events", `/sessions/${long}`, ".reply", -1],
    ["a diff of 20,000 lines", `/sessions/${changed}/review`, ".line.added", 1],
  ];
  for (const [name, path, selector, direction] of views) {
    const [opening] = await medians(
      7,
      () => page.visit(path).then(() => whenDrawn(page, selector)).then((it) => it.sinceLoad),
    );
    yield row(`loading the page with ${name}`, opening, 1000);
    yield row("a frame while it scrolls, 95th percentile", await frameTime(page, direction), SMOOTH_MS);
  }
}
