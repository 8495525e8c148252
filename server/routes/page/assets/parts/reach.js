// Whom a project reaches, and whom it misses.
import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { labelFields } from "../lib/groups.js";
import * as blocks from "./blocks.js";
import { barRow, legend, meter, waffleChart } from "./charts.js";

const { banner, card, code, codeBlock, countLink, groupLink, quiet, withMore } = blocks;
const { countedHosts, fleetFlops, hostShare, platformName, resourceName } = format;

/** @param {string} word */
const forShell = (word) =>
  /^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {Visit} visit */
export function emptyFleet({ project, status }) {
  const home = location.origin + location.pathname;
  const store = `--db ${forShell(status?.store ?? "")}`;
  const arrival = project.is_gateway
    ? "A host appears here once it has called BOINC's scheduler through this gateway."
    : [
        "A host appears here once its owner adds the project ",
        code(home),
        " in BOINC, or runs this:",
      ];
  return blocks.emptyState(
    "No hosts yet",
    h("p", "", arrival),
    !project.is_gateway && codeBlock(`hostfit report ${forShell(home)}`),
    h("p", "", "To try the pages meanwhile, make up some hosts:"),
    codeBlock(
      `hostfit-server generate ${store} --hosts 1000 --project ${forShell(status?.folder ?? "")}`,
    ),
    h("p", "", "Or import the host export of a BOINC project, with its path in place of host.gz:"),
    codeBlock(`hostfit-server import ${store} host.gz`),
  );
}

/** @param {string[]} faults */
export const faultBanners = (faults) => faults.map((fault) => banner("fail", "alert", fault));

/**
 * Hosts that cannot be judged must not pass for hosts that get nothing.
 * @param {Coverage} coverage
 */
function headline(coverage) {
  const { served, unknown } = coverage;
  const verb = coverage.apps.length > 0 ? "get work" : "pass a class";
  const doubt = `The reports of ${hostShare(unknown, coverage)} lack a fact that decides it.`;
  if (unknown > served.hosts) {
    const known = served.hosts > 0 && ` At least ${hostShare(served.hosts, coverage)} do.`;
    const cure = " They are judged in full once they call this server.";
    return [
      h("h2", "", h("strong", "doubtful", "Unknown"), ` how many hosts ${verb}`),
      h("p", "note", doubt, known, cure),
    ];
  }
  const speed = `${fleetFlops(served.flops, coverage)} of the fleet's peak of ${fleetFlops(coverage.flops, coverage)}`;
  return [
    h(
      "h2",
      "",
      h("strong", "", hostShare(served.hosts, coverage)),
      ` of hosts ${verb}`,
      unknown > 0 && ", at least",
    ),
    h("p", "note", `That reaches ${speed}.`),
  ];
}

/** @param {Coverage} coverage */
export function reachHero(coverage) {
  /** @type {(label: string, hosts: number, key: string, is: Outcome) => import("./charts.js").Slice} */
  const slice = (label, hosts, key, is) => ({ label, hosts, key, group: { of: "reach", is } });
  const slices = [
    slice(coverage.apps.length > 0 ? "Served" : "Pass", coverage.served.hosts, "pass", "pass"),
    slice("Unknown: report lacks a fact", coverage.unknown, "unknown", "unknown"),
    slice("Unserved", coverage.unserved, "none", "fail"),
  ];
  return h(
    "section",
    { class: "card hero", "aria-label": "Coverage" },
    h("div", "", headline(coverage)),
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
  const rows = widest.map((each) =>
    barRow(classLink(each.name), each.reached.hosts, coverage, classMeter(each, coverage), {
      of: "class",
      class: each.name,
      is: "pass",
    }),
  );
  return card(
    "Reach of each class",
    "Hosts that pass; hatched where it is unknown",
    rows.length > 0
      ? withMore("classes", rows, classesShown, (some) => h("ul", "bars", some))
      : quiet("The project has no plan classes."),
  );
}

/**
 * @param {Gap} gap
 * @param {Extent} extent
 */
function gapFold(gap, extent) {
  const group = { of: "gap", resource: gap.resource, is: gap.kind };
  /** @param {"platforms" | "models"} part */
  const listed = (part) =>
    gap[part].map(({ label, hosts }, at) => [
      at > 0 && "; ",
      `${platformName(label)} (`,
      countLink(hosts, extent, { ...group, part, ...labelFields(gap[part], label) }),
      ")",
    ]);
  const [kind, hosts] = [resourceName(gap.resource), countedHosts(gap.hosts, extent)];
  const summaries = {
    no_build: `There is no ${kind} build for ${hosts}`,
    refused: `Every ${kind} build refuses ${hosts}`,
    no_driver: `The ${kind} has no working driver on ${hosts}`,
  };
  const idle = countLink(gap.idle_hosts, extent, { ...group, part: "idle" });
  return blocks.keyedFold(
    `${gap.kind} ${gap.resource}`,
    [
      h("span", { class: "keyed", "data-key": gap.resource }, summaries[gap.kind]),
      " ",
      gap.flops > 0 && h("span", "figures", fleetFlops(gap.flops, extent)),
    ],
    h("p", "note", idle, " of them get no other work. Platforms: ", listed("platforms"), "."),
    h("p", "note", "Models: ", listed("models"), "."),
    h("p", "", groupLink(`List the ${hosts}`, gap.hosts, group)),
  );
}

const gapsShown = 5;

/** @param {Coverage} coverage */
export function gapsCard(coverage) {
  // The groups with the most speed and those with the most hosts take turns.
  const bySpeed = coverage.gaps.toSorted((a, b) => b.flops - a.flops);
  const gaps = new Set(bySpeed.flatMap((gap, at) => [gap, coverage.gaps[at] ?? gap]));
  const folds = [...gaps].map((gap) => gapFold(gap, coverage));
  return card(
    "Unserved hardware",
    "Processors that get no work: the groups with the most speed, or the most hosts",
    folds.length > 0
      ? withMore("gaps", folds, gapsShown, (some) => h("div", "folds", some))
      : quiet("None is known."),
  );
}
