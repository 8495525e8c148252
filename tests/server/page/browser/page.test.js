import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { startBrowser, startServer, testData } from "./harness.js";

const markup = `<img src=x onerror="document.title='run'"><b>&amp;</b>`;
const bracketedName = "Intel(R) UHD Graphics 770 [0xa780]";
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
const oldCard = testData("golden/hosts/linux-gt430-little-free-ram.xml");
const classFile = testData("web/plan_class_spec.xml");
const everyView = [
  ["overview", "Overview"],
  ["hosts", "Hosts"],
  ["hosts/1", "Host 1"],
  ["classes", "Classes and versions"],
  ["classes/cuda_12", "cuda_12"],
  ["versions/nbody%2F2.10%2Fwindows_x86_64__cuda_12", "nbody/2.10/windows_x86_64__cuda_12"],
  ["what-if", "What if"],
  ["check", "Will my computer get work?"],
  ["requirements", "Requirements"],
];

let server;
let browser;

before(async () => {
  server = await startServer({ reports: [oddHost, oldCard], synthetic: 4498 });
  browser = await startBrowser();
});

after(async () => {
  await browser?.close();
  assert.equal(await server?.stop(), 0);
});

const title = (page, name) => page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
const region = (page, name) => page.getByRole("region", { name, exact: true });
const focused = (page) => page.evaluate(() => document.activeElement.textContent);

/** Opens a view in a new tab. Any script error, broken policy or outside request fails the test. */
async function open(t, view, { site = server, admin = true, ...options } = {}) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => {
    const isStatus = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !isStatus) problems.push(message.text());
  });
  page.on("request", (sent) => {
    const url = sent.url().split("#")[0];
    if (!url.startsWith(site.url) || url.includes(site.token)) problems.push(url);
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(problems, []);
  });
  if (admin) {
    await page.goto(`${site.url}#token=${site.token}`);
    await title(page, "Overview");
  }
  await page.goto(`${site.url}#/${view}`);
  return page;
}

test("the overview charts a fleet that it calls synthetic, and counts it exactly", async (t) => {
  const page = await open(t, "overview");
  await sees(page, "Synthetic fleet.");
  await sees(page, "Exact: 4,500 hosts");
  await sees(region(page, "GPU vendors"), "NVIDIA");
  await sees(region(page, "OpenCL versions"), "3.0");
  await sees(region(page, "GPU drivers"), /NVIDIA \d+/);
  await sees(region(page, "Reach of each class"), "cuda_12");
  await sees(region(page, "Unserved hardware"), /Intel GPU/);
  await sees(region(page, "Failed trials"), /runs failed/);
  assert.ok(!page.url().includes(server.token));
  assert.ok(!server.log().includes(server.token));
});

test("a deep link asks for the token, refuses a wrong one, and ends at sign-out", async (t) => {
  const page = await open(t, "hosts/2", { admin: false });
  for (const wrong of ["guess", "пароль"]) {
    await page.getByLabel("Admin token").fill(wrong);
    await page.keyboard.press("Enter");
    await sees(page.getByRole("alert"), "not this project's admin token");
  }
  await page.getByLabel("Admin token").fill(` ${server.token} `);
  await page.keyboard.press("Enter");
  await title(page, "Host 2");
  await page.reload();
  await title(page, "Host 2");

  await page.getByRole("button", { name: "Sign out" }).click();
  await title(page, "Sign in");
  await page.goto(`${server.url}#token=outdated`);
  await page.waitForURL(/overview/);
  await page.getByRole("button", { name: "Sign out" }).waitFor({ state: "hidden" });
  await title(page, "Sign in");
});

test("hosts are paged and searched, and the back button returns to each", async (t) => {
  const page = await open(t, "hosts");
  await page.getByRole("link", { name: "Next" }).click();
  await sees(page, "Page 2 of 180");
  await page.getByRole("link", { name: "Host 4475" }).click();
  await sees(page, "Synthetic host.");
  await page.goBack();
  await sees(page, "Page 2 of 180");

  await page.getByRole("searchbox").fill("onerror [0xa780]");
  await sees(page, /^1 host$/);
  await page.getByRole("link", { name: "Host 1", exact: true }).click();
  await title(page, "Host 1");
  await page.goBack();
  await sees(page, /^1 host$/);
  await page.getByRole("searchbox").fill("abacus");
  await sees(page, "No host matches");
});

