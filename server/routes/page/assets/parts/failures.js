// What goes wrong in the fleet: trials, proofs and drivers.
import { h } from "../lib/dom.js";
import { counted, driverName, number, percent, versionLabel } from "../lib/format.js";
import { card, codeBlock, fold, quiet, tag } from "./blocks.js";
import { barChart, meter } from "./charts.js";

/** @param {{device: string, driver: string, driver_version: string}} setup */
export function setupLabel({ device, driver, driver_version }) {
  const driverLabel = `${driverName(driver)} ${driver_version}`.trim();
  return [device, driverLabel].filter(Boolean).join(", ");
}

/** @param {Failures["worst"][number]} count */
function trialRow(count) {
  const runs = count.failures + count.successes;
  const detail = `${count.app} ${versionLabel(count)}, on ${counted(count.failing_hosts, "host")}`;
  return h(
    "li",
    "",
    h("span", "label", setupLabel(count), " ", h("span", "note", detail)),
    " ",
    h("span", "figures", `${number(count.failures)} of ${number(runs)}`),
    meter([{ hosts: count.failures, key: "fail" }], runs),
  );
}

/** @param {Failures["exclusions"][number]} proposal */
function proposalFold(proposal) {
  const { first_driver: first, last_driver: last } = proposal;
  const range = first === last ? first : `${first} to ${last}`;
  const backing = [
    `It fails on ${counted(proposal.failing_hosts, "host")} of ${counted(proposal.accounts, "account")}`,
    ` on ${counted(proposal.addresses, "network")}, and works on ${number(proposal.working_hosts)}.`,
    ` Nothing is excluded until you paste this into ${proposal.plan_class}.`,
  ];
  return fold(
    h(
      "span",
      "",
      tag("proposed exclusion", "warning"),
      " ",
      setupLabel({ ...proposal, driver_version: range }),
    ),
    h("p", "note", backing),
    codeBlock(proposal.xml),
  );
}

const trialsTitle = "Failed trials";

export const trialsBeingCounted = () => card(trialsTitle, null, quiet("Counting trials…"));

/** @param {Failures} failures */
export function trialsCard({ successes, failures, worst, exclusions }) {
  const runs = successes + failures;
  if (runs === 0) return card(trialsTitle, null, quiet("No host has reported a trial run yet."));
  return card(
    trialsTitle,
    `${number(failures)} of ${counted(runs, "run")} failed (${percent(failures, runs)})`,
    h("ul", "bars", worst.map(trialRow)),
    exclusions.length > 0 && h("div", "folds", exclusions.map(proposalFold)),
  );
}

/** @param {Census} census */
export function driverFailuresCard(census) {
  const counts = [...census.failed_proofs, ...census.failed_drivers];
  const largest = counts.toSorted((a, b) => b.hosts - a.hosts).slice(0, 8);
  return card(
    "Failed drivers",
    "Those that did not load, or could not run a kernel",
    counts.length > 0 ? barChart(largest, census, () => "fail") : quiet("None was reported."),
  );
}
