// One class or one version, with its funnel.
import { address } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { flops, hostCount, percent, versionLabel } from "../lib/format.js";
import { card, emptyState, heading, quiet } from "../parts/blocks.js";
import { barRow, meter, statTiles } from "../parts/charts.js";
import { Freshness } from "../parts/freshness.js";
import { funnelChart } from "../parts/funnel.js";
import { classLink, faultBanners } from "../parts/reach.js";
import { versionPath } from "./classes.js";

const funnelNote = "Conditions in the order in which they decide, and the hosts left after each";

/**
 * @param {string} label
 * @param {string} key
 * @param {number} hosts
 * @param {Extent} extent
 */
function hostTile(label, key, hosts, extent) {
  const note = `${percent(hosts, extent.hosts)} of hosts`;
  return { label, key, value: hostCount(hosts, extent), note };
}

/** @param {Coverage} coverage */
const allVersions = (coverage) =>
  coverage.apps.flatMap(({ name, versions }) => versions.map((each) => ({ ...each, app: name })));

/**
 * @param {Coverage} coverage
 * @param {string} name
 */
function classReport(coverage, name) {
  const found = coverage.classes.find((each) => each.name === name);
  if (!found) return emptyState("The project has no such class");
  const users = allVersions(coverage).filter((each) => each.plan_class === name);
  const rows = users.map((each) => {
    const href = address("versions", versionPath(each.app, each));
    const bar = meter([{ hosts: each.chosen.hosts, key: found.resource }], coverage.hosts);
    return barRow(
      h("a", { href }, `${each.app} ${versionLabel(each)}`),
      each.chosen.hosts,
      coverage,
      bar,
    );
  });
  return [
    found.fault && faultBanners([found.fault]),
    statTiles([
      hostTile("Pass", "pass", found.reached.hosts, coverage),
      hostTile("Refused", "fail", found.refused, coverage),
      hostTile("Unknown", "unknown", found.unknown, coverage),
      { label: "Peak", value: flops(found.reached.flops), note: "of the processors that pass" },
    ]),
    card("Funnel", funnelNote, funnelChart(found.funnel, coverage, found.resource)),
    rows.length > 0
      ? card("Versions", "Hosts to which each is sent", h("ul", "bars", rows))
      : card("Versions", null, quiet("No version names this class.")),
  ];
}

/**
 * A version passes its class's funnel, what selection asks, its build's needs and its rivals.
 * @param {VersionCoverage} version
 * @param {FunnelStep[]} classSteps
 * @param {Extent} extent
 * @returns {FunnelStep[]}
 */
function versionSteps({ platform, able, chosen, unknown, needs }, classSteps, extent) {
  const passing = classSteps.at(-1)?.remaining ?? extent.hosts - extent.unreadable;
  const doubtful = classSteps.reduce((sum, step) => sum + step.unknown, 0);
  const fitting = needs.reduce((sum, step) => sum + step.refused, able.hosts);
  const fits = {
    tag: "platform",
    text: `Platform ${platform}, and the version's own limits`,
    refused: Math.max(passing + doubtful - fitting - unknown, 0),
    unknown,
    remaining: fitting,
  };
  const wins = {
    tag: "rank",
    text: "No other version is better",
    refused: able.hosts - chosen.hosts,
    unknown: 0,
    remaining: chosen.hosts,
  };
  // Hosts that the class cannot judge stay in until the platform has had its say.
  let carried = 0;
  const carrying = classSteps.map((step) => {
    carried += step.unknown;
    return { ...step, unknown: 0, remaining: step.remaining + carried };
  });
  return [...carrying, fits, ...needs, wins];
}

/**
 * @param {Coverage} coverage
 * @param {string} path
 */
function versionReport(coverage, path) {
  const found = allVersions(coverage).find((each) => versionPath(each.app, each) === path);
  if (!found) return emptyState("The project has no such version");
  const planClass = coverage.classes.find((each) => each.name === found.plan_class);
  const steps = versionSteps(found, planClass?.funnel ?? [], coverage);
  const note = [funnelNote, planClass && [". Its class is ", classLink(planClass.name), "."]];
  return [
    found.fault && faultBanners([found.fault]),
    statTiles([
      hostTile("Sent to", "pass", found.chosen.hosts, coverage),
      hostTile("Could run", "pale", found.able.hosts, coverage),
      hostTile("Unknown", "unknown", found.unknown, coverage),
      { label: "Peak", value: flops(found.chosen.flops), note: "of the processors it is sent to" },
    ]),
    card("Funnel", note, funnelChart(steps, coverage, planClass?.resource ?? "cpu")),
  ];
}

/**
 * @param {string} kind
 * @param {(coverage: Coverage, subject: string) => Content} report
 * @returns {(visit: Visit) => Promise<Content>}
 */
function funnelView(kind, report) {
  return async ({ subject, signal }) => {
    const freshness = new Freshness();
    const body = h("div", "stack");
    /** @param {Coverage} coverage */
    const show = (coverage) => fill(body, report(coverage, subject));
    await freshness.follow("coverage", { signal }, show);
    const top = heading(subject, kind, {
      aside: freshness.badge,
      parent: ["Classes and versions", address("classes")],
    });
    return [top, freshness.notices, body];
  };
}

export const planClass = funnelView("A plan class", classReport);
export const version = funnelView("An app version", versionReport);
