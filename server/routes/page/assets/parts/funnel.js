import { h } from "../lib/dom.js";
import { capitalised, hostCount } from "../lib/format.js";
import { barRow, meter } from "./charts.js";

/**
 * The hosts that remain after each condition, and those that it takes away.
 * @param {FunnelStep[]} steps
 * @param {Extent} extent
 * @param {string} key  The colour of those that remain.
 */
export function funnelChart(steps, extent, key) {
  const first = steps[0];
  const total = first ? first.remaining + first.refused + first.unknown : extent.hosts;
  const start = barRow("All hosts", total, extent, meter([{ hosts: total, key }], total));
  const rows = steps.map(({ tag, text, refused, unknown, remaining }) => {
    const parts = [
      { hosts: remaining, key },
      { hosts: unknown, key: "hatched" },
      { hosts: refused, key: "dropped" },
    ];
    const label = [
      h("span", { title: tag }, capitalised(text)),
      refused > 0 && [" ", h("span", "loss", `refuses ${hostCount(refused, extent)}`)],
      unknown > 0 && [" ", h("span", "doubt", `unknown for ${hostCount(unknown, extent)}`)],
    ];
    return barRow(label, remaining, extent, meter(parts, total));
  });
  return h("ol", "bars funnel", start, rows);
}
