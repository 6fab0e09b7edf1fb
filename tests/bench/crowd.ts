// How soon an approval shows while many real agents work. This runs in a namespace: see `isolated.ts`.
import { withRealAgents } from "../support/real_agents.ts";
import { UserTerminal } from "../support/user_terminal.ts";
import { DESKTOP, launchBrowser, openPage } from "../web/browser.ts";
import { newLink } from "../web/device.ts";
import { quantile } from "./measure.ts";

const AGENTS = ["claude", "codex", "opencode", "qwen", "gemini"];
const SESSIONS = 30;
const REQUESTS = 40;
const LIMIT_MS = 100;

/** Resolves with the time of the first frame that has this text. */
function whenDrawn(page, text: string) {
  return page.evaluate(async (text) => {
    await new Promise((resolve) =>
      new MutationObserver((_, observer) => {
        if (document.body.textContent.includes(text)) resolve(observer.disconnect());
      }).observe(document.body, { subtree: true, childList: true, characterData: true })
    );
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return Date.now();
  }, text);
}

export async function* crowd() {
  await using cm = await withRealAgents();
  const ids = [];
  for (let n = 0; n < SESSIONS; n++) {
    ids.push((await cm.json("start", AGENTS[n % AGENTS.length], "--mode", "native")).id);
  }
  // One session of each agent asks, and all the others stream an answer meanwhile.
  const asking = ids.splice(0, AGENTS.length);
  for (const id of asking) await cm.ok("say", id, "hi", "--wait");
  for (const id of ids) await cm.ok("say", id, "@@slow 3000").then(() => cm.ok("wait", id, "--text", "tick"));

  const page = await openPage(await launchBrowser(cm), (await newLink(cm)).href, DESKTOP);
  await page.locator(".empty").waitFor();
  await using terminal = new UserTerminal(cm, ["tui"], { cols: 160, rows: 45 });
  await terminal.shows(/tick|pong/);

  const delays = { console: [], browser: [] };
  for (let n = 0; n < REQUESTS; n++) {
    const id = asking[n % asking.length];
    const command = `touch probe${n}.txt`;
    const [inConsole, inBrowser] = await Promise.all([
      terminal.shows(/Needs you/).then(Date.now),
      whenDrawn(page, command),
      cm.ok("say", id, `@@run ${command}`),
    ]);
    const [{ id: requestId, askedAt }] = await cm.json("perms", id);
    delays.console.push(inConsole - Date.parse(askedAt));
    delays.browser.push(inBrowser - Date.parse(askedAt));
    await cm.ok("allow", requestId).then(() => cm.ok("wait", id));
    await terminal.shows(() => !terminal.text.includes("Needs you"));
  }
  for (const [where, samples] of Object.entries(delays)) {
    const [median, slow] = [quantile(samples, 0.5), quantile(samples, 0.95)];
    yield {
      work: `an approval shows in the ${where}, among ${SESSIONS} real agents`,
      ours: `${median} ms, and ${slow} ms at the 95th percentile`,
      target: `≤ ${LIMIT_MS} ms`,
      met: slow <= LIMIT_MS,
    };
  }
}
