import { address } from "../lib/address.js";
import { call } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capitalised, flops, versionLabel } from "../lib/format.js";
import * as blocks from "../parts/blocks.js";
import { setupLabel } from "../parts/failures.js";
import { machineCards } from "../parts/machine.js";
import { selectionCards } from "../parts/selections.js";
import { verdictList } from "../parts/verdicts.js";

/** @type {Record<Trial["state"], Outcome | "plain">} */
const trialTones = { succeeded: "pass", failed: "fail", pending: "plain", inconclusive: "unknown" };

/** @param {Trial} trial */
function trialRow(trial) {
  const speed = trial.measured_flops !== null && flops(trial.measured_flops);
  const status = trial.state === "failed" && `exit status ${trial.exit_status}`;
  return [
    [`${trial.app} ${versionLabel(trial)}`, h("p", "note", setupLabel(trial))],
    [
      blocks.tag(trial.state, trialTones[trial.state]),
      " ",
      status || speed,
      trial.detail && blocks.fold("Output", blocks.codeBlock(trial.detail)),
    ],
    blocks.timeAgo(trial.time),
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
function lead({ imported, first_seen, last_seen, network }) {
  if (imported) return ["Imported ", blocks.timeAgo(last_seen), "."];
  const origin = network && ` from ${network}`;
  return [
    "Last report ",
    blocks.timeAgo(last_seen),
    origin,
    "; first ",
    blocks.timeAgo(first_seen),
    ".",
  ];
}

/** @param {Visit} visit */
export async function host({ subject, signal }) {
  /** @type {Judgement & {history: HostHistory}} */
  const found = await call("host", { signal, query: { id: subject } });
  const { machine, history } = found;
  return [
    blocks.heading(`Host ${history.id}`, lead(history), { parent: ["Hosts", address("hosts")] }),
    history.synthetic && blocks.syntheticBanner("Synthetic host", "It was"),
    blocks.section("What it would be sent now", selectionCards(found.selections)),
    blocks.section("Devices", machineCards(machine)),
    blocks.section("Every class, explained", verdictList(found.verdicts)),
    tableSection("What it was last told", ["App", "Resource", "Answer"], history.told.map(toldRow)),
    tableSection(
      "Trials",
      ["Version", "Outcome", "When"],
      history.trials.toReversed().map(trialRow),
    ),
  ];
}
