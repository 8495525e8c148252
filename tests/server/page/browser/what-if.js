// What becomes of a draft.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ClassFile } from "../../../../server/routes/page/assets/lib/class-file.js";
import { classFile, open, ownServer, pressAndAnswer, region, sees, title } from "./suite.js";

const editorOf = (page) => page.getByRole("textbox", { name: "plan_class_spec.xml" });

async function downloaded(page) {
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  return readFileSync(await (await saving).path());
}

test("a losing host is shown with the draft, and the way back keeps the place", async (t) => {
  const page = await open(t, "what-if");
  const draft = classFile.replace(">1536<", ">8192<");
  await editorOf(page).fill(draft);
  const effect = region(page, "Effect on the fleet");
  await sees(effect, "Exact: 300 hosts");
  await page.locator(".editor").evaluate((editor) => editor.scrollTo(0, 200));
  const loss = effect.getByRole("listitem").filter({ hasText: "Lose" }).first();
  await loss.getByText("Sample hosts").click();
  await loss
    .getByRole("link", { name: /^Host / })
    .first()
    .click();
  await sees(page, "This host is judged by your draft.");
  await sees(page, "Without the draft: Version 2.10 opencl_amd");

  await page.locator("main").getByRole("link", { name: "What if" }).click();
  await loss
    .getByRole("link", { name: /^Host / })
    .first()
    .waitFor();
  assert.equal(await page.locator(".editor").evaluate((editor) => editor.scrollTop), 200);

  // With two causes, each row has fewer hosts than the total.
  await editorOf(page).fill(draft.replace(">1024<", ">8192<"));
  await sees(effect.getByRole("listitem"), "opencl_nvidia");
  for (const place of [effect.locator(".tiles > div", { hasText: "Lose" }), loss]) {
    const count = Number.parseInt(await place.locator("a.hosts").innerText(), 10);
    await place.locator("a.hosts").click();
    await sees(page.locator(".tally"), new RegExp(`^${count} hosts?$`));
    await page.goBack();
  }
  await editorOf(page).fill(draft);

  for (const name of ["Reset", "Sign out"]) await pressAndAnswer(page, name, "dismiss");
  await page.reload();
  assert.equal(await editorOf(page).inputValue(), draft);
  await pressAndAnswer(page, "Sign out", "accept");
  await title(page, "Sign in");
});

test("a draft undoes no change of the file, and keeps the bytes of other lines", async (t) => {
  const bytesOf = (text) =>
    Buffer.from(text.replace("For the", "F\xfcr the").replaceAll("\n", "\r\n"), "latin1");
  const site = await ownServer(t, { files: { "plan_class_spec.xml": bytesOf(classFile) } });
  const save = (text) => writeFileSync(join(site.project, "plan_class_spec.xml"), bytesOf(text));
  const page = await open(t, "what-if", { site });
  const editor = editorOf(page);
  await editor.fill((await editor.inputValue()).replace(">1536<", ">8192<"));

  const theirs = classFile.replace(">16<", ">32<");
  save(theirs);
  await page.getByRole("button", { name: "Download" }).click();
  await sees(page, "The draft now has those changes too.");
  assert.deepEqual(await downloaded(page), bytesOf(theirs.replace(">1536<", ">8192<")));

  const rival = classFile.replace(">1536<", ">4096<");
  save(rival);
  await page.reload();
  await page.getByRole("button", { name: "Keep my lines" }).click();
  assert.deepEqual(await downloaded(page), bytesOf(classFile.replace(">1536<", ">8192<")));
});

test("each encoding and each mix of line ends outlasts an edit", async () => {
  const text = "<a>é</a>\r\n<b>1</b>\n<c>é</c>\r<d/>";
  const declared = (body) => `<?xml version="1.0" encoding="ISO-8859-1"?>\n${body}`;
  const forms = [
    (body) => Buffer.from(body),
    (body) => Buffer.from(`\ufeff${body}`),
    (body) => Buffer.from(`\ufeff${body}`, "utf16le"),
    (body) => Buffer.from(`\ufeff${body}`, "utf16le").swap16(),
    (body) => Buffer.from(declared(body), "latin1"),
  ];
  for (const form of forms) {
    const file = new ClassFile("", new Uint8Array(form(text)));
    const edited = await file.with(file.text.replace(">1<", ">ü<")).arrayBuffer();
    assert.deepEqual(Buffer.from(edited), form(text.replace(">1<", ">ü<")));
  }
});

test("without a class file, a new class loses nobody and a tighter mt gains nobody", async (t) => {
  const files = {
    "plan_class_spec.xml": null,
    "apps/nbody/2.10/windows_x86_64__opencl_nvidia_old/old": "#!/bin/sh\n",
  };
  const site = await ownServer(t, { synthetic: 60, files });
  const page = await open(t, "what-if?compare=classes", { site });
  const tile = (name) => page.locator(".tiles > div", { hasText: name });
  for (const [name, some, none] of [
    ["wide", "Gain", "Lose"],
    ["mt", "Lose", "Gain"],
    ["opencl_nvidia_big", "Gain", "Lose"],
    // A version names this one, so the stock class has been serving it.
    ["opencl_nvidia_old", "Lose", "Gain"],
  ]) {
    const needs = name.startsWith("opencl")
      ? "<gpu_type>nvidia</gpu_type><opencl/><min_gpu_ram_mb>8000</min_gpu_ram_mb>"
      : "<min_ncpus>12</min_ncpus>";
    await editorOf(page).fill(
      `<plan_classes>\n<plan_class>\n<name>${name}</name>\n${needs}\n</plan_class>\n</plan_classes>\n`,
    );
    await tile(some).getByRole("link").waitFor();
    assert.equal(await tile(none).locator(".value").innerText(), "0");
  }
});
