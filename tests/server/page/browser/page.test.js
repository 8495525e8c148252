// The page as a whole. The files that it imports hold the tests of each part.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import {
  bracketedName,
  classFile,
  focused,
  markup,
  open,
  ownServer,
  pressAndAnswer,
  region,
  sees,
  server,
  title,
} from "./suite.js";
import "./fleet.js";
import "./volunteers.js";
import "./what-if.js";

const everyView = [
  ["overview", "Overview"],
  ["hosts", "Hosts"],
  ["hosts/1", "Host 1"],
  ["classes", "Classes"],
  ["versions", "Versions"],
  ["hosts?of=reach&is=fail", "Hosts"],
  ["classes/cuda_12", "cuda_12"],
  ["versions/nbody%2F2.10%2Fwindows_x86_64__cuda_12", "nbody/2.10/windows_x86_64__cuda_12"],
  ["what-if", "What if"],
  ["check", "Will my computer get work?"],
  ["requirements", "Requirements"],
];

test("the overview charts a fleet that it calls synthetic, and counts it exactly", async (t) => {
  const page = await open(t, "check", { admin: false });
  await page.goto(`${server.url}#token=${server.token}`);
  await sees(page, "Synthetic fleet.");
  await sees(page, "Exact: 300 hosts");
  await sees(region(page, "GPU vendors"), "NVIDIA");
  await sees(region(page, "OpenCL versions"), "3.0");
  await sees(region(page, "GPU drivers"), /NVIDIA \d+/);
  await sees(region(page, "Reach of each class"), "cuda_12");
  await sees(region(page, "Unserved hardware"), /Intel GPU/);
  await sees(region(page, "Failed trials and jobs"), /runs failed/);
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

  await page.goto(`${server.url}#token=outdated`);
  await sees(page.getByRole("alert"), "The token in that link is not");
  await title(page, "Overview");

  await page.getByRole("button", { name: "Sign out" }).click();
  await title(page, "Sign in");
  await page.goto(`${server.url}#token=outdated`);
  await sees(page.getByRole("alert"), "The token in that link is not");
  await title(page, "Sign in");
});

test("hosts are paged and searched, and the back button returns to each", async (t) => {
  const page = await open(t, "hosts");
  await page.getByRole("link", { name: "Next" }).click();
  await sees(page, "Page 2 of 12");
  await page.getByRole("link", { name: "Host 275" }).click();
  await sees(page, "Synthetic host.");
  await page.goBack();
  await sees(page, "Page 2 of 12");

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
  await sees(effect, "Exact: 300 hosts");
  await sees(effect.getByRole("listitem").filter({ hasText: "Lose" }), /8192 MiB/);
  await page.reload();
  assert.equal(await editor.inputValue(), draft);
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  assert.equal(readFileSync(await (await saving).path(), "utf8"), draft);
  assert.equal(readFileSync(join(server.project, "plan_class_spec.xml"), "utf8"), classFile);

  await editor.fill("not XML");
  await effect.getByRole("alert").waitFor();
  await pressAndAnswer(page, "Reset", "accept");
  await sees(effect, "Change a class");
});

test("an estimate is marked as one until the exact count replaces it", async (t) => {
  // The server counts up to 2,000 hosts at once.
  const page = await open(t, "what-if", { site: await ownServer(t, { synthetic: 2500 }) });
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
  await sees(effect, "Exact: 2,500 hosts");
  assert.doesNotMatch(await effect.innerText(), /≈/);

  await page.getByRole("link", { name: "Overview" }).click();
  await sees(region(page, "Failed trials and jobs"), /runs failed/);
  await sees(page, "Exact: 2,500 hosts");
});

test("the keyboard alone reaches a host, and its focus shows", async (t) => {
  const page = await open(t, "hosts");
  await page.reload();
  await title(page, "Hosts");
  await page.keyboard.press("Tab");
  assert.equal(await focused(page), "Skip to content");
  for (const key of ["Enter", "Tab", "Tab"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "Host 300");
  assert.equal(
    await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle),
    "solid",
  );
  await page.keyboard.press("Enter");
  await title(page, "Host 300");
  assert.equal(await focused(page), "Host 300");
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

test("without a token the fleet's pages say how to make one", async (t) => {
  const site = await ownServer(t, { withToken: false });
  await sees(await open(t, "overview", { site, admin: false }), "hostfit-server init PROJECT");
});
