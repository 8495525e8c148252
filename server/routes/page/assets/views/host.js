import { address } from "../lib/address.js";
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { draftFile } from "../lib/draft.js";
import { capitalised, flops, resourceName, versionLabel } from "../lib/format.js";
import { classDraft } from "../lib/session.js";
import * as blocks from "../parts/blocks.js";
import { setupLabel } from "../parts/failures.js";
import { findingCards, machineCards } from "../parts/machine.js";
import { selectionCards } from "../parts/selections.js";
import { verdictList } from "../parts/verdicts.js";

/** @type {Record<Trial["state"], Outcome | "plain">} */
const trialTones = { succeeded: "pass", failed: "fail", pending: "plain", inconclusive: "unknown" };

/** @param {Trial} trial */
function trialEnding(trial) {
  if (trial.invalid) return "the result was invalid";
  if (trial.not_started) return "could not start: the machine's fault";
  if (trial.not_downloaded) return "the download failed";
  if (trial.state === "failed") return `exit status ${trial.exit_status}`;
  return trial.measured_flops !== null && flops(trial.measured_flops);
}

/** @param {Trial} trial */
function trialRow(trial) {
  return [
    [`${trial.app} ${versionLabel(trial)}`, h("p", "note", setupLabel(trial))],
    [
      blocks.tag(trial.state, trialTones[trial.state]),
      " ",
      trialEnding(trial),
      trial.forgiven && [" ", blocks.tag("forgiven")],
      trial.detail && blocks.fold("Output", blocks.codeBlock(trial.detail)),
    ],
    [blocks.timeAgo(trial.time), h("p", "note", trial.is_real_job ? "real job" : "trial")],
  ];
}

/** @param {HostHistory["told"][number]} told */
const toldRow = (told) => [
  told.app,
  blocks.resourceTag(told.resource),
  told.reason ? `Nothing. ${capitalised(told.reason)}` : versionLabel(told),
];

/**
 * @param {string} title
 * @param {string[]} columns
 * @param {Content[][]} rows
 */
const tableSection = (title, columns, rows) =>
  rows.length > 0 && blocks.section(title, h("div", "card flush", blocks.table(columns, rows)));

/** @param {HostHistory} history */
function lead({ imported, first_seen, last_seen, network, boinc_id }) {
  const alias = boinc_id > 0 && `BOINC's host ${boinc_id}. `;
  if (imported)
    return [alias, "It was imported, and its record dates from ", blocks.timeAgo(last_seen), "."];
  const origin = network && ` from ${network}`;
  return [
    alias,
    "Last report ",
    blocks.timeAgo(last_seen),
    origin,
    "; first ",
    blocks.timeAgo(first_seen),
    ".",
  ];
}

/**
 * What BOINC's scheduler can send to a host that calls through the gateway.
 * @param {Prospects} prospects
 */
function prospectsCard({ mode, may_be_sent, refusals, unrefused }) {
  /** @type {(outcome: Outcome, words: Content) => HTMLElement} */
  const row = (outcome, words) => h("li", "marked", blocks.mark(outcome), h("div", "", words));
  const kinds = unrefused.map(resourceName).join(" or ");
  return blocks.card(
    "Work from BOINC's scheduler",
    mode === "steer"
      ? "hostfit steers that scheduler, which chooses among the versions that pass."
      : "hostfit does not steer that scheduler, so its verdicts below are not in force.",
    h(
      "ul",
      "stack",
      may_be_sent?.map((each) => row("pass", `BOINC may send ${each.app} ${versionLabel(each)}.`)),
      refusals.map(({ message }) => row("fail", blocks.withCode(message))),
    ),
    kinds &&
      blocks.quiet(
        `If it gets no ${kinds} work, no plan class is known to be the cause. BOINC also sends nothing when it has no version or no jobs, when a quota is used up, or when a preference forbids it.`,
      ),
  );
}

/**
 * The selections under a draft. Each that the draft changes also holds what it was.
 * @param {AppSelection[]} drafted
 * @param {AppSelection[]} served
 */
function withChanges(drafted, served) {
  /** @param {AppSelection} each */
  const gist = (each) => (each.version === null ? each.outcome : versionLabel(each));
  return drafted.map((each) => {
    const was = served.find(({ app, resource }) => app === each.app && resource === each.resource);
    return was && gist(was) !== gist(each) ? { ...each, was } : each;
  });
}

/**
 * @param {StoredJudgement} served
 * @param {AbortSignal} signal
 */
async function underDraft({ history, selections }, signal) {
  const options = { signal, query: { id: String(history.id) }, body: await draftFile(signal) };
  /** @type {Judgement} */
  const drafted = await call("draft-host", options);
  const notice = blocks.banner(
    "warning",
    "branch",
    h("strong", "", "This host is judged by your draft."),
    " ",
    h("a", { href: address("hosts", history.id) }, "Show it under the rules being served"),
  );
  const cards = selectionCards(withChanges(drafted.selections, selections));
  const top = [notice, blocks.section("What it would be sent with the draft", cards)];
  return { top, verdicts: drafted.verdicts };
}

/** @param {StoredJudgement} served */
function underRules({ gateway, selections, verdicts }) {
  const title = gateway ? "What hostfit would choose" : "What it would be sent now";
  const top = [
    gateway && prospectsCard(gateway),
    blocks.section(title, selectionCards(selections)),
  ];
  return { top, verdicts };
}

/**
 * @param {StoredJudgement} found
 * @param {Project} project
 */
function surveyHint({ machine, history }, project) {
  if (machine.source !== "scheduler_request" || machine.surveyed || history.imported) return null;
  return project.offers_survey
    ? blocks.quiet("No survey has tried this host's devices yet.")
    : blocks.quiet(
        "Nothing has tried this host's devices. ",
        blocks.code("hostfit-server add-survey"),
        " lets the project do that with a short job.",
      );
}

/** @param {Visit} visit */
export async function host({ project, subject, query, signal }) {
  /** @type {StoredJudgement} */
  const found = await call("host", { signal, query: { id: subject } });
  const { machine, history } = found;
  const compare = classDraft.get() !== null && query.get("draft");
  const { top, verdicts } = compare ? await underDraft(found, signal) : underRules(found);
  /** @type {[string, string]} */
  const parent = compare
    ? ["What if", address("what-if", "", { compare })]
    : ["Hosts", address("hosts")];
  return [
    blocks.heading(`Host ${history.id}`, lead(history), { parent }),
    history.synthetic && blocks.syntheticBanner("Synthetic host", "It was"),
    top,
    findingCards(machine),
    blocks.section("Devices", machineCards(machine), surveyHint(found, project)),
    blocks.section("Every class, explained", verdictList(verdicts)),
    tableSection("What it was last told", ["App", "Resource", "Answer"], history.told.map(toldRow)),
    tableSection(
      "Trials and jobs",
      ["Version", "Outcome", "When"],
      history.trials.toReversed().map(trialRow),
    ),
  ];
}