test("a host's own words are shown whole, and as text", async (t) => {
  const page = await open(t, "hosts?q=onerror");
  await sees(page, markup);
  assert.equal(await page.locator("main :is(img, b)").count(), 0);

  await page.getByRole("link", { name: "Host 1", exact: true }).click();
  await page.getByRole("heading", { name: markup, exact: true }).waitFor();
  const gpu = page.locator(".device", { hasText: bracketedName });
  for (const fact of ["51170 MB", "OpenCL 3.0", "22.53.25242.13"]) await sees(gpu, fact);
  assert.equal(await page.locator("main :is(img, b)").count(), 0);
  assert.equal(await page.title(), "Host 1 · N-body");
});

test("a verdict opens to what each condition needs and what the host has", async (t) => {
  const page = await open(t, "hosts/2");
  const verdict = region(page, "Every class, explained").locator("details", { hasText: "cuda_12" });
  await verdict.locator("summary").click();
  const row = verdict.getByRole("row", { name: /compute capability/i });
  assert.match(await row.innerText(), /5\.0[\s\S]*2\.1/);
  await row.getByRole("img", { name: "fails" }).waitFor();

  await page.goto(`${server.url}#/hosts/999999`);
  await sees(page.getByRole("alert"), "There is no host 999999");
});

test("funnels narrow from all hosts to those that pass, or are sent the version", async (t) => {
  const page = await open(t, "classes");
  await sees(page, "Exact: 4,500 hosts");
  const numbers = async (selector) =>
    (await page.locator(selector).allInnerTexts()).map((text) => Number(text.replace(",", "")));
  for (const [link, name] of [
    [/^cuda_12$/, "cuda_12"],
    [/windows_x86_64/, /^nbody/],
  ]) {
    await page.getByRole("link", { name: link }).first().click();
    await title(page, name);
    const counts = await numbers(".funnel .count");
    assert.equal(counts[0], 4500);
    assert.deepEqual(
      counts,
      counts.toSorted((a, b) => b - a),
    );
    assert.equal(counts.at(-1), (await numbers(".tiles .value"))[0]);
    assert.ok(counts.at(-1) > 0);
  }
});

test("the editor lints as one types, shows who loses, and writes nothing", async (t) => {
  const page = await open(t, "what-if");
  const editor = page.getByRole("textbox", { name: "plan_class_spec.xml" });
  await sees(page, "No mistakes found");
  assert.equal(await editor.inputValue(), classFile);

  await editor.fill(classFile.replace("<cuda/>", "<cudda/>"));
  await sees(page.locator(".line:is(.error, .warning)"), "<cudda/>");
  await page.getByRole("button", { name: /line 5/ }).click();
  await page.keyboard.press("End");
  for (const key of ["ArrowLeft", "ArrowLeft", "ArrowLeft", "Backspace"])
    await page.keyboard.press(key);
  await sees(page, "No mistakes found");
  assert.deepEqual(await page.locator(".line").allTextContents(), classFile.split("\n"));

  const draft = classFile.replace(">1536<", ">8192<");
  await editor.fill(draft);
  const effect = region(page, "Effect on the fleet");
  await sees(effect, "Exact: 4,500 hosts");
  await sees(effect.getByRole("listitem").filter({ hasText: "Lose" }), /8192 MiB/);
  await page.reload();
  assert.equal(await editor.inputValue(), draft);
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  assert.equal(readFileSync(await (await saving).path(), "utf8"), draft);
  assert.equal(readFileSync(join(server.project, "plan_class_spec.xml"), "utf8"), classFile);

  await editor.fill("not XML");
  await effect.getByRole("alert").waitFor();
  await page.getByRole("button", { name: "Reset" }).click();
  await sees(effect, "Change a class");
});

test("an estimate is marked as one until the exact count replaces it", async (t) => {
  const page = await open(t, "what-if");
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  let calls = 0;
  await page.route(/api\/page\/diff/, async (route) => {
    calls += 1;
    if (calls > 1) await released;
    await route.continue();
  });
  await page.getByRole("textbox").fill(classFile.replace(">1536<", ">6000<"));
  const effect = region(page, "Effect on the fleet");
  await sees(effect, /^Estimate from [\d,]+ hosts$/);
  await sees(effect, /≈\d/);

  release();
  await sees(effect, "Exact: 4,500 hosts");
  assert.doesNotMatch(await effect.innerText(), /≈/);
});

