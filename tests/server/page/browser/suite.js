// What all the tests share: one browser, and one server with a small fleet.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import { startBrowser, startServer, testData } from "./harness.js";

export const markup = `<img src=x onerror="document.title='run'"><b>&amp;</b>`;
export const bracketedName = "Intel(R) UHD Graphics 770 [0xa780]";
const oddHost = JSON.stringify({
  platforms: ["x86_64-pc-linux-gnu"],
  os_name: `Linux ${markup}`,
  os_version: "W".repeat(150),
  cpu: { vendor: "GenuineIntel", model: markup, count: 8 },
  gpus: [
    {
      name: bracketedName,
      vendor: "Intel(R) Corporation",
      platform_vendor: "Intel(R) Corporation",
      platform_version: "OpenCL 3.0",
      device_version: "OpenCL 3.0 NEO",
      driver_version: "22.53.25242.13",
      global_memory: 51170 * 2 ** 20,
    },
  ],
});
export const oldCard = testData("golden/hosts/linux-gt430-little-free-ram.xml");
export const classFile = testData("web/plan_class_spec.xml");

export let server;
let browser;
let page;

/** Runs in the page, so that no test waits out a poll or a pause in typing. */
function hurry() {
  const { setTimeout } = window;
  window.setTimeout = (task, milliseconds = 0) => setTimeout(task, milliseconds / 10);
}

/** A new tab takes a process and loads every script again, so the tests take turns with one. */
async function startTab() {
  browser = await startBrowser();
  page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.addInitScript(hurry);
}

before(async () => {
  [, server] = await Promise.all([
    startTab(),
    startServer({ reports: [oddHost, oldCard], synthetic: 298 }),
  ]);
});

after(async () => {
  await browser?.close();
  assert.equal(await server?.stop(), 0);
});

export const title = (page, name) =>
  page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
export const sees = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const focused = (page) => page.evaluate(() => document.activeElement.textContent);

/** Leaves the tab as if it were new. */
async function clearTab() {
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.evaluate(() => {
    sessionStorage.clear();
    localStorage.clear();
  });
  await page.goto("about:blank");
}

/** Opens a view afresh. Any script error, broken policy or outside request fails the test. */
export async function open(t, view, { site = server, admin = true, ...options } = {}) {
  const { viewport = { width: 1280, height: 720 }, colorScheme = "light" } = options;
  await page.setViewportSize(viewport);
  await page.emulateMedia({ colorScheme });
  const problems = [];
  const listeners = Object.entries({
    pageerror: (error) => problems.push(error.message),
    console(message) {
      const isStatus = message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !isStatus) problems.push(message.text());
    },
    request(sent) {
      const url = sent.url().split("#")[0];
      if (!url.startsWith(site.url) || url.includes(site.token)) problems.push(url);
    },
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  t.after(async () => {
    await clearTab();
    for (const [event, listener] of listeners) page.off(event, listener);
    assert.deepEqual(problems, []);
  });
  if (admin) {
    // Signing in by a link would have the overview count the fleet first.
    await page.goto(`${site.url}page/icon.svg`);
    await page.evaluate(
      ([key, token]) => sessionStorage.setItem(key, token),
      [`hostfit:${new URL(site.url).pathname}:token`, site.token],
    );
  }
  await page.goto(`${site.url}#/${view}`);
  return page;
}

/** A server for one test, which may change its project. */
export async function ownServer(t, options) {
  const site = await startServer(options);
  t.after(() => site.stop());
  return site;
}

/** Presses a button that asks first, and gives that answer. */
export async function pressAndAnswer(page, name, answer) {
  const asked = page.waitForEvent("dialog").then((dialog) => dialog[answer]());
  await Promise.all([asked, page.getByRole("button", { name }).first().click()]);
}
