// One class or one version, with its funnel.
import { address } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { fleetFlops, hostShare, versionLabel } from "../lib/format.js";
import { versionPath } from "../lib/groups.js";
import { card, countLink, emptyState, heading, quiet } from "../parts/blocks.js";
import { barRow, meter, statTiles } from "../parts/charts.js";
import { Freshness } from "../parts/freshness.js";
import { funnelChart } from "../parts/funnel.js";
import { classLink, faultBanners } from "../parts/reach.js";
import { recordCards, stateTag } from "../parts/record.js";
import { rolloutsCard } from "../parts/rollouts.js";

const funnelNote = "Conditions in the order in which they decide, and the hosts left after each";

/**
 * @param {string} label
 * @param {string} key
 * @param {number} hosts
 * @param {Extent} extent
 * @param {Group} group
 */
function hostTile(label, key, hosts, extent, group) {
  const note = `${hostShare(hosts, extent)} of hosts`;
  return { label, key, value: countLink(hosts, extent, group), note };
}

/**
 * @param {ClassCoverage} planClass
 * @param {"remaining" | "not_refused"} staying
 */
const classSteps = ({ name, funnel }, staying) =>
  funnel.map((step, at) => {
    /** @param {string} is */
    const group = (is) => ({ of: "step", class: name, step: at + 1, is });
    const groups = {
      refused: group("refused"),
      unknown: group("unknown"),
      remaining: group(staying),
    };
    return { ...step, groups };
  });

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
  /** @param {Outcome} is */
  const group = (is) => ({ of: "class", class: name, is });
  const users = allVersions(coverage).filter((each) => each.plan_class === name);
  const rows = users.map((each) => {
    const href = address("versions", versionPath(each.app, each));
    const bar = meter([{ hosts: each.chosen.hosts, key: found.resource }], coverage.hosts);
    return barRow(
      h("a", { href }, `${each.app} ${versionLabel(each)}`),
      each.chosen.hosts,
      coverage,
      bar,
      { of: "version", version: versionPath(each.app, each), is: "chosen" },
    );
  });
  return [
    found.fault && faultBanners([found.fault]),
    statTiles([
      hostTile("Pass", "pass", found.reached.hosts, coverage, group("pass")),
      hostTile("Refused", "fail", found.refused, coverage, group("fail")),
      hostTile("Unknown", "unknown", found.unknown, coverage, group("unknown")),
      {
        label: "Peak",
        value: fleetFlops(found.reached.flops, coverage),
        note: "of the processors that pass",
      },
    ]),
    card(
      "Funnel",
      funnelNote,
      funnelChart(classSteps(found, "remaining"), coverage, found.resource),
    ),
    rows.length > 0
      ? card("Versions", "Hosts to which each is sent", h("ul", "bars", rows))
      : card("Versions", null, quiet("No version names this class.")),
  ];
}

/**
 * A version passes its class's funnel, what selection asks, its build's needs and its rivals.
 * @param {VersionCoverage} version
 * @param {import("../parts/funnel.js").Step[]} conditions  Its class's.
 * @param {Extent} extent
 * @param {(is: string, need?: number) => Group} group
 */
function versionSteps({ platform, able, chosen, unknown, needs }, conditions, extent, group) {
  const passing = conditions.at(-1)?.remaining ?? extent.hosts - extent.unreadable;
  const doubtful = conditions.reduce((sum, step) => sum + step.unknown, 0);
  const fitting = needs.reduce((sum, step) => sum + step.refused, able.hosts);
  const fits = {
    tag: "platform",
    text: `Platform ${platform}, the version's own limits and rollout, and the host's past failures`,
    refused: Math.max(passing + doubtful - fitting - unknown, 0),
    unknown,
    remaining: fitting,
    groups: {
      refused: group("barred"),
      unknown: group("unknown"),
      remaining: group("meets_needs"),
    },
  };
  const wins = {
    tag: "rank",
    text: "No other version is better",
    refused: able.hosts - chosen.hosts,
    unknown: 0,
    remaining: chosen.hosts,
    groups: { refused: group("outranked"), remaining: group("chosen") },
  };
  // Hosts that the class cannot judge stay in until the platform has had its say.
  let carried = 0;
  const carrying = conditions.map((step) => {
    carried += step.unknown;
    return { ...step, unknown: 0, remaining: step.remaining + carried };
  });
  const needed = needs.map((step, at) => ({
    ...step,
    groups: { refused: group("lacks_need", at + 1), remaining: group("meets_needs", at + 2) },
  }));
  return [...carrying, fits, ...needed, wins];
}

/**
 * @param {Coverage} coverage
 * @param {string} path
 */
function versionReport(coverage, path) {
  const found = allVersions(coverage).find((each) => versionPath(each.app, each) === path);
  if (!found) return emptyState("The project has no such version");
  const planClass = coverage.classes.find((each) => each.name === found.plan_class);
  /** @param {string} is */
  const group = (is, need = 1) => ({ of: "version", version: path, is, need });
  const conditions = planClass ? classSteps(planClass, "not_refused") : [];
  const steps = versionSteps(found, conditions, coverage, group);
  const note = [funnelNote, planClass && [". Its class is ", classLink(planClass.name), "."]];
  return [
    found.fault && faultBanners([found.fault]),
    statTiles([
      hostTile("Sent to", "pass", found.chosen.hosts, coverage, group("chosen")),
      hostTile("Could run", "pale", found.able.hosts, coverage, group("able")),
      hostTile("Unknown", "unknown", found.unknown, coverage, group("unknown")),
      {
        label: "Peak",
        value: fleetFlops(found.chosen.flops, coverage),
        note: "of the processors it is sent to",
      },
    ]),
    card("Funnel", note, funnelChart(steps, coverage, planClass?.resource ?? "cpu")),
  ];
}

/** @param {Visit} visit */
export async function planClass({ subject, signal }) {
  const freshness = new Freshness();
  const body = h("div", "stack");
  /** @param {Coverage} coverage */
  const show = (coverage) => fill(body, classReport(coverage, subject));
  await freshness.follow("coverage", { signal }, show);
  const top = heading(subject, "A plan class", {
    aside: freshness.badge,
    parent: ["Classes", address("classes")],
  });
  return [top, freshness.notices, body];
}

/** @param {Visit} visit */
export async function version(visit) {
  const { subject, signal } = visit;
  const freshness = new Freshness();
  const [reach, record, state] = [h("div", "stack"), h("div", "stack"), h("span")];
  /** @param {Coverage} coverage */
  const showReach = (coverage) => fill(reach, versionReport(coverage, subject));
  /** @param {VersionsReport} report */
  const showRecord = (report) => {
    const figures = report.versions.find((each) => versionPath(each.app, each) === subject);
    fill(state, figures && stateTag(figures));
    fill(record, figures && recordCards(figures, report));
  };
  const [rollout] = await Promise.all([
    rolloutsCard(visit, subject),
    freshness.follow("coverage", { signal }, showReach),
    freshness.follow("versions", { signal }, showRecord),
  ]);
  const top = heading(subject, ["An app version ", state], {
    aside: freshness.badge,
    parent: ["Versions", address("versions")],
  });
  return [top, freshness.notices, rollout, reach, record];
}
