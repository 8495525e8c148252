// What a project would send to one machine, and why nothing else.
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { code, facts, fold, mark, quiet, resourceTag, tag, withCode } from "./blocks.js";
import { icon } from "./icons.js";

/** @param {string} text */
export function wayOut(text) {
  return h("div", "way-out", icon("arrow"), h("div", "", withCode(format.capitalised(text))));
}

/** @param {Sent} sent */
function usage(sent) {
  const cpus = format.counted(sent.avg_ncpus, "CPU");
  return facts([
    ["Platform", format.platformName(sent.platform)],
    ["Runs on", [...new Set(sent.devices)].join(", ")],
    ["Driver", format.driverName(sent.opencl_driver ?? "")],
    ["Takes", sent.gpu_usage > 0 ? `${format.counted(sent.gpu_usage, "GPU")} and ${cpus}` : cpus],
    ["Projected", format.flops(sent.projected_flops)],
    ["Command line", sent.cmdline && code(sent.cmdline)],
  ]);
}

const loserTags = {
  pass: () => tag("outranked"),
  fail: () => tag("refused", "fail"),
  unknown: () => tag("unknown", "unknown"),
};

/** @param {AppSelection["losers"]} losers */
function loserList(losers) {
  const items = losers.map((loser) =>
    h(
      "li",
      "",
      h("p", "split", h("strong", "", format.versionLabel(loser)), loserTags[loser.outcome]()),
      loser.reasons.map(({ message }) => h("p", "note", format.capitalised(message))),
    ),
  );
  const summary = `${format.counted(losers.length, "version")} not sent`;
  return losers.length > 0 && fold(summary, h("ul", "rows", items));
}

/** @param {AppSelection} selection */
function titleOf(selection) {
  if (selection.version === null) {
    return selection.outcome === "unknown" ? "Unknown: the report lacks a fact" : "Nothing";
  }
  const planClass = selection.plan_class && [" ", code(selection.plan_class)];
  const word = selection.undecided ? "At least version" : "Version";
  return [`${word} ${format.versionNumber(selection.version)}`, planClass];
}

/** @param {AppSelection} selection */
function selectionCard(selection) {
  /** @param {string} text */
  const sentence = (text) => (text.startsWith(selection.app) ? text : format.capitalised(text));
  const doubt = "A faster version may fit too, but the report lacks a fact that it asks for.";
  const outcome = selection.undecided ? "unknown" : selection.outcome;
  const grounds =
    selection.version === null
      ? [
          selection.reasons.map(({ message }) => h("p", "", sentence(message))),
          selection.way_out && wayOut(selection.way_out),
        ]
      : [usage(selection), selection.undecided && quiet(doubt)];
  const subject = h("p", "note", `${selection.app} on `, resourceTag(selection.resource));
  return h(
    "article",
    { class: "card selection", "data-outcome": outcome },
    h("header", "", mark(outcome), h("div", "", subject, h("h3", "", titleOf(selection)))),
    grounds,
    selection.was && h("p", "was", "Without the draft: ", titleOf(selection.was)),
    loserList(selection.losers),
  );
}

/** @param {AppSelection[]} selections */
export function selectionCards(selections) {
  if (selections.length === 0) return quiet("The project has no apps yet.");
  return h("div", "selections", selections.map(selectionCard));
}
