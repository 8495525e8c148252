// "Check a computer" and "Requirements".
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { machineParts } from "../../../../server/routes/page/assets/lib/paste.js";
import { testData } from "./harness.js";
import { oldCard, open, ownServer, region, sees, server } from "./suite.js";

const secret = "hunter2";
const linux32 = "i686-pc-linux-gnu";
const stateFile = `<client_state>
<host_info><domain_name>${secret}</domain_name><p_ncpus>2</p_ncpus><p_vendor>GenuineIntel</p_vendor>
<p_features>sse2</p_features><os_name>Linux</os_name><m_nbytes>4e9</m_nbytes></host_info>
<project><authenticator>${secret}</authenticator><email_hash>${secret}</email_hash></project>
${"<file><name>a_long_list_of_files</name></file>\n".repeat(200)}
<platform_name>x86_64-pc-linux-gnu</platform_name><alt_platform>${linux32}</alt_platform>
<core_client_major_version>8</core_client_major_version>
<proxy_info><http_user_passwd>${secret}</http_user_passwd></proxy_info>
</client_state>`;
const eventLog = [
  "Starting BOINC client version 8.0.2 for windows_x86_64",
  "log flags: file_xfer, sched_ops, task",
  `Data directory: C:\\Users\\${secret}`,
  `Running under account ${secret}`,
  "No usable GPUs found",
  `Host name: ${secret}`,
  `Attaching with ${"5ec2e7".padEnd(32, "0")}`,
  "Processor: 8 GenuineIntel Intel(R) Core(TM) i7-6700 CPU [Family 6 Model 94 Stepping 3]",
  "Processor features: sse2 pni avx2",
  "Local time is UTC +1 hours",
  `URL https://example.org/; Computer ID ${secret}`,
  "Setting up project and slot directories",
  `Account key ${secret}`,
]
  .map((line) => `1/2/2026 10:00:00 |  | ${line}\n`)
  .join("");

async function openCheck(t, options) {
  const page = await open(t, "check", { admin: false, ...options });
  const answer = region(page, "What this project would send");
  const on = (resource) => answer.getByRole("article").filter({ hasText: `on ${resource}` });
  return { page, on, box: page.getByLabel("A description of the computer") };
}

test("only what describes the machine is sent or kept, and no error repeats the rest", async (t) => {
  const { page, on, box } = await openCheck(t);
  const sent = [];
  const note = (request) => sent.push(request.postData() ?? "");
  page.on("request", note);
  t.after(() => page.off("request", note));
  const pastes = [
    [stateFile, () => sees(on("CPU"), /^Version 2.10$/)],
    [
      `<account><account_key>${secret}</account_key></account>`,
      () => sees(page, "none of it was sent"),
    ],
    [eventLog, () => sees(on("CPU"), "avx2_mt")],
    [`my password is ${secret}`, () => sees(page, "none of it was sent")],
    [
      `<scheduler_request><authenticator>${secret}`,
      () => sees(page.getByRole("alert"), "cut short"),
    ],
    [
      JSON.stringify({
        platforms: [linux32],
        cpu: { count: 2, model: "Described" },
        account_key: secret,
      }),
      () => sees(page.locator(".device"), "Described"),
    ],
    [
      stateFile.replace("<client_state>", "<scheduler_request>").split("<project>")[0],
      () => sees(page.getByRole("alert"), "cut short"),
    ],
    [
      `<host><id>1</id><userid>${secret}</userid><p_model>Exported</p_model><coprocs>[BOINC|7.4.42]</coprocs></host>`,
      () => sees(page, "none of it was sent"),
    ],
    [stateFile.replace(">2<", ">two<"), () => sees(page.getByRole("alert"), "<p_ncpus>two")],
  ];
  for (const [text, answered] of pastes) {
    await box.fill(text);
    await answered();
    const stored = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage]));
    assert.doesNotMatch(stored + (await page.locator("main").innerText()), /hunter2|report:\d/);
  }
  assert.doesNotMatch(sent.join(), /hunter2|5ec2e7|a_long_list/);
});

test("the parts that are sent get the answer that the whole file gets", async () => {
  const judge = async (body) => {
    const response = await fetch(`${server.url}api/page/judge`, { method: "POST", body });
    const { machine, selections, verdicts } = await response.json();
    assert.ok(machine);
    return { machine, selections, verdicts };
  };
  const hosts = readdirSync(new URL("../../../data/golden/hosts", import.meta.url));
  const files = hosts
    .filter((name) => name.endsWith(".xml"))
    .map((name) => testData(`golden/hosts/${name}`));
  for (const text of [...files, stateFile, eventLog, testData("web/clinfo.txt")]) {
    assert.deepEqual(await judge(machineParts(text)), await judge(text));
  }
});

test("a doubtful answer says “at least”, and what to paste to be sure", async (t) => {
  const { page, on, box } = await openCheck(t);
  const clinfo = testData("web/clinfo.txt");
  await box.fill(clinfo);
  await sees(on("AMD GPU"), "Unknown: the report lacks a fact");
  await page.getByLabel("Platform").selectOption("Linux, 64-bit");
  await on("AMD GPU").getByRole("heading", { name: "Version 2.10 opencl_amd" }).waitFor();
  await sees(on("CPU"), "At least version 2.10");
  assert.equal(await on("CPU").getByRole("img", { name: "passes" }).count(), 0);
  await sees(page.locator(".banner"), /To be sure, paste BOINC's event log.*journalctl/);

  await box.fill(oldCard);
  await sees(on("NVIDIA GPU"), "Nothing");
  assert.equal(await page.getByLabel("Platform").inputValue(), "");

  const guide = region(page, "What to paste");
  await guide.getByText("Mac", { exact: true }).click();
  await sees(guide, "/Library/Application Support/BOINC Data");
  assert.doesNotMatch(await guide.innerText(), /hostfit/);

  await box.fill(clinfo.replace(/(Number of platforms\s+)\d+/, "$19"));
  await sees(page.locator(".banner").first(), "cut short");
});

test("a chosen platform keeps its 32-bit programs, and requirements are in plain words", async (t) => {
  const folder = `apps/other/1.00/${linux32}__sse3`;
  const files = {
    [`${folder}/other`]: "#!/bin/sh\n",
    [`${folder}/version.xml`]: "<version><min_core_version>71600</min_core_version></version>",
  };
  const site = await ownServer(t, { files });
  const { page, box } = await openCheck(t, { site });
  const other = page.getByRole("article").filter({ hasText: "other on CPU" });
  for (const platform of ["x86_64-pc-linux-gnu", "windows_x86_64"]) {
    await box.fill(
      stateFile.replace("sse2", "pni").replace(">x86_64-pc-linux-gnu<", `>${platform}<`),
    );
    const answered = page.waitForResponse(
      platform.startsWith("windows") ? /judge\?platform/ : /judge/,
    );
    await page.getByLabel("Platform").selectOption("Linux, 64-bit");
    await answered;
    await sees(page.locator(".device"), `x86_64-pc-linux-gnu, ${linux32}`);
    await sees(other, "Version 1.00");
  }

  await page.getByRole("link", { name: "Requirements" }).click();
  for (const words of [/900 series and later/, /driver 525/, /at least 2048 MiB/]) {
    await sees(region(page, "For your NVIDIA GPU"), words);
  }
  for (const words of [/SSE3/, /BOINC 7\.16.* or later/])
    await sees(region(page, "For your CPU"), words);
});
