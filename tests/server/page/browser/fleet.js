// The admins' pages: counts and their hosts, banners, and a fleet that changes.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { checkCounts } from "./counts.js";
import { program, volunteer } from "./harness.js";
import {
  classFile,
  markup,
  oldCard,
  open,
  ownServer,
  pressAndAnswer,
  region,
  sees,
  server,
  title,
} from "./suite.js";

/** Version 2.11 is in rollout, and most of its trials fail. */
function failingRelease() {
  const files = {};
  for (const platform of ["windows_x86_64", "x86_64-pc-linux-gnu"]) {
    const folder = `apps/nbody/2.11/${platform}`;
    files[`${folder}/nbody_2.11_${platform}`] = "#!/bin/sh\n";
    files[`${folder}/version.xml`] =
      "<version><rollout_percent>60</rollout_percent><trial/></version>";
  }
  return { files, synthetic: 500, generate: ["--failing", "2.11"] };
}

test("every count leads to just that many hosts, and a halt can be resumed", async (t) => {
  const site = await ownServer(t, failingRelease());
  const page = await open(t, "overview", { site });
  const halts = page.locator(".notices .banner", { hasText: "halted" });
  await halts.nth(1).waitFor();
  await sees(halts, /The rollout of nbody 2.11/);
  await sees(halts, /failed for \d+%/);
  await sees(region(page, "Why versions fail"), "the build is at fault");

  const kinds = await checkCounts(page, site, [
    ["overview", "Overview"],
    ["classes", "Classes"],
    ["classes/cuda_12", "cuda_12"],
    ["versions", "Versions"],
    ["versions/nbody%2F2.10%2Fwindows_x86_64__cuda_12", "nbody/2.10/windows_x86_64__cuda_12"],
    ["versions/nbody%2F2.11%2Fwindows_x86_64", "nbody/2.11/windows_x86_64"],
  ]);
  assert.equal(
    kinds.join(),
    "all,cause,census,class,failure,gap,reach,record,step,symptom,version",
  );

  await sees(page.locator(".heading"), "halted");
  await page.getByRole("link", { name: "Requirements" }).click();
  await sees(page, "It is paused");
  assert.doesNotMatch(await page.locator("main").innerText(), /60%/);
  await page.goBack();
  await pressAndAnswer(page, "Resume", "accept");
  await sees(page.locator(".heading"), "rollout 60%");
  await sees(region(page, "Running rollouts"), "60% of hosts");
});

test("a running rollout shows its evidence", async (t) => {
  const site = await ownServer(t, { ...failingRelease(), synthetic: 100, generate: [] });
  const page = await open(t, "versions", { site });
  await sees(region(page, "Running rollouts"), /^Its trials failed for .* of \d+ accounts/);
});

test("too little memory gets a proposal, and its counts and a rival's lead to hosts", async (t) => {
  const files = {};
  for (const [at, folder] of ["i686-pc-linux-gnu", "x86_64-pc-linux-gnu__mt"].entries()) {
    files[`apps/sim/1.00/${folder}/sim${at}`] = "#!/bin/sh\n";
    files[`apps/sim/1.00/${folder}/version.xml`] = "<version><trial/></version>";
  }
  const site = await ownServer(t, { files, synthetic: 5 });
  for (const [account, gibibytes] of [2, 2, 2, 16, 16, 16, 16].entries()) {
    await volunteer(site.url, account, gibibytes, (planClass) => {
      if (planClass === "mt" && gibibytes === 2) return { status: 134, output: "std::bad_alloc" };
      const seconds = planClass === "mt" && account !== 6 ? 1 : 2 - account / 6;
      return { status: 0, output: `hostfit-trial: flops=1e10 seconds=${seconds}` };
    });
  }
  const page = await open(t, "versions", { site });
  await sees(page, "as fast as 1.00 (no class) for Linux, 32-bit");
  const causes = region(page, "Why versions fail");
  await causes.getByText("less than 2 GiB of usable main memory").click();
  await sees(causes, "<min_usable_ram_mb>2048</min_usable_ram_mb>");
  await causes.getByText("The condition would refuse").getByRole("link").first().click();
  await sees(page, "Hosts that would be refused by the proposal for");
  await sees(page.locator(".tally"), /^3 hosts$/);

  const mt = "sim/1.00/x86_64-pc-linux-gnu__mt";
  const views = [
    ["versions", "Versions"],
    [`versions/${encodeURIComponent(mt)}`, mt],
  ];
  const kinds = await checkCounts(page, site, views);
  for (const kind of ["cause", "rivalry", "synthetic"]) assert.ok(kinds.includes(kind), kind);
  const rivals = await region(page, "Speed against its rivals").innerText();
  assert.match(rivals, /trials\s+[\d.]+× as fast\s+3 of 4 hosts/);

  // Once the proposal is in force, the version's page counts the hosts that it spares.
  await page.goto(`${site.url}#/versions`);
  await causes.locator("summary", { hasText: "main memory" }).click();
  const paste = await causes.getByText("<plan_class>").innerText();
  writeFileSync(
    join(site.project, "plan_class_spec.xml"),
    classFile.replace("</plan_classes>", `${paste}</plan_classes>`),
  );
  await causes.getByText("main memory").waitFor({ state: "detached" });
  await checkCounts(page, site, views.slice(1));
  await region(page, "Failures").locator("[data-label='Now refused'] a").first().click();
  await sees(page.locator(".tally"), /^3 hosts$/);
});

