import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { bytes, capitalised, platformName, resourceName, versionNumber } from "../lib/format.js";
import { code, emptyState, fold, heading, quiet, section, tag } from "../parts/blocks.js";

/** @typedef {App["versions"][number] & {title: string}} Offer */

const hardwareOrder = ["cpu", "nvidia", "amd", "intel_gpu", "apple_gpu"];

/** @type {Record<string, Content>} Where a volunteer reads what the conditions ask about. */
const lookUps = {
  cpu: "BOINC's event log lists the CPU's features in its first lines.",
  nvidia: [
    "The command ",
    code("nvidia-smi"),
    " shows the card's name, its memory and the driver's version.",
  ],
};
const gpuLookUp =
  "BOINC's event log shows the card's memory, driver and OpenCL version in its first lines.";

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
const groupsOf = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];

/**
 * In "at least 1.2 (102)", the number in brackets is how an admin writes it.
 * @param {string} text
 */
const sentence = (text) => capitalised(text.replace(/(?: \(\d+\)|: required)$/, ""));

/** @param {string[]} texts */
const needList = (texts) =>
  texts.length > 0 &&
  h(
    "ul",
    "needs",
    texts.map((text) => h("li", "", sentence(text))),
  );

/**
 * The section's title names the kind of GPU. OpenCL and CUDA need saying only once, and not at all
 * beside their least version.
 * @param {PlanClass} planClass
 */
function worthSaying({ resource, requirements }) {
  /** @param {string} name */
  const first = (name) => requirements.find(({ tag }) => tag === name);
  /** @param {Requirement} each */
  const isNews = (each) => each === first(each.tag) && !first(`min_${each.tag}_version`);
  return requirements
    .filter((each) => !["opencl", "cuda"].includes(each.tag) || isNews(each))
    .filter((each) => each.tag !== "gpu_type" || !hardwareOrder.includes(resource))
    .map(({ text }) => text);
}

/**
 * What a version asks beyond its class.
 * @param {Offer} offer
 * @param {PlanClass} planClass
 */
function ownNeeds(offer, planClass) {
  const shared = planClass.requirements.map(({ text }) => text);
  const isPartial = !offer.halted && offer.rollout_percent !== null && offer.rollout_percent < 100;
  return [
    ...offer.requirements.map(({ text }) => text).filter((text) => !shared.includes(text)),
    offer.min_client && `BOINC ${offer.min_client} or later`,
    offer.max_client && `BOINC ${offer.max_client} or earlier`,
    offer.download_bytes > 100 * 2 ** 20 && `${bytes(offer.download_bytes)} of free disk space`,
    offer.beta && "test applications must be turned on",
    isPartial && `only ${offer.rollout_percent}% of computers get it so far`,
    offer.halted && "it is paused, so only computers that can run no other version get it",
  ].filter((text) => typeof text === "string");
}

/**
 * @param {PlanClass} planClass
 * @param {Offer[]} offers
 */
function classCard(planClass, offers) {
  const { name, faulty } = planClass;
  const alike = groupsOf(offers, (offer) => [offer.title, ...ownNeeds(offer, planClass)].join());
  const rows = alike.map((same) =>
    h(
      "li",
      "",
      h("strong", "", same[0]?.title),
      same.map((offer) => [tag(platformName(offer.platform)), " "]),
      same[0] && needList(ownNeeds(same[0], planClass)),
    ),
  );
  const needs =
    needList(worthSaying(planClass)) || quiet("Any will do, on a system that is listed below.");
  return h(
    "article",
    "card requirement",
    h("h3", "", name ? ["The ", code(name), " build"] : "The plain build"),
    faulty ? quiet("The project has to mend this build, and sends it to nobody for now.") : needs,
    rows.length > 0 && h("ul", "offers", rows),
  );
}

/** @param {string} resource */
function rank(resource) {
  return hardwareOrder.includes(resource) ? hardwareOrder.indexOf(resource) : hardwareOrder.length;
}

/** @param {Visit} visit */
export async function requirements({ project }) {
  const offers = project.apps.flatMap((app) =>
    app.versions
      .filter((each) => each.offered)
      .map((each) => ({
        ...each,
        title: `${app.friendly_name || app.name} ${versionNumber(each.version)}`,
      })),
  );
  /** @param {PlanClass} planClass */
  const offersOf = ({ name }) => offers.filter((offer) => offer.plan_class === name);
  /** @param {PlanClass[]} classes */
  const cards = (classes) =>
    h(
      "div",
      "requirements",
      classes.map((each) => classCard(each, offersOf(each))),
    );

  const plain = { name: "", resource: "cpu", faulty: false, requirements: [] };
  const used = [plain, ...project.classes].filter((each) => offersOf(each).length > 0);
  const unused = project.classes.filter((each) => !used.includes(each));
  const sorted = used.toSorted((a, b) => rank(a.resource) - rank(b.resource));
  const sections = groupsOf(sorted, (each) => each.resource).map((classes) => {
    const resource = classes[0]?.resource ?? "";
    const enough =
      classes.length > 1 && "It gets work if it meets all that one of these builds needs. ";
    const hint = h("p", "note", enough, lookUps[resource] ?? gpuLookUp);
    return section(`For your ${resourceName(resource)}`, hint, cards(classes));
  });
  const lead = [
    "Find your hardware below, or let this page ",
    h("a", { href: address("check") }, "check your computer"),
    ".",
  ];
  return [
    heading("Requirements", lead),
    sections.length > 0 ? sections : emptyState("This project offers no apps yet"),
    unused.length > 0 && fold("Classes that no app uses yet", cards(unused)),
  ];
}
