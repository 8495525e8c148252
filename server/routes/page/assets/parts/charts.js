// Charts. Each gives its figures as text too, so that colour and length are never the only sign.
import { h, svg } from "../lib/dom.js";
import { hostCount, hostShare } from "../lib/format.js";
import { labelFields } from "../lib/groups.js";
import { countLink, groupLink, withMore } from "./blocks.js";

/** @typedef {{label: string, hosts: number, key: string, group?: Group}} Slice */

/** @type {[RegExp, string][]} */
const colourKeys = [
  [/^no |unknown$/i, "none"],
  [/nvidia|geforce|quadro|tesla/i, "nvidia"],
  [/\bamd|radeon|^gfx/i, "amd"],
  [/intel/i, "intel_gpu"],
  [/apple/i, "apple_gpu"],
  [/mesa|pocl/i, "open"],
];

/**
 * The key by which the style sheet colours a label.
 * @param {string} label
 */
export const keyOf = (label) => colourKeys.find(([pattern]) => pattern.test(label))?.[1] ?? "rest";

/**
 * @param {number} hosts
 * @param {Extent} extent
 * @param {Group} [group]
 */
function figures(hosts, extent, group) {
  const share = h("span", "share", hostShare(hosts, extent));
  return h("span", "figures", h("span", "count", countLink(hosts, extent, group)), " ", share);
}

/**
 * One bar of parts laid end to end.
 * @param {{hosts: number, key: string}[]} parts
 * @param {number} total
 */
export function meter(parts, total) {
  const pieces = parts
    .filter(({ hosts }) => hosts > 0)
    .map(({ hosts, key }) => h("i", { "data-key": key, "--share": hosts / total }));
  return h("span", { class: "meter", "aria-hidden": "true" }, pieces);
}

/**
 * A meter for a table's cell, with its share of all hosts.
 * @param {Content} bar
 * @param {number} hosts
 * @param {Extent} extent
 */
export const gauge = (bar, hosts, extent) =>
  h("div", "gauge", bar, h("span", "share", hostShare(hosts, extent)));

/**
 * @param {Content} label
 * @param {number} hosts
 * @param {Extent} extent
 * @param {Content} bar
 * @param {Group} [group]
 */
export function barRow(label, hosts, extent, bar, group) {
  return h("li", "", h("span", "label", label), " ", figures(hosts, extent, group), bar);
}

const barsShown = 7;

/**
 * @param {string} name  Tells the chart from the page's others.
 * @param {Slice[]} slices
 * @param {Extent} extent
 */
export function barChart(name, slices, extent) {
  const longest = Math.max(...slices.map(({ hosts }) => hosts));
  const rows = slices.map(({ label, hosts, key, group }) =>
    barRow(label, hosts, extent, meter([{ hosts, key }], longest), group),
  );
  return withMore(name, rows, barsShown, (some) => h("ul", "bars", some));
}

/**
 * One list of the census, with the hosts behind each label.
 * @param {Census} census
 * @param {CensusChart} chart
 * @returns {Slice[]}
 */
export function slicesOf(census, chart) {
  return census[chart].map(({ label, hosts }) => ({
    label,
    hosts,
    key: keyOf(label),
    group: { of: "census", chart, ...labelFields(census[chart], label) },
  }));
}

/**
 * @param {Slice[]} slices
 * @param {Extent} extent
 */
export function legend(slices, extent) {
  const rows = slices.map(({ label, hosts, key, group }) =>
    h(
      "li",
      "",
      h("span", { class: "keyed", "data-key": key }, label),
      " ",
      figures(hosts, extent, group),
    ),
  );
  return h("ul", "legend", rows);
}

/**
 * @param {Slice[]} slices
 * @param {Extent} extent
 */
export function ringChart(slices, extent) {
  const total = slices.reduce((sum, { hosts }) => sum + hosts, 0);
  const gap = slices.length > 1 ? 0.7 : 0;
  let start = 0;
  const arcs = slices.map(({ hosts, key }) => {
    const length = (100 * hosts) / total;
    start += length;
    return svg("circle", {
      r: 41,
      pathLength: 100,
      "data-key": key,
      "stroke-dasharray": `${Math.max(length - gap, 0.2)} 100`,
      "stroke-dashoffset": length - start,
    });
  });
  const ring = svg("svg", { viewBox: "-50 -50 100 100", "aria-hidden": "true" }, arcs);
  return h("div", "ring", ring, legend(slices, extent));
}

/**
 * @param {Slice[]} slices
 * @param {Extent} extent
 */
export function columnChart(slices, extent) {
  const tallest = Math.max(...slices.map(({ hosts }) => hosts));
  const columns = slices.map(({ label, hosts, key, group }) =>
    h(
      "li",
      { title: `${hostCount(hosts, extent)} hosts` },
      h("span", "label", label),
      h("i", { "data-key": key, "--share": hosts / tallest }),
      h("span", "share", groupLink(hostShare(hosts, extent), hosts, group)),
    ),
  );
  return h("ul", "columns", columns);
}

const waffleCells = 200;

/**
 * The whole fleet as a field of equal cells.
 * @param {Slice[]} slices
 */
export function waffleChart(slices) {
  const total = slices.reduce((sum, { hosts }) => sum + hosts, 0);
  /** @type {HTMLElement[]} */
  const cells = [];
  let covered = 0;
  for (const { hosts, key } of slices) {
    covered += hosts;
    const end = Math.round((waffleCells * covered) / total);
    while (cells.length < end) cells.push(h("i", { "data-key": key }));
  }
  return h("div", { class: "waffle", "aria-hidden": "true" }, cells);
}

/**
 * @param {{label: string, value: Content, note?: string, key?: string}[]} tiles
 */
export function statTiles(tiles) {
  const items = tiles.map(({ label, value, note, key }) =>
    h(
      "div",
      "",
      h("dt", key ? { class: "keyed", "data-key": key } : "", label),
      h("dd", "value", value),
      note && h("dd", "note", note),
    ),
  );
  return h("dl", "tiles", items);
}
