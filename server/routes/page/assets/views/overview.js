import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { fleetFlops, number } from "../lib/format.js";
import { card, countLink, errorBanner, groupLink, heading, quiet } from "../parts/blocks.js";
import { barChart, columnChart, ringChart, slicesOf, statTiles } from "../parts/charts.js";
import {
  causesCard,
  driverFailuresCard,
  findingsCard,
  trialsBeingCounted,
  trialsCard,
} from "../parts/failures.js";
import { Freshness } from "../parts/freshness.js";
import { classReachCard, emptyFleet, faultBanners, gapsCard, reachHero } from "../parts/reach.js";

/** @param {Census} census */
function censusTiles(census) {
  const labels = ["no GPU", "unknown"];
  const withGpu = { of: "census", is: "gpu", chart: "gpu_vendors", labels: JSON.stringify(labels) };
  const without = census.gpu_vendors
    .filter(({ label }) => labels.includes(label))
    .reduce((sum, { hosts }) => sum + hosts, 0);
  return statTiles([
    { label: "Hosts", value: groupLink(number(census.hosts), census.hosts, { of: "all" }) },
    { label: "With a GPU", value: countLink(census.hosts - without, census, withGpu) },
    { label: "GPU peak", value: fleetFlops(census.gpu_flops, census) },
    { label: "CPU peak", value: fleetFlops(census.cpu_flops, census) },
  ]);
}

const mostColumns = 7;

/** @param {Census} census */
function openclChart(census) {
  const slices = slicesOf(census, "opencl_versions").map((slice) => ({
    ...slice,
    label: slice.label.replace(/^OpenCL /, "").replace("no OpenCL", "none"),
    key: slice.key === "none" ? "none" : "pass",
  }));
  // Versions in order, then the hosts that have none.
  slices.sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  const fits = slices.length <= mostColumns && slices.every(({ label }) => label !== "unknown");
  return fits ? columnChart(slices, census) : barChart("opencl", slices, census);
}

/**
 * @param {Census} census
 * @param {CensusChart} chart
 */
const bars = (census, chart) =>
  census[chart].length > 0
    ? barChart(chart, slicesOf(census, chart), census)
    : quiet("None was reported.");

/** @param {Census} census */
const leadingCharts = (census) => [
  card(
    "GPU vendors",
    "Hosts with each; some have two",
    ringChart(slicesOf(census, "gpu_vendors"), census),
  ),
  card("OpenCL versions", "The highest that each host offers", openclChart(census)),
  card("GPU drivers", "The commonest releases", bars(census, "gpu_drivers")),
];

/** @param {Census} census */
const furtherCharts = (census) => [
  card("Sources", null, bars(census, "sources")),
  card("CPU vendors", null, bars(census, "cpu_vendors")),
  card("OpenCL CPU drivers", null, bars(census, "cpu_drivers")),
  card("Systems", null, bars(census, "systems")),
  card("Platforms", null, bars(census, "platforms")),
  card("GPU models", null, bars(census, "gpu_models")),
];

/** @param {Visit} visit */
export async function overview(visit) {
  const { signal } = visit;
  const freshness = new Freshness();
  const [hero, tiles, trials, drivers] = [h("div", "stack"), h("div"), h("div"), h("div")];
  const [leading, reach, further] = [h("div", "thirds"), h("div", "halves"), h("div", "thirds")];
  const [causes, findings] = [h("div", "stack"), h("div", "stack")];
  const body = h(
    "div",
    "stack",
    hero,
    tiles,
    leading,
    reach,
    causes,
    findings,
    h("div", "halves", trials, drivers),
    further,
  );
  trials.append(trialsBeingCounted());

  /** @param {Census} census */
  const showCensus = (census) => {
    if (census.hosts === 0) return fill(body, emptyFleet(visit));
    fill(tiles, censusTiles(census));
    fill(leading, leadingCharts(census));
    fill(drivers, driverFailuresCard(census));
    fill(further, furtherCharts(census));
  };
  /** @param {Coverage} coverage */
  const showCoverage = (coverage) => {
    fill(hero, faultBanners(coverage.faults), reachHero(coverage));
    fill(reach, classReachCard(coverage), gapsCard(coverage));
  };
  /** @param {FleetFindings} found */
  const showFindings = (found) => fill(findings, findingsCard(found));
  /** @param {Failures} failures */
  const onAnswer = (failures) => {
    fill(trials, trialsCard(failures));
    fill(causes, causesCard(failures.causes));
  };

  await Promise.all([
    freshness.follow("census", { signal }, showCensus),
    freshness.follow("coverage", { signal }, showCoverage),
    freshness.follow("findings", { signal }, showFindings),
    follow(
      "failures",
      { signal },
      { onAnswer, onError: (error, triesAgain) => triesAgain || fill(trials, errorBanner(error)) },
    ),
  ]);
  const lead = "What the fleet is made of, and how much of it the project reaches.";
  return [heading("Overview", lead, { aside: freshness.badge }), freshness.notices, body];
}