test("a funnel's step opens its hosts, in pages", async (t) => {
  const page = await open(t, "classes/cuda_12");
  await sees(page, "Exact: 300 hosts");
  const loss = page.getByRole("link", { name: /^refuses/ }).first();
  const count = (await loss.innerText()).replace("refuses ", "");
  await loss.click();
  await sees(page, /^Hosts that first fail at “.*” of cuda_12/);
  await sees(page.locator(".tally"), new RegExp(`^${count} hosts$`));
  await page.getByRole("link", { name: "Next" }).click();
  await sees(page, /^Page 2 of/);
});

test("search takes a class, a driver, an id and a whole name from the list", async (t) => {
  const page = await open(t, "classes");
  await sees(page, "Exact: 300 hosts");
  const passing = await page
    .getByRole("row", { name: /^opencl_amd/ })
    .locator("a.hosts")
    .first()
    .innerText();
  await page.goto(`${server.url}#/hosts`);
  const search = page.getByRole("searchbox");
  const tally = page.getByRole("search").getByRole("status");
  await search.fill("OpenCL_AMD");
  await sees(tally, new RegExp(`^${passing} hosts$`));
  await search.fill("driver 22.53.25242.13");
  await sees(page, markup);
  for (const words of ["Host 38", "#39", "host id 40"]) {
    await search.fill(words);
    await page.getByRole("link", { name: `Host ${words.slice(-2)}`, exact: true }).waitFor();
  }
  await search.fill("2 × NVIDIA GeForce");
  const name = await page
    .getByText(/^2 × NVIDIA/)
    .first()
    .innerText();
  await search.fill("abacus");
  await sees(page, "No host matches");
  await search.fill(name);
  await sees(page.getByRole("table"), name);
});

test("estimates are marked, a lost poll is tried again, and open folds stay open", async (t) => {
  const page = await open(t, "check");
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  let calls = 0;
  await page.route(/api\/page\/coverage/, async (route) => {
    calls += 1;
    if (calls === 2) return title(page, "Overview").then(() => route.abort());
    if (calls > 2) return released.then(() => route.continue());
    // This fleet is so small that the server counts it at once.
    const reply = await (await route.fetch()).json();
    const answer = { ...reply.answer, estimate: true };
    return route.fulfill({ json: { ...reply, refining: true, answer } });
  });
  await page.getByRole("link", { name: "Overview" }).click();
  const gaps = region(page, "Unserved hardware");
  await gaps.locator("summary").first().click();
  await region(page, "GPU models")
    .getByText(/^\d+ more$/)
    .click();
  for (const part of [gaps.locator("summary").first(), region(page, "Coverage")]) {
    assert.doesNotMatch(await part.innerText(), /(?<![≈<>\d.,])\d/);
  }
  await sees(page.getByRole("alert"), "Trying again");

  release();
  await sees(page, "Exact: 300 hosts");
  assert.equal(await page.getByRole("alert").count(), 0);
  assert.equal(await page.locator("details[open]").count(), 2);
});

