// What goes wrong in the fleet: trials, proofs and drivers.
import { h } from "../lib/dom.js";
import {
  capitalised,
  counted,
  countedHosts,
  driverName,
  fleetFlops,
  number,
  percent,
  versionLabel,
} from "../lib/format.js";
import { versionPath } from "../lib/groups.js";
import {
  card,
  codeBlock,
  countLink,
  groupLink,
  keyedFold,
  quiet,
  table,
  tag,
  withCode,
  withMore,
} from "./blocks.js";
import { barChart, meter, slicesOf } from "./charts.js";

/** @param {{device: string, driver: string, driver_version: string}} setup */
export function setupLabel({ device, driver, driver_version }) {
  const driverLabel = `${driverName(driver)} ${driver_version}`.trim();
  return [device, driverLabel].filter(Boolean).join(", ");
}

/** @param {Failures["worst"][number]} count */
function trialRow(count) {
  const runs = count.failures + count.successes;
  const { app, device, driver, driver_version, failing_hosts: hosts } = count;
  const version = versionPath(app, count);
  const group = { of: "failure", version, device, driver, driver_version };
  const detail = [
    `${app} ${versionLabel(count)}, on `,
    groupLink(counted(hosts, "host"), hosts, group),
  ];
  return h(
    "li",
    "",
    h("span", "label", setupLabel(count), " ", h("span", "note", detail)),
    " ",
    h("span", "figures", `${number(count.failures)} of ${number(runs)}`),
    meter([{ hosts: count.failures, key: "fail" }], runs),
  );
}

/** @type {Record<FailureCause["blame"], [string, "warning" | "fail" | "unknown"]>} */
const blames = {
  hosts: ["has a proposal", "warning"],
  build: ["the build is at fault", "fail"],
  unknown: ["no common trait", "unknown"],
};

/** @param {FailureCause} cause */
function causeFold(cause) {
  /** @type {(is: string, hosts: number, text?: string) => Content} */
  const link = (is, hosts, text = counted(hosts, "host")) =>
    groupLink(text, hosts, { of: "cause", is, name: cause.name, text: cause.summary });
  const elsewhere = link("working_elsewhere", cause.working_elsewhere);
  const toll = [
    ["The condition would refuse ", link("refused", cause.refused_hosts)],
    [", and leave ", link("left_without", cause.left_without, number(cause.left_without))],
    " of them with no version for that processor. The version works on ",
    link("working", cause.working_hosts, number(cause.working_hosts)),
    [" of them, and on ", elsewhere, " besides."],
  ];
  const backing = [
    "It fails on ",
    link("failing", cause.failing_hosts),
    ` of ${counted(cause.accounts, "account")}`,
    cause.addresses > 0 && ` on ${counted(cause.addresses, "network")}`,
    !cause.paste && cause.working_elsewhere > 0 && [", and works on ", elsewhere],
    ".",
  ];
  /** @param {string} text */
  const sentence = (text) =>
    text && h("p", "", withCode(capitalised(text)), /[.:]$/.test(text) ? "" : ".");
  return keyedFold(
    cause.name,
    h("span", "", cause.summary, " ", tag(...blames[cause.blame])),
    h("p", "note", backing),
    cause.example && codeBlock(cause.example),
    sentence(cause.advice),
    sentence(cause.instruction),
    cause.paste && codeBlock(cause.paste),
    sentence(cause.then),
    cause.paste && h("p", "", toll),
  );
}

/** @param {FailureCause[]} causes */
export function causesCard(causes) {
  if (causes.length === 0) return null;
  return card(
    "Why versions fail",
    "Nothing is excluded until you paste a proposal into the project",
    withMore("causes", causes.map(causeFold), 4, (some) => h("div", "folds", some)),
  );
}

const trialsTitle = "Failed trials and jobs";

export const trialsBeingCounted = () => card(trialsTitle, null, quiet("Counting trials…"));

/** @param {Failures} failures */
export function trialsCard({ successes, failures, worst }) {
  const runs = successes + failures;
  if (runs === 0)
    return card(trialsTitle, null, quiet("No host has reported a trial or a job yet."));
  return card(
    trialsTitle,
    `${number(failures)} of ${counted(runs, "run")} failed (${percent(failures, runs)})`,
    withMore("failures", worst.map(trialRow), 5, (some) => h("ul", "bars", some)),
  );
}

/** @param {Census} census */
export function driverFailuresCard(census) {
  const counts = [...slicesOf(census, "failed_proofs"), ...slicesOf(census, "failed_drivers")];
  const slices = counts
    .toSorted((a, b) => b.hosts - a.hosts)
    .map((each) => ({ ...each, key: "fail" }));
  return card(
    "Failed drivers",
    "Those that did not load, or could not run a kernel",
    counts.length > 0 ? barChart("failed drivers", slices, census) : quiet("None was reported."),
  );
}

/** @param {FleetFindings} found */
export function findingsCard(found) {
  if (found.surveyed_hosts === 0) return null;
  const rows = found.findings.map(({ code, title, hosts, gain, estimated_hosts }) => {
    const gained = { ...found, estimate: found.estimate || estimated_hosts > 0 };
    const group = { of: "finding", code, text: title };
    const helped = gain.hosts > 0 ? countedHosts(gain.hosts, gained) : "nothing";
    return [
      title,
      countLink(hosts, found, group),
      groupLink(helped, gain.hosts, { ...group, is: "gain" }),
      gain.flops > 0 && fleetFlops(gain.flops, gained),
    ];
  });
  const troubled = groupLink(
    countedHosts(found.hosts_with_findings, found),
    found.hosts_with_findings,
    { of: "finding" },
  );
  const titles = ["Finding", ">Hosts", ">Mending it helps", ">Speed gained"];
  return card(
    "What surveys found",
    [
      "Surveys tried ",
      groupLink(countedHosts(found.surveyed_hosts, found), found.surveyed_hosts, {
        of: "surveyed",
      }),
      ", and found a problem on ",
      troubled,
    ],
    rows.length > 0 && withMore("findings", rows, 6, (some) => table(titles, some)),
    found.findings.some((each) => each.estimated_hosts > 0) &&
      h("p", "note", "A gain is an estimate where a GPU has no driver that could describe it."),
  );
}
