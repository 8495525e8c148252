import { ApiError, call } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { capitalised, everydayPlatforms, platformName } from "../lib/format.js";
import { machineParts } from "../lib/paste.js";
import { pastedReport } from "../lib/session.js";
import * as blocks from "../parts/blocks.js";
import { pasteGuide, toBeSure } from "../parts/guide.js";
import { findingCards, machineCards } from "../parts/machine.js";
import { selectionCards } from "../parts/selections.js";
import { verdictList } from "../parts/verdicts.js";

const { banner, code, codeBlock, errorBanner, fold, heading, quiet, section } = blocks;
const typingMilliseconds = 350;

/** @type {Record<string, string>} The other programs that a computer of each platform runs. */
const alsoRuns = {
  windows_x86_64: "windows_intelx86",
  "x86_64-pc-linux-gnu": "i686-pc-linux-gnu",
  "arm64-apple-darwin": "x86_64-apple-darwin",
  "aarch64-android-linux-gnu": "arm-android-linux-gnu",
};

/** @param {PasteJudgement} judgement */
function report({ machine, selections, assumed, verdicts, notes }) {
  const advice = "The text does not say which system this is. Choose one above to learn more.";
  const warnings = notes.map(({ message }) => message);
  const remarks = machine.remarks.filter((remark) => !warnings.includes(remark));
  const isInDoubt = selections.some((each) => each.undecided);
  return [
    warnings.map((message) => banner("warning", "alert", `${capitalised(message)}.`)),
    machine.platforms.length === 0 && banner("unknown", "unknown", advice),
    isInDoubt && toBeSure(machine),
    section("What this project would send", [
      selectionCards(selections),
      h(
        "p",
        "note",
        assumed.map(({ message }) => blocks.withCode(`${capitalised(message)}. `)),
      ),
    ]),
    findingCards(machine),
    section("Every class, explained", verdictList(verdicts)),
    section("What the text describes", machineCards({ ...machine, remarks })),
  ];
}

/**
 * The server counts the lines that were sent, so the line at fault is shown and not numbered.
 * @param {unknown} error
 * @param {string} sent
 */
function unreadable(error, sent) {
  const fault = error instanceof ApiError ? error.diagnostic : undefined;
  if (!fault) return errorBanner(error);
  const line = sent.split("\n")[fault.line - 1]?.trim().slice(0, 200);
  return errorBanner(
    "this text cannot be read. Copy it again, whole and unchanged.",
    h("p", "note", "The trouble: ", blocks.withCode(fault.message), "."),
    line && codeBlock(line),
  );
}

/**
 * A choice that agrees with the text changes nothing, since the text knows all its platforms.
 * @param {string} body
 * @param {string} chosen
 * @param {AbortSignal} signal
 * @returns {Promise<PasteJudgement>}
 */
async function judge(body, chosen, signal) {
  /** @type {PasteJudgement} */
  const asWritten = await call("judge", { signal, body });
  if (chosen === "" || chosen === asWritten.machine.platforms[0]) return asWritten;
  const platform = [chosen, alsoRuns[chosen] ?? ""].join();
  return call("judge", { signal, body, query: { platform } });
}

/** @param {string[]} offered */
function platformChooser(offered) {
  const platforms = [...new Set([...everydayPlatforms, ...offered])];
  const options = platforms.map((value) => h("option", { value }, platformName(value)));
  return h("select", "", h("option", { value: "" }, "As the text says"), options);
}

/** @param {Project} project */
function howToJoin(project) {
  const home = location.origin + location.pathname;
  // A gateway's volunteers attach to the BOINC project behind it.
  return (
    !project.is_gateway &&
    h("p", "note", "To take part, add the project ", code(home), " in BOINC.")
  );
}

/** @param {Visit} visit */
export async function check({ project, signal }) {
  const box = h("textarea", {
    id: "report",
    rows: 12,
    spellcheck: "false",
    placeholder: "Paste here",
  });
  box.value = pastedReport.get() ?? "";
  const platform = platformChooser(project.platforms);
  const result = h("div", "stack");
  const status = h("p", { class: "unseen", role: "status" });
  let sent = "";

  /** @param {AbortSignal} mine */
  const answer = async (mine) => {
    pastedReport.set(null);
    status.textContent = "";
    if (box.value.trim() === "") return fill(result);
    sent = machineParts(box.value);
    const judgement = await judge(sent, platform.value, mine);
    pastedReport.set(sent);
    fill(result, report(judgement), fold("What was sent to the server", codeBlock(sent)));
    status.textContent = "The answer is below.";
  };
  const refresh = latest(signal, answer, (error) => fill(result, unreadable(error, sent)));
  const submit = h("button", "button primary", "Check");
  const form = h(
    "form",
    "stack",
    h("label", { for: "report" }, "A description of the computer"),
    box,
    h(
      "p",
      "note",
      "Only the parts that describe the computer leave your browser. Keys and passwords do not.",
    ),
    h("div", "split wrap", h("label", "inline", "Platform", platform), submit),
  );
  box.addEventListener("input", () => {
    // The choice was made for the text before.
    platform.value = "";
    refresh(typingMilliseconds);
  });
  platform.addEventListener("change", () => refresh());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (box.value.trim() === "") return fill(result, quiet("Paste a description first."));
    await refresh();
    result.scrollIntoView({ block: "start" });
  });

  await refresh();
  const lead = `See what ${project.name} would send it, and why. The server keeps nothing that you paste.`;
  return [
    heading("Will my computer get work?", lead),
    h("div", "card paste", form, pasteGuide()),
    status,
    result,
    howToJoin(project),
  ];
}
