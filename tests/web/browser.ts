// Drives the web app in Debian's Chromium.
import axe from "axe-core";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { chromium } from "playwright-core";
import { ROOT } from "../support/sandbox.ts";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const DESKTOP = { viewport: { width: 1280, height: 800 }, colorScheme: "dark" };
/** If this folder exists, it gets a picture of each view that is inspected. */
const SCREENSHOTS = `${ROOT}/dist/screenshots`;

export async function launchBrowser(cm, args = []) {
  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args, env: { HOME: cm.userHome } });
  cm.defer(() => browser.close());
  return browser;
}

/** Opens a link in a browser profile of its own. `problems` collects errors, and requests to other origins. */
export async function openPage(browser, url: string, options = PHONE) {
  const page = await (await browser.newContext({ locale: "en-US", ...options })).newPage();
  const problems = [];
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => problems.push(error.stack));
  page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && problems.push(line.text()));
  page.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || problems.push(request.url()),
  );
  await page.goto(url);
  await page.locator(".app").waitFor();

  /** Checks that the view fits the screen, has made no error, and has nothing that axe-core finds serious. */
  async function inspect(name: string) {
    if (existsSync(SCREENSHOTS)) {
      await page.screenshot({ path: `${SCREENSHOTS}/${options.viewport.width}-${name}.png` });
    }
    if (!await page.evaluate("'axe' in window")) await page.evaluate(axe.source);
    const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'], preload: false })");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    assert.deepEqual(serious.map(({ id, nodes: [node] }) => `${name}: ${id}: ${node.html} ${node.failureSummary}`), []);
    const tooWide = "[...document.querySelectorAll('html, .scroller')].some((it) => it.scrollWidth > it.clientWidth)";
    assert.ok(!await page.evaluate(tooWide), `${name} is wider than the screen`);
    assert.deepEqual(problems, []);
  }

  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  return Object.assign(page, {
    problems,
    inspect,
    button,
    confirm: (name) =>
      button(name, page.getByRole("dialog")).click().then(() => page.locator("dialog").waitFor({ state: "detached" })),
    follow: (name) => page.getByRole("link", { name }).first().click(),
    shows: (text) => page.locator("main, .toasts, .banner").getByText(text).first().waitFor(),
    visit: (path) => page.goto(new URL(path, url).href),
  });
}
