// One version's record in the fleet: its runs, its failures, and its speed against its rivals.
import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { versionPath } from "../lib/groups.js";
import { card, codeBlock, countLink, groupLink, quiet, table, tag } from "./blocks.js";

const { capitalised, countedHosts, hostCount, percent, versionLabel } = format;

const untimed = () => h("span", "quiet", "not timed");

/** @param {VersionFigures} figures */
export function stateTag({ state, rollout_percent }) {
  if (state === "rollout") return tag(`rollout ${rollout_percent}%`, "warning");
  if (state === "halted") return tag("halted", "fail");
  return state === "retired" && tag("retired");
}

/**
 * @param {VersionFigures} figures
 * @param {Extent} extent
 */
export function successRate(figures, extent) {
  if (typeof figures.success_rate !== "number") return h("span", "quiet", "no runs");
  const ran = { of: "record", version: versionPath(figures.app, figures), is: "ran" };
  return [
    h(
      "strong",
      figures.success_rate < 0.8 ? "poor" : "",
      extent.estimate && "≈",
      percent(figures.success_rate, 1),
    ),
    h("p", "note", "on ", groupLink(countedHosts(figures.hosts, extent), figures.hosts, ran)),
  ];
}

/**
 * @param {VersionFigures} figures
 * @param {FailureGroup} failure
 * @returns {Group}
 */
const hostsWith = (figures, { kind, subject, text }) => ({
  of: "symptom",
  version: versionPath(figures.app, figures),
  kind,
  subject,
  text,
});

/**
 * @param {VersionFigures} figures
 * @param {Extent} extent
 */
export function commonestFailure(figures, extent) {
  const [first] = figures.failures;
  if (!first) return null;
  const hosts = groupLink(
    countedHosts(first.hosts, extent),
    first.hosts,
    hostsWith(figures, first),
  );
  return [capitalised(first.text), h("p", "note", "on ", hosts)];
}

/** @param {Rivalry} rivalry */
const ratio = ({ speed_ratio }) => `${speed_ratio.toPrecision(speed_ratio < 100 ? 2 : 4)}×`;

/** @param {VersionFigures} figures */
export function speedAgainstRival({ rivals: [rival], platform, trials, jobs }) {
  const speed = jobs.flops ?? trials.flops;
  const elsewhere =
    rival && rival.platform !== platform ? ` for ${format.platformName(rival.platform)}` : "";
  const name =
    rival &&
    `${format.versionNumber(rival.version)} ${rival.plan_class || "(no class)"}${elsewhere}`;
  return [
    speed ? format.flops(speed) : untimed(),
    rival && h("p", "note", `${ratio(rival)} as fast as ${name}`),
  ];
}

/**
 * @param {VersionFigures} figures
 * @param {Extent} extent
 */
function runsCard(figures, extent) {
  /** @type {[string, RunFigures][]} */
  const kinds = [
    ["Trials", figures.trials],
    ["Real jobs", figures.jobs],
  ];
  const rows = kinds
    .filter(([, runs]) => runs.succeeded + runs.failed + runs.inconclusive > 0)
    .map(([name, { succeeded, failed, inconclusive, flops }]) => [
      name,
      ...[succeeded, failed, inconclusive].map((count) => hostCount(count, extent)),
      flops ? format.flops(flops) : untimed(),
    ]);
  if (rows.length === 0) return card("Runs", null, quiet("No host has reported a run of it yet."));
  const version = versionPath(figures.app, figures);
  /** @type {(hosts: number, is: string) => Content} */
  const link = (hosts, is) =>
    groupLink(countedHosts(hosts, extent), hosts, { of: "record", version, is });
  const note = [
    "It has run on ",
    link(figures.hosts, "ran"),
    ", and fails on ",
    link(figures.failing_hosts, "fails"),
  ];
  return card(
    "Runs",
    note,
    table(["Kind", ">Succeeded", ">Failed", ">Proved nothing", ">Median speed"], rows),
  );
}

/**
 * @param {VersionFigures} figures
 * @param {Rivalry} rival
 * @param {Extent} extent
 */
function fasterOn(figures, rival, extent) {
  const both = {
    of: "rivalry",
    version: versionPath(figures.app, figures),
    rival: versionPath(rival.app, rival),
    runs: rival.of_real_jobs ? "jobs" : "trials",
  };
  return [
    countLink(rival.faster_on, extent, { ...both, is: "faster" }),
    " of ",
    groupLink(countedHosts(rival.hosts, extent), rival.hosts, both),
  ];
}

/**
 * @param {VersionFigures} figures
 * @param {Extent} extent
 */
export function recordCards(figures, extent) {
  const failures = figures.failures.map((failure) => [
    [capitalised(failure.text), failure.example && codeBlock(failure.example)],
    hostCount(failure.runs, extent),
    countLink(failure.hosts, extent, hostsWith(figures, failure)),
    countLink(failure.refused_now, extent, { ...hostsWith(figures, failure), is: "refused" }),
  ]);
  const rivals = figures.rivals.map((rival) => [
    h("a", { href: address("versions", versionPath(rival.app, rival)) }, versionLabel(rival)),
    rival.of_real_jobs ? "real jobs" : "trials",
    `${ratio(rival)} as fast`,
    fasterOn(figures, rival, extent),
  ]);
  return [
    runsCard(figures, extent),
    failures.length > 0 &&
      card("Failures", null, table(["What happened", ">Runs", ">Hosts", ">Now refused"], failures)),
    rivals.length > 0 &&
      card(
        "Speed against its rivals",
        "On the hosts that have run both",
        table(["Rival", "Timed by", ">This version is", ">It is faster on"], rivals),
      ),
  ];
}
