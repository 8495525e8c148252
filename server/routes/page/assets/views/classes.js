import { address } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { capitalised, flops, hostCount, percent, versionNumber } from "../lib/format.js";
import { card, heading, resourceTag, section, table, tag } from "../parts/blocks.js";
import { meter } from "../parts/charts.js";
import { Freshness } from "../parts/freshness.js";
import { classLink, classMeter, emptyFleet, faultBanners } from "../parts/reach.js";

/**
 * What names a version in an address: its folder below apps/.
 * @param {string} app
 * @param {VersionName} name
 */
export const versionPath = (app, { version, platform, plan_class }) =>
  `${app}/${versionNumber(version)}/${platform}${plan_class && `__${plan_class}`}`;

/**
 * @param {Content} bar
 * @param {number} hosts
 * @param {Extent} extent
 */
const gauge = (bar, hosts, extent) =>
  h("div", "gauge", bar, h("span", "share", percent(hosts, extent.hosts)));

/** @param {Coverage} coverage */
function classTable(coverage) {
  const rows = coverage.classes.map((each) => [
    [classLink(each.name), each.fault && [" ", tag("faulty", "fail")]],
    resourceTag(each.resource),
    gauge(classMeter(each, coverage), each.reached.hosts, coverage),
    hostCount(each.reached.hosts, coverage),
    hostCount(each.unknown, coverage),
    flops(each.reached.flops),
  ]);
  return table(["Class", "Runs on", "Reach", ">Hosts", ">Unknown", ">Peak"], rows);
}

/**
 * @param {Coverage["apps"][number]} app
 * @param {Extent} extent
 */
function versionTable(app, extent) {
  const rows = app.versions.map((each) => {
    const parts = [
      { hosts: each.chosen.hosts, key: "pass" },
      { hosts: each.able.hosts - each.chosen.hosts, key: "pale" },
      { hosts: each.unknown, key: "hatched" },
    ];
    const href = address("versions", versionPath(app.name, each));
    return [
      [
        h("a", { href }, `${versionNumber(each.version)} ${each.plan_class || "(no class)"}`),
        each.fault && [" ", tag("not sent", "fail")],
        h("p", "note", each.platform),
      ],
      gauge(meter(parts, extent.hosts), each.chosen.hosts, extent),
      hostCount(each.chosen.hosts, extent),
      hostCount(each.able.hosts, extent),
      hostCount(each.unknown, extent),
      flops(each.chosen.flops),
    ];
  });
  return table(["Version", "Share", ">Sent to", ">Could run", ">Unknown", ">Peak"], rows);
}

/** @param {Coverage} coverage */
function refusalCard(coverage) {
  const rows = coverage.refusals
    .slice(0, 10)
    .map((refusal) => [
      capitalised(refusal.text),
      classLink(refusal.plan_class),
      hostCount(refusal.hosts, coverage),
      hostCount(refusal.only_obstacle, coverage),
    ]);
  const note = "Among hosts that have the class's kind of processor";
  const titles = ["Condition", "Class", ">Refuses", ">Only obstacle for"];
  return rows.length > 0 && card("Conditions that refuse most", note, table(titles, rows));
}

/** @param {Coverage} coverage */
function report(coverage) {
  const apps = coverage.apps.map((app) =>
    section(`Versions of ${app.name}`, h("div", "card flush", versionTable(app, coverage))),
  );
  return [
    faultBanners(coverage.faults),
    coverage.hosts === 0 && emptyFleet(),
    coverage.classes.length > 0 && section("Classes", h("div", "card flush", classTable(coverage))),
    apps,
    refusalCard(coverage),
  ];
}

/** @param {Visit} visit */
export async function classes({ signal }) {
  const freshness = new Freshness();
  const body = h("div", "stack");
  /** @param {Coverage} coverage */
  const show = (coverage) => fill(body, report(coverage));
  await freshness.follow("coverage", { signal }, show);
  const lead = "Whom each one reaches. Open one to see where it loses the others.";
  return [
    heading("Classes and versions", lead, { aside: freshness.badge }),
    freshness.notices,
    body,
  ];
}
