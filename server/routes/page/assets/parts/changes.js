// What an edit of the classes would do to the fleet.
import { h } from "../lib/dom.js";
import { capitalised, counted, flops, hostCount, percent } from "../lib/format.js";
import { fold, quiet, resourceTag, sampleLinks, tag } from "./blocks.js";
import { statTiles } from "./charts.js";
import { faultBanners } from "./reach.js";

/** @type {Record<Effect, {label: string, tone: Outcome | "warning"}>} */
const effects = {
  gained: { label: "Gain", tone: "pass" },
  lost: { label: "Lose", tone: "fail" },
  changed: { label: "Change", tone: "warning" },
  unknown: { label: "Unknown", tone: "unknown" },
};

const changesShown = 40;

/**
 * @param {Change} change
 * @param {Extent} extent
 */
function changeRow(change, extent) {
  const { label, tone } = effects[change.effect];
  const { before, after } = change;
  const move = before === after ? before : `${before || "nothing"} → ${after || "nothing"}`;
  const hosts = `${hostCount(change.hosts, extent)} ${change.hosts === 1 ? "host" : "hosts"}`;
  const speed = change.flops > 0 && h("span", "share", flops(change.flops));
  return h(
    "li",
    "",
    h("p", "split", h("span", "", tag(label, tone), " ", h("strong", "", hosts)), " ", speed),
    h("p", "", capitalised(change.cause)),
    h("p", "note", resourceTag(change.resource), ` · ${change.app} ${move}`),
    fold("Sample hosts", sampleLinks(change.samples)),
  );
}

/** @param {Diff} diff */
function noChange(diff) {
  if (diff.hosts === 0) return quiet("There are no hosts to try this on yet.");
  if (diff.estimate) return quiet("No host in the sample is affected.");
  const hint = " A class that no version names shows when you compare classes.";
  return quiet("No host is affected.", diff.compares_versions && hint);
}

/** @param {Diff} diff */
export function diffReport(diff) {
  const tiles = Object.entries(effects).map(([effect, { label, tone }]) => {
    const hosts = diff[/** @type {Effect} */ (effect)];
    return { label, key: tone, value: hostCount(hosts, diff), note: percent(hosts, diff.hosts) };
  });
  const rows = diff.changes.slice(0, changesShown).map((change) => changeRow(change, diff));
  const more = diff.changes.length - rows.length;
  return [
    statTiles(tiles),
    faultBanners(diff.new_faults),
    rows.length > 0 ? h("ul", "rows", rows) : noChange(diff),
    more > 0 && quiet(`hostfit-server diff lists ${counted(more, "more group")}.`),
  ];
}