test("a volunteer reads the requirements and checks a computer, with no login", async (t) => {
  const page = await open(t, "requirements", { admin: false });
  await sees(page.getByRole("article").filter({ hasText: "cuda_12" }), "at least 2048 MiB");

  await page.getByRole("link", { name: "check yours" }).click();
  const box = page.getByLabel("A report, or clinfo's output");
  const answer = region(page, "What this project would send");
  const onAmd = answer.getByRole("article").filter({ hasText: "on AMD GPU" });
  await box.fill(testData("web/clinfo.txt"));
  await sees(onAmd, "Unknown: the report lacks a fact");
  await page.getByLabel("Platform").selectOption("Linux, 64-bit");
  await onAmd.getByRole("heading", { name: "Version 2.10 opencl_amd" }).waitFor();

  const sending = page.waitForRequest(/judge/);
  await box.fill(oldCard.replace(/<authenticator>\w*/, "<authenticator>my-secret"));
  assert.match((await sending).postData(), /<authenticator><\/authenticator>/);
  await sees(answer.getByRole("article").filter({ hasText: "on NVIDIA GPU" }), "Nothing");
  await box.fill("my computer is fast");
  await page.getByRole("alert").waitFor();
});

test("the keyboard alone reaches a host, and its focus shows", async (t) => {
  const page = await open(t, "hosts");
  await page.reload();
  await title(page, "Hosts");
  await page.keyboard.press("Tab");
  assert.equal(await focused(page), "Skip to content");
  for (const key of ["Enter", "Tab", "Tab"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "Host 4500");
  assert.equal(
    await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle),
    "solid",
  );
  await page.keyboard.press("Enter");
  await title(page, "Host 4500");
  assert.equal(await focused(page), "Host 4500");
});

test("no view scrolls sideways on a phone, or shows a missing value", async (t) => {
  const page = await open(t, "overview", { viewport: { width: 340, height: 700 } });
  for (const [view, name] of everyView) {
    await page.goto(`${server.url}#/${view}`);
    await title(page, name);
    const width = await page.evaluate(() => {
      for (const fold of document.querySelectorAll("details")) fold.open = true;
      return Math.max(
        document.documentElement.scrollWidth,
        document.querySelector("header").scrollWidth,
      );
    });
    assert.equal(width, 340, view);
    assert.doesNotMatch(await page.locator("main").innerText(), /undefined|NaN|\bnull\b|\[object/);
  }
});

test("dark mode follows the system, and the switch outlasts a reload", async (t) => {
  const page = await open(t, "check", { admin: false, colorScheme: "dark" });
  const isDark = async () => {
    await title(page, "Will my computer get work?");
    const colour = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    return Number(colour.match(/\d+/)[0]) < 64;
  };
  assert.ok(await isDark());
  await page.getByRole("button", { name: "Dark mode", pressed: true }).click();
  await page.reload();
  assert.ok(!(await isDark()));
});

test("the page works under a reverse proxy's sub-path", async (t) => {
  const proxy = createServer(({ url, method, headers }, response) => {
    if (!url.startsWith("/nbody/")) return response.writeHead(404).end();
    request(server.url + url.slice("/nbody/".length), { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }).end();
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const site = { url: `http://127.0.0.1:${proxy.address().port}/nbody/`, token: server.token };
  const page = await open(t, "hosts/2", { site });
  await title(page, "Host 2");
});

test("an empty fleet says how to fill it, and a stopped server says so", async (t) => {
  const site = await startServer();
  t.after(() => site.stop());
  const page = await open(t, "overview", { site });
  for (const [view, name] of [everyView[0], everyView[1], everyView[3]]) {
    await page.goto(`${site.url}#/${view}`);
    await title(page, name);
    await sees(page, "No hosts yet");
  }
  await site.stop();
  await page.getByRole("link", { name: "Hosts" }).click();
  await sees(page.getByRole("alert"), "The server does not answer");
});

test("without a token the fleet's pages say how to make one", async (t) => {
  const site = await startServer({ withToken: false });
  t.after(() => site.stop());
  await sees(await open(t, "overview", { site, admin: false }), "hostfit-server init PROJECT");
});
