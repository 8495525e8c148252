import { h } from "../lib/dom.js";
import { capitalised, hostCount } from "../lib/format.js";
import { groupLink } from "./blocks.js";
import { barRow, meter } from "./charts.js";

/** @typedef {FunnelStep & {groups: Partial<Record<"refused" | "unknown" | "remaining", Group>>}} Step */

/**
 * The hosts that remain after each condition, and those that it takes away.
 * @param {Step[]} steps
 * @param {Extent} extent
 * @param {string} key  The colour of those that remain.
 */
export function funnelChart(steps, extent, key) {
  const first = steps[0];
  const total = first ? first.remaining + first.refused + first.unknown : extent.hosts;
  const whole = meter([{ hosts: total, key }], total);
  const start = barRow("All hosts", total, extent, whole, { of: "all" });
  const rows = steps.map(({ tag, text, refused, unknown, remaining, groups }) => {
    const parts = [
      { hosts: remaining, key },
      { hosts: unknown, key: "hatched" },
      { hosts: refused, key: "dropped" },
    ];
    const label = [
      h("span", { title: tag }, capitalised(text)),
      refused > 0 && [
        " ",
        h(
          "span",
          "loss",
          groupLink(`refuses ${hostCount(refused, extent)}`, refused, groups.refused),
        ),
      ],
      unknown > 0 && [
        " ",
        h(
          "span",
          "doubt",
          groupLink(`unknown for ${hostCount(unknown, extent)}`, unknown, groups.unknown),
        ),
      ],
    ];
    return barRow(label, remaining, extent, meter(parts, total), groups.remaining);
  });
  return h("ol", "bars funnel", start, rows);
}