test("the empty page's command fills it, and a refused edit gets a banner", async (t) => {
  const site = await ownServer(t);
  const page = await open(t, "overview", { site });
  await sees(page, `hostfit report ${site.url}`);
  const command = await page.getByText("hostfit-server generate").innerText();
  execSync(command.replace("hostfit-server", `'${program}'`), { stdio: "pipe" });
  await sees(page, "Exact: 1,000 hosts");

  const file = join(site.project, "plan_class_spec.xml");
  writeFileSync(file, classFile.replace(">2048<", ">lots<"));
  await sees(page, "The last edit of the project was refused.");
  await page.getByRole("link", { name: "Classes" }).click();
  await title(page, "Classes");
  await sees(page.locator(".notices"), /plan_class_spec.xml:\d+.*lots/);

  await site.stop();
  await page.getByRole("link", { name: "Hosts", exact: true }).click();
  await sees(page.getByRole("alert"), "The server does not answer");
});

test("an export's unknown hosts are no 0%, and a survey's findings are shown", async (t) => {
  const exported = (id) =>
    `<host>\n<id>${id}</id>\n<p_vendor>GenuineIntel</p_vendor>\n<p_model>Xeon</p_model>\n<os_name>Linux</os_name>\n<ncpus>8</ncpus>\n</host>\n`;
  const surveyed = JSON.stringify({
    source: "scheduler_request",
    surveyed: true,
    platforms: ["windows_x86_64"],
    cpu: { count: 2 },
    findings: [
      {
        code: "no_loader",
        message: markup,
        advice: "install it",
        command: "apt install it",
        resources: ["amd"],
      },
    ],
  });
  // This server does not know the second host's finding, so it is in no count.
  const newer = surveyed.replace("no_loader", "newer");
  const reports = [
    surveyed,
    newer,
    `<hosts>\n${exported(700)}${exported(701)}${exported(702)}</hosts>\n`,
  ];
  const site = await ownServer(t, { reports });
  const page = await open(t, "overview", { site });
  const kinds = await checkCounts(page, site, [["overview", "Overview"]]);
  for (const kind of ["finding", "surveyed"]) assert.ok(kinds.includes(kind), kind);
  await sees(region(page, "Coverage"), "Unknown how many hosts get work");
  const row = region(page, "What surveys found").getByRole("row", { name: /loader is missing/ });
  await row.getByRole("link", { name: "1 host" }).click();
  await page.getByRole("link", { name: "Host 1", exact: true }).click();
  for (const text of [markup, "apt install it"])
    await sees(region(page, "What the survey found"), text);
  assert.equal(await page.locator("main img").count(), 0);
});

test("a host behind the gateway is found by BOINC's id, and its page says why", async (t) => {
  const reply =
    "<scheduler_reply>\n<scheduler_version>803</scheduler_version>\n<userid>7</userid>\n<user_name>A</user_name>\n<hostid>123456</hostid>\n</scheduler_reply>\n";
  const boinc = createServer((request, response) =>
    request.resume().on("end", () => response.end(reply)),
  );
  await once(boinc.listen(0, "127.0.0.1"), "listening");
  const stopBoinc = () => boinc.close().closeAllConnections();
  t.after(stopBoinc);
  const site = await ownServer(t, {
    serve: ["--upstream", `http://127.0.0.1:${boinc.address().port}/cgi`, "--steer"],
  });
  const callScheduler = () => fetch(`${site.url}cgi`, { method: "POST", body: oldCard });
  await callScheduler();

  const page = await open(t, "hosts?q=123456", { site });
  await sees(page, "BOINC's class file does not match the rules.");
  await page.getByRole("searchbox").fill("BOINC's 1");
  await sees(page, "No host matches");
  await page.getByRole("searchbox").fill("BOINC's 123456");
  await page.getByRole("link", { name: "Host 1", exact: true }).click();
  await sees(page, "BOINC's host 123456.");
  await sees(region(page, "Work from BOINC's scheduler"), /NVIDIA/);

  stopBoinc();
  await callScheduler();
  await sees(page, "BOINC's scheduler does not answer.");
});
