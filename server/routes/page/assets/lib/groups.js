// The hosts behind a count: the address of their list, and its title.
import { capitalised, platformName, resourceName, versionNumber } from "./format.js";

/**
 * What names a version in an address: its folder below apps/.
 * @param {string} app
 * @param {VersionName} name
 */
export const versionPath = (app, { version, platform, plan_class }) =>
  `${app}/${versionNumber(version)}/${platform}${plan_class && `__${plan_class}`}`;

/**
 * What picks the hosts of one count of a list. "other" stands for all that the list does not name.
 * @param {Count[]} counts
 * @param {string} label
 * @returns {Record<string, string>}
 */
export function labelFields(counts, label) {
  if (label !== "other") return { label };
  const named = counts.map((each) => each.label).filter((each) => each !== "other");
  return { labels: JSON.stringify(named) };
}

/** @param {Group} group */
export function groupAddress(group) {
  const fields = Object.entries(group).map(([name, value]) => [name, String(value)]);
  return `#/hosts?${new URLSearchParams(fields)}`;
}

/**
 * @param {Record<string, string | undefined>} group
 * @param {Project} project
 * @returns {Record<string, Record<string, string>>}  By `of`, and then by `is`.
 */
function titles(group, project) {
  const name = group.class;
  const steps = project.classes.find((each) => each.name === name)?.requirements;
  const step = `“${steps?.[Number(group.step) - 1]?.text ?? `condition ${group.step}`}” of ${name}`;
  const kind = resourceName(group.resource ?? "");
  const version = group.version;
  const setup = [group.device, group.driver, group.driver_version].filter(Boolean).join(" ");
  const label = `counted under “${platformName(group.label ?? "other")}”`;
  const part = group.part && (group.part === "idle" ? ", with no other work" : `, ${label}`);
  const rival = `${group.rival} in ${group.runs}`;
  const cause = `“${group.text}”`;
  return {
    all: { "": "of the whole fleet" },
    synthetic: { "": "that were made up" },
    surveyed: { "": "that a survey has tried" },
    reach: {
      pass: project.apps.length > 0 ? "that get work" : "that pass a class",
      unknown: "whose report lacks a deciding fact",
      fail: project.apps.length > 0 ? "that get no work" : "that pass no class",
    },
    gap: {
      no_build: `with no build for their ${kind}${part ?? ""}`,
      refused: `whose ${kind} every build refuses${part ?? ""}`,
      no_driver: `whose ${kind} has no working driver${part ?? ""}`,
    },
    class: {
      pass: `that pass ${name}`,
      fail: `that ${name} refuses`,
      unknown: `that ${name} cannot judge`,
    },
    step: {
      refused: `that first fail at ${step}`,
      unknown: `whose report cannot answer ${step}`,
      remaining: `that remain after ${step}`,
      not_refused: `that remain after ${step}`,
      obstacle: `that fail ${step}`,
      only_obstacle: `that fail nothing but ${step}`,
    },
    version: {
      chosen: `that are sent ${version}`,
      able: `that could run ${version}`,
      outranked: `that could run ${version}, but get a better version`,
      unknown: `that ${version} cannot judge`,
      barred: `that the platform or the limits of ${version} shut out`,
      lacks_need: `that lack something that the files of ${version} need`,
      meets_needs: `that remain in the funnel of ${version}`,
    },
    failure: { "": `on which ${version} failed${setup && `, with ${setup}`}` },
    record: { ran: `that have run ${version}`, fails: `on which ${version} fails` },
    symptom: {
      "": `on which ${version} failed with ${group.text}`,
      refused: `on which ${version} failed with ${group.text}, and that it now refuses`,
    },
    rivalry: {
      "": `that have timed both ${version} and ${rival}`,
      faster: `on which ${version} is faster than ${rival}`,
    },
    effect: {
      gained: "that would gain with your draft",
      lost: "that would lose with your draft",
      changed: "that would get something else with your draft",
      unknown: "on which your draft's effect is unknown",
    },
    census: { "": label, gpu: "with a GPU" },
    finding: {
      "": group.code ? `with the finding “${group.text}”` : "with a finding",
      gain: `that would gain if this were mended: “${group.text}”`,
    },
    cause: {
      failing: `with the failure ${cause}`,
      refused: `that would be refused by the proposal for ${cause}`,
      left_without: `that would have no version for that processor after the proposal for ${cause}`,
      working: `that work, and yet would be refused by the proposal for ${cause}`,
      working_elsewhere: `that work, unlike those of ${cause}`,
    },
  };
}

/**
 * @param {Record<string, string>} group
 * @param {Project} project
 */
export function groupTitle(group, project) {
  const title = titles(group, project)[group.of ?? ""]?.[group.is ?? ""] ?? "in this group";
  const cause = group.cause ? ` ${capitalised(group.cause.replace(" -> ", " → "))}.` : "";
  return `Hosts ${title}.${cause}`;
}
