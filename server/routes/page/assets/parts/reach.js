// Whom a project reaches, and whom it misses.
import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { flops, hostCount, percent, platformName } from "../lib/format.js";
import { banner, card, code, emptyState, fold, quiet, sampleLinks } from "./blocks.js";
import { barRow, legend, meter, waffleChart } from "./charts.js";

export function emptyFleet() {
  return emptyState(
    "No hosts yet",
    h(
      "p",
      "",
      "Hosts appear here as they report. To start with some, give the server's database to",
    ),
    h("p", "", code("hostfit-server import --db DB host.gz"), " for real ones, or"),
    h("p", "", code("hostfit-server generate --db DB"), " for synthetic ones."),
  );
}

/** @param {string[]} faults */
export const faultBanners = (faults) => faults.map((fault) => banner("fail", "alert", fault));

/** @param {Coverage} coverage */
export function reachHero(coverage) {
  const verb = coverage.apps.length > 0 ? "get work" : "pass a class";
  const slices = [
    {
      label: coverage.apps.length > 0 ? "Served" : "Pass",
      hosts: coverage.served.hosts,
      key: "pass",
    },
    { label: "Unknown: report lacks a fact", hosts: coverage.unknown, key: "unknown" },
    { label: "Unserved", hosts: coverage.unserved, key: "none" },
  ];
  const share = h(
    "strong",
    "",
    coverage.estimate && "≈",
    percent(coverage.served.hosts, coverage.hosts),
  );
  const speed = `${flops(coverage.served.flops)} of the fleet's peak of ${flops(coverage.flops)}`;
  return h(
    "section",
    { class: "card hero", "aria-label": "Coverage" },
    h("div", "", h("h2", "", share, ` of hosts ${verb}`), h("p", "note", `That reaches ${speed}.`)),
    h(
      "div",
      "",
      waffleChart(slices),
      legend(
        slices.filter(({ hosts }) => hosts > 0),
        coverage,
      ),
    ),
  );
}

/** @param {string} name */
export const classLink = (name) => h("a", { href: address("classes", name) }, code(name));

/**
 * @param {ClassCoverage} planClass
 * @param {Extent} extent
 */
export function classMeter({ reached, unknown, resource }, extent) {
  const parts = [
    { hosts: reached.hosts, key: resource },
    { hosts: unknown, key: "hatched" },
  ];
  return meter(parts, extent.hosts);
}

const classesShown = 8;

/** @param {Coverage} coverage */
export function classReachCard(coverage) {
  const widest = coverage.classes.toSorted((a, b) => b.reached.hosts - a.reached.hosts);
  const rows = widest
    .slice(0, classesShown)
    .map((each) =>
      barRow(classLink(each.name), each.reached.hosts, coverage, classMeter(each, coverage)),
    );
  return card(
    "Reach of each class",
    "Hosts that pass; hatched where it is unknown",
    rows.length > 0 ? h("ul", "bars", rows) : quiet("The project has no plan classes."),
    widest.length > classesShown &&
      h("a", { href: address("classes") }, `All ${widest.length} classes`),
  );
}

/**
 * @param {Gap} gap
 * @param {Extent} extent
 */
function gapFold(gap, extent) {
  /** @param {Count[]} counts */
  const listed = (counts) =>
    counts
      .map(({ label, hosts }) => `${platformName(label)} (${hostCount(hosts, extent)})`)
      .join("; ");
  const idle = `${hostCount(gap.idle_hosts, extent)} of them get no other work.`;
  return fold(
    [
      h("span", { class: "keyed", "data-key": gap.resource }, gap.summary),
      " ",
      gap.flops > 0 && h("span", "figures", flops(gap.flops)),
    ],
    h("p", "note", `${idle} Platforms: ${listed(gap.platforms)}.`),
    h("p", "note", `Models: ${listed(gap.models)}.`),
    sampleLinks(gap.samples),
  );
}

/** @param {Coverage} coverage */
export function gapsCard(coverage) {
  const folds = coverage.gaps.slice(0, 5).map((gap) => gapFold(gap, coverage));
  return card(
    "Unserved hardware",
    "The largest groups of processors that get no work",
    folds.length > 0 ? h("div", "folds", folds) : quiet("None is known."),
  );
}
