import { fill, h } from "../lib/dom.js";
import { capitalised, fleetFlops } from "../lib/format.js";
import { card, countLink, heading, resourceTag, table, tag, withMore } from "../parts/blocks.js";
import { gauge } from "../parts/charts.js";
import { Freshness } from "../parts/freshness.js";
import { classLink, classMeter, emptyFleet, faultBanners } from "../parts/reach.js";

/** @param {Coverage} coverage */
function classTable(coverage) {
  const rows = coverage.classes.map((each) => [
    [classLink(each.name), each.fault && [" ", tag("faulty", "fail")]],
    resourceTag(each.resource),
    gauge(classMeter(each, coverage), each.reached.hosts, coverage),
    countLink(each.reached.hosts, coverage, { of: "class", class: each.name, is: "pass" }),
    countLink(each.unknown, coverage, { of: "class", class: each.name, is: "unknown" }),
    fleetFlops(each.reached.flops, coverage),
  ]);
  return table(["Class", "Runs on", "Reach", ">Hosts", ">Unknown", ">Peak"], rows);
}

/** @param {Coverage} coverage */
function refusalCard(coverage) {
  const rows = coverage.refusals.map(({ text, plan_class, hosts, only_obstacle }) => {
    const funnel = coverage.classes.find(({ name }) => name === plan_class)?.funnel ?? [];
    const step = funnel.findIndex((each) => each.text === text) + 1;
    const group = { of: "step", class: plan_class, step };
    return [
      capitalised(text),
      classLink(plan_class),
      countLink(hosts, coverage, { ...group, is: "obstacle" }),
      countLink(only_obstacle, coverage, { ...group, is: "only_obstacle" }),
    ];
  });
  const note = "Among hosts that have the class's kind of processor";
  const titles = ["Condition", "Class", ">Refuses", ">Only obstacle for"];
  const tables = withMore("refusals", rows, 10, (some) => table(titles, some));
  return rows.length > 0 && card("Conditions that refuse most", note, tables);
}

/** @param {Visit} visit */
export async function classes(visit) {
  const freshness = new Freshness();
  const body = h("div", "stack");
  /** @param {Coverage} coverage */
  const show = (coverage) =>
    fill(
      body,
      faultBanners(coverage.faults),
      coverage.hosts === 0 && emptyFleet(visit),
      coverage.classes.length > 0 && h("div", "card flush", classTable(coverage)),
      refusalCard(coverage),
    );
  await freshness.follow("coverage", { signal: visit.signal }, show);
  const lead = "Whom each one reaches. Open one to see where it loses the others.";
  return [heading("Classes", lead, { aside: freshness.badge }), freshness.notices, body];
}
