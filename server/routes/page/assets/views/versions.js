// How each version fares: whom it is sent to, how its runs end, and how fast it is.
import { address } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { platformName, versionNumber } from "../lib/format.js";
import { versionPath } from "../lib/groups.js";
import { countLink, emptyState, errorBanner, heading, section, table } from "../parts/blocks.js";
import { gauge, meter } from "../parts/charts.js";
import { causesCard } from "../parts/failures.js";
import { Freshness } from "../parts/freshness.js";
import { emptyFleet } from "../parts/reach.js";
import { commonestFailure, speedAgainstRival, stateTag, successRate } from "../parts/record.js";
import { rolloutsCard } from "../parts/rollouts.js";

/**
 * @param {VersionFigures} figures
 * @param {Extent} extent
 */
function versionRow(figures, extent) {
  const version = versionPath(figures.app, figures);
  const name = `${versionNumber(figures.version)} ${figures.plan_class || "(no class)"}`;
  return [
    [
      h("a", { href: address("versions", version) }, name),
      " ",
      stateTag(figures),
      h("p", { class: "note", title: figures.platform }, platformName(figures.platform)),
    ],
    gauge(meter([{ hosts: figures.chosen, key: "pass" }], extent.hosts), figures.chosen, extent),
    countLink(figures.chosen, extent, { of: "version", version, is: "chosen" }),
    successRate(figures, extent),
    commonestFailure(figures, extent),
    speedAgainstRival(figures),
  ];
}

/** @param {VersionsReport} report */
function versionTables(report) {
  if (report.versions.length === 0) return emptyState("The project has no app versions yet");
  const titles = ["Version", "Share", ">Sent to", ">Succeeds", "Commonest failure", "Speed"];
  return [...Map.groupBy(report.versions, ({ app }) => app)].map(([app, all]) => {
    const rows = all.map((figures) => versionRow(figures, report));
    return section(`Versions of ${app}`, h("div", "card flush versions", table(titles, rows)));
  });
}

/** @param {Visit} visit */
export async function versions(visit) {
  const { signal } = visit;
  const freshness = new Freshness();
  const [tables, causes] = [h("div", "stack"), h("div", "stack")];
  /** @param {VersionsReport} report */
  const show = (report) =>
    fill(tables, report.hosts === 0 && emptyFleet(visit), versionTables(report));
  /** @param {Failures} failures */
  const onAnswer = (failures) => fill(causes, causesCard(failures.causes));
  const [rollouts] = await Promise.all([
    rolloutsCard(visit),
    freshness.follow("versions", { signal }, show),
    follow(
      "failures",
      { signal },
      { onAnswer, onError: (error, triesAgain) => triesAgain || fill(causes, errorBanner(error)) },
    ),
  ]);
  const lead = "Whom each one is sent to, how its trials and jobs end, and how fast it is.";
  return [
    heading("Versions", lead, { aside: freshness.badge }),
    freshness.notices,
    rollouts,
    tables,
    causes,
  ];
}
