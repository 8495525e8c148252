import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { capitalised, platformName, versionNumber } from "../lib/format.js";
import { code, emptyState, heading, quiet, resourceTag, section, tag } from "../parts/blocks.js";

/**
 * One line for each version number: the systems for which it is built.
 * @param {App[]} apps
 * @param {string} planClass
 */
function offers(apps, planClass) {
  return apps.flatMap((app) => {
    const built = app.versions.filter((each) => each.offered && each.plan_class === planClass);
    return [...new Set(built.map((each) => each.version))].map((number) => {
      const same = built.filter((each) => each.version === number);
      const systems = same.map(
        (each) => platformName(each.platform) + (each.beta ? " (beta)" : ""),
      );
      const title = `${app.friendly_name || app.name} ${versionNumber(number)}`;
      return h(
        "li",
        "",
        h("strong", "", title),
        " ",
        systems.map((system) => [tag(system), " "]),
      );
    });
  });
}

/** @param {PlanClass["requirements"][number]} requirement */
function requirementRow({ text }) {
  // In "at least 1.2 (102)", the number in brackets is how an admin writes it.
  const [, subject = text, need] = /^(.*?): (.*?)(?: \(\d+\))?$/s.exec(text) ?? [];
  const detail = need !== undefined && need !== "required" && [": ", h("strong", "", need)];
  return h("li", "", capitalised(subject), detail);
}

/**
 * @param {PlanClass} planClass
 * @param {HTMLElement[]} offered
 */
function classCard({ name, resource, faulty, requirements }, offered) {
  const needs =
    requirements.length > 0
      ? h("ul", "needs", requirements.map(requirementRow))
      : quiet("Any computer of a listed system will do.");
  return h(
    "article",
    "card requirement",
    h("header", "split", h("h3", "", name ? code(name) : "Plain build"), resourceTag(resource)),
    faulty ? quiet("This class has a mistake in it, and takes no computer for now.") : needs,
    offered.length > 0 && h("ul", "offers", offered),
  );
}

/** @param {Visit} visit */
export async function requirements({ project }) {
  const plain = { name: "", resource: "cpu", faulty: false, requirements: [] };
  const all = [plain, ...project.classes].map((each) => ({
    each,
    offered: offers(project.apps, each.name),
  }));
  const used = all.filter(({ offered }) => offered.length > 0);
  const unused = all.filter(({ each, offered }) => offered.length === 0 && each !== plain);
  /** @param {typeof all} list */
  const cards = (list) =>
    h(
      "div",
      "requirements",
      list.map(({ each, offered }) => classCard(each, offered)),
    );
  const lead = [
    "What a computer needs for each build. One match is enough; to be sure, ",
    h("a", { href: address("check") }, "check yours"),
    ".",
  ];
  return [
    heading("Requirements", lead),
    used.length > 0
      ? section("On offer", cards(used))
      : emptyState("This project offers no apps yet"),
    unused.length > 0 && section("Classes that no app uses yet", cards(unused)),
  ];
}
