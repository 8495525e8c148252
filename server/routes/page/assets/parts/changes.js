// What an edit of the classes would do to the fleet.
import { h } from "../lib/dom.js";
import { capitalised, countedHosts, fleetFlops, hostShare } from "../lib/format.js";
import {
  countLink,
  groupLink,
  keyedFold,
  quiet,
  resourceTag,
  sampleLinks,
  tag,
  withMore,
} from "./blocks.js";
import { statTiles } from "./charts.js";
import { faultBanners } from "./reach.js";

/** @type {Record<Effect, {label: string, tone: Outcome | "warning"}>} */
const effects = {
  gained: { label: "Gain", tone: "pass" },
  lost: { label: "Lose", tone: "fail" },
  changed: { label: "Change", tone: "warning" },
  unknown: { label: "Unknown", tone: "unknown" },
};

const changesShown = 12;

/**
 * @param {Change} change
 * @param {Extent} extent
 * @param {string} compare
 */
function changeRow(change, extent, compare) {
  const { label, tone } = effects[change.effect];
  const { effect, app, resource, before, after, cause } = change;
  const move = before === after ? before : `${before || "nothing"} → ${after || "nothing"}`;
  const group = { of: "effect", is: effect, compare, app, resource, before, after, cause };
  const hosts = groupLink(countedHosts(change.hosts, extent), change.hosts, group);
  const speed = change.flops > 0 && h("span", "share", fleetFlops(change.flops, extent));
  return h(
    "li",
    "",
    h("p", "split", h("span", "", tag(label, tone), " ", h("strong", "", hosts)), " ", speed),
    h("p", "", capitalised(change.cause.replace(" -> ", " → "))),
    h("p", "note", resourceTag(change.resource), ` · ${change.app} ${move}`),
    keyedFold(
      [label, change.app, change.resource, move, change.cause].join(),
      "Sample hosts",
      sampleLinks(change.samples, compare),
    ),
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
  const compare = diff.compares_versions ? "versions" : "classes";
  const tiles = Object.entries(effects).map(([effect, { label, tone }]) => {
    const hosts = diff[/** @type {Effect} */ (effect)];
    const value = countLink(hosts, diff, { of: "effect", is: effect, compare });
    return { label, key: tone, value, note: hostShare(hosts, diff) };
  });
  const rows = diff.changes.map((change) => changeRow(change, diff, compare));
  return [
    statTiles(tiles),
    faultBanners(diff.new_faults),
    rows.length > 0
      ? withMore("changes", rows, changesShown, (some) => h("ul", "rows", some))
      : noChange(diff),
  ];
}
