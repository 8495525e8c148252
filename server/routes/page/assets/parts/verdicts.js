// How one machine fares on each condition of each class.
import { h } from "../lib/dom.js";
import { capitalised } from "../lib/format.js";
import { code, fold, mark, quiet, table, tag } from "./blocks.js";
import { wayOut } from "./selections.js";

/** @param {Finding[]} findings */
function findingTable(findings) {
  const rows = findings.map((finding) => [
    h(
      "span",
      { class: "marked", title: finding.tag },
      mark(finding.outcome),
      capitalised(finding.subject),
    ),
    finding.need,
    finding.have,
  ]);
  return findings.length > 0 && table(["Condition", "Needs", "Has"], rows);
}

/** @param {Verdict["devices"][number]} device */
function deviceFindings(device) {
  const title = h("h3", "", device.name, " ", device.chosen && tag("chosen", "pass"));
  return [title, findingTable(device.findings)];
}

/** @param {Verdict} verdict */
function verdictRow(verdict) {
  const chosen = verdict.devices.find((device) => device.chosen);
  const passing = chosen ? `Passes on ${chosen.name}` : "Passes";
  const gist = verdict.outcome === "pass" ? passing : capitalised(verdict.reason);
  const isBare = verdict.findings.length === 0 && verdict.devices.length === 0;
  return fold(
    [mark(verdict.outcome), code(verdict.name), " ", h("span", "gist", gist)],
    h(
      "div",
      "stack",
      findingTable(verdict.findings),
      verdict.devices.map(deviceFindings),
      isBare && quiet("This class has no conditions to show."),
      verdict.repairs.map((repair) => h("p", "note", capitalised(repair))),
      verdict.way_out && wayOut(verdict.way_out),
    ),
  );
}

const outcomeOrder = { pass: 0, unknown: 1, fail: 2 };

/** @param {Verdict[]} verdicts */
export function verdictList(verdicts) {
  if (verdicts.length === 0) return quiet("The project has no plan classes.");
  const sorted = verdicts.toSorted((a, b) => outcomeOrder[a.outcome] - outcomeOrder[b.outcome]);
  return h("div", "card verdicts", sorted.map(verdictRow));
}
