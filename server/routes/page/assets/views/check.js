import { call } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { capitalised, everydayPlatforms, platformName } from "../lib/format.js";
import { pastedReport } from "../lib/session.js";
import { banner, code, errorBanner, heading, quiet, section } from "../parts/blocks.js";
import { machineCards } from "../parts/machine.js";
import { selectionCards } from "../parts/selections.js";
import { verdictList } from "../parts/verdicts.js";

const typingMilliseconds = 350;

function instructions() {
  const ways = [
    [code("hostfit detect --format json"), "Tells the most: it tries each device."],
    [code("clinfo"), "Lists OpenCL devices only, so some answers stay unknown."],
    [
      code("sched_request_….xml"),
      "From BOINC's data folder. Your account key is taken out before it is sent.",
    ],
  ];
  const items = ways.map(([what, why]) => h("li", "", what, h("p", "note", why)));
  return h("div", "ways", h("h2", "", "What to paste"), h("ul", "rows", items));
}

/** @param {Judgement} judgement */
function report({ machine, selections, assumed, verdicts }) {
  const advice =
    "The text does not say which platform this is. Choose a platform above to learn more.";
  return [
    machine.platforms.length === 0 && banner("unknown", "unknown", advice),
    section("What this project would send", [
      selectionCards(selections),
      assumed.map(({ message }) => h("p", "note", `${capitalised(message)}.`)),
    ]),
    section("Every class, explained", verdictList(verdicts)),
    section("What the text describes", machineCards(machine)),
  ];
}

/**
 * A BOINC request holds the key to an account, perhaps another project's.
 * @param {string} text
 */
const withoutAccountKey = (text) => text.replace(/(<authenticator>)[^<]*/gi, "$1");

/** @param {string[]} offered */
function platformChooser(offered) {
  const platforms = [...new Set([...everydayPlatforms, ...offered])];
  const options = platforms.map((value) => h("option", { value }, platformName(value)));
  return h("select", "", h("option", { value: "" }, "As the text says"), options);
}

/** @param {Visit} visit */
export async function check({ project, signal }) {
  const box = h("textarea", {
    id: "report",
    rows: 9,
    spellcheck: "false",
    placeholder: "Paste here",
  });
  box.value = pastedReport.get() ?? "";
  const platform = platformChooser(project.platforms);
  const result = h("div", "stack");
  const status = h("p", { class: "unseen", role: "status" });

  /** @param {AbortSignal} mine */
  const judge = async (mine) => {
    const body = withoutAccountKey(box.value);
    pastedReport.set(body || null);
    status.textContent = "";
    if (body.trim() === "") return fill(result);
    const query = { platform: platform.value };
    /** @type {Judgement} */
    const judgement = await call("judge", { signal: mine, body, query });
    fill(result, report(judgement));
    status.textContent = "The answer is below.";
  };
  const refresh = latest(signal, judge, (error) => fill(result, errorBanner(error)));
  const submit = h("button", "button primary", "Check");
  const form = h(
    "form",
    "stack",
    h("label", { for: "report" }, "A report, or clinfo's output"),
    box,
    h("div", "split wrap", h("label", "inline", "Platform", platform), submit),
  );
  box.addEventListener("input", () => refresh(typingMilliseconds));
  platform.addEventListener("change", () => refresh());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (box.value.trim() === "") return fill(result, quiet("Paste a report first."));
    await refresh();
    result.scrollIntoView({ block: "start" });
  });

  await refresh();
  const lead = `See what ${project.name} would send it, and why. The server keeps nothing that you paste.`;
  const home = location.origin + location.pathname;
  return [
    heading("Will my computer get work?", lead),
    h("div", "card paste", form, instructions()),
    status,
    result,
    h(
      "p",
      "note",
      "To take part, attach BOINC to ",
      code(home),
      " or run ",
      code(`hostfit report ${home}`),
    ),
  ];
}
