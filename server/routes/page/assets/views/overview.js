import { fill, h } from "../lib/dom.js";
import { flops, hostCount, number } from "../lib/format.js";
import { follow } from "../lib/survey.js";
import { card, errorBanner, heading, quiet } from "../parts/blocks.js";
import { barChart, columnChart, keyOf, ringChart, statTiles } from "../parts/charts.js";
import { driverFailuresCard, trialsBeingCounted, trialsCard } from "../parts/failures.js";
import { Freshness } from "../parts/freshness.js";
import { classReachCard, emptyFleet, faultBanners, gapsCard, reachHero } from "../parts/reach.js";

/** @param {Census} census */
function censusTiles(census) {
  const without = census.gpu_vendors
    .filter(({ label }) => label === "no GPU" || label === "unknown")
    .reduce((sum, { hosts }) => sum + hosts, 0);
  return statTiles([
    { label: "Hosts", value: number(census.hosts) },
    { label: "With a GPU", value: hostCount(census.hosts - without, census) },
    { label: "GPU peak", value: flops(census.gpu_flops) },
    { label: "CPU peak", value: flops(census.cpu_flops) },
  ]);
}

const mostColumns = 7;

/** @param {Census} census */
function openclChart(census) {
  const slices = census.opencl_versions.map(({ label, hosts }) => ({
    label: label.replace(/^OpenCL /, "").replace("no OpenCL", "none"),
    hosts,
    key: keyOf(label) === "none" ? "none" : "pass",
  }));
  // Versions in order, then the hosts that have none.
  slices.sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
  const fits = slices.length <= mostColumns && slices.every(({ label }) => label !== "unknown");
  if (fits) return columnChart(slices, census);
  return barChart(slices, census, (label) => (/^\d/.test(label) ? "pass" : "none"));
}

/**
 * @param {Count[]} counts
 * @param {Census} census
 */
const topBars = (counts, census) =>
  counts.length > 0 ? barChart(counts.slice(0, 7), census) : quiet("None was reported.");

/** @param {Census} census */
const leadingCharts = (census) => [
  card("GPU vendors", "Hosts with each; some have two", ringChart(census.gpu_vendors, census)),
  card("OpenCL versions", "The highest that each host offers", openclChart(census)),
  card("GPU drivers", "The commonest releases", topBars(census.gpu_drivers, census)),
];

/** @param {Census} census */
const furtherCharts = (census) => [
  card("Sources", null, topBars(census.sources, census)),
  card("CPU vendors", null, topBars(census.cpu_vendors, census)),
  card("OpenCL CPU drivers", null, topBars(census.cpu_drivers, census)),
  card("Systems", null, topBars(census.systems, census)),
  card("Platforms", null, topBars(census.platforms, census)),
  card("GPU models", null, topBars(census.gpu_models, census)),
];

/** @param {Visit} visit */
export async function overview({ signal }) {
  const freshness = new Freshness();
  const [hero, tiles, trials, drivers] = [h("div", "stack"), h("div"), h("div"), h("div")];
  const [leading, reach, further] = [h("div", "thirds"), h("div", "halves"), h("div", "thirds")];
  const body = h(
    "div",
    "stack",
    hero,
    tiles,
    leading,
    reach,
    h("div", "halves", trials, drivers),
    further,
  );
  trials.append(trialsBeingCounted());

  /** @param {Census} census */
  const showCensus = (census) => {
    if (census.hosts === 0) return fill(body, emptyFleet());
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
  /** @param {Failures} failures */
  const onAnswer = (failures) => fill(trials, trialsCard(failures));

  await Promise.all([
    freshness.follow("census", { signal }, showCensus),
    freshness.follow("coverage", { signal }, showCoverage),
    follow(
      "failures",
      { signal },
      { onAnswer, onError: (error) => fill(trials, errorBanner(error)) },
    ),
  ]);
  const lead = "What the fleet is made of, and how much of it the project reaches.";
  return [heading("Overview", lead, { aside: freshness.badge }), freshness.notices, body];
}
