// The small pieces that every view is made of.
import { address } from "../lib/address.js";
import { h } from "../lib/dom.js";
import { ago, capitalised, hostCount, resourceName } from "../lib/format.js";
import { groupAddress } from "../lib/groups.js";
import { icon } from "./icons.js";

/**
 * @param {string} title
 * @param {Content} lead
 * @param {{aside?: Content, parent?: [label: string, href: string]}} [extras]
 */
export function heading(title, lead, { aside, parent } = {}) {
  return h(
    "div",
    "heading",
    h(
      "div",
      "",
      parent && h("a", { class: "parent", href: parent[1] }, icon("arrow"), parent[0]),
      h("h1", { tabindex: -1 }, title),
      lead && h("p", "lead", lead),
    ),
    aside,
  );
}

/**
 * @param {string} title
 * @param {Content} note
 * @param {Content[]} content
 */
export function card(title, note, ...content) {
  const head = h("header", "", h("h2", "", title), note && h("p", "note", note));
  return h("section", { class: "card", "aria-label": title }, head, content);
}

/**
 * @param {string} title
 * @param {Content[]} content
 */
export function section(title, ...content) {
  return h("section", { class: "stack", "aria-label": title }, h("h2", "rule", title), content);
}

/**
 * @param {string} title
 * @param {Content[]} content
 */
export function emptyState(title, ...content) {
  return h("div", "empty", h("h2", "", title), content);
}

/** @param {Content[]} content */
export const quiet = (...content) => h("p", "quiet", content);

/** @param {string} text */
export const code = (text) => h("code", "", text);

/** @param {string} text */
export const codeBlock = (text) => h("pre", "", text);

/**
 * @param {string} text
 * @param {Outcome | "warning" | "plain"} [tone]
 */
export const tag = (text, tone = "plain") => h("span", `tag ${tone}`, text);

/**
 * @param {string} label
 * @param {() => void} onPress
 */
export function button(label, onPress) {
  const element = h("button", { type: "button", class: "button" }, label);
  element.addEventListener("click", onPress);
  return element;
}

const outcomeWords = { pass: "passes", fail: "fails", unknown: "unknown" };

/** @param {Outcome} outcome */
export function mark(outcome) {
  const label = outcomeWords[outcome];
  const attributes = { class: `mark ${outcome}`, role: "img", "aria-label": label, title: label };
  return h("span", attributes, icon(outcome));
}

/**
 * A resource's name, in the colour that it has in every chart.
 * @param {string} resource
 * @param {string} [label]
 */
export function resourceTag(resource, label = resourceName(resource)) {
  return h("span", { class: "keyed", "data-key": resource }, label);
}

/**
 * @param {"warning" | "fail" | "unknown"} tone
 * @param {import("./icons.js").IconName} picture
 * @param {Content[]} content
 */
export function banner(tone, picture, ...content) {
  return h("div", `banner ${tone}`, icon(picture), h("div", "", content));
}

/**
 * @param {unknown} error
 * @param {Content[]} details
 */
export function errorBanner(error, ...details) {
  const message = error instanceof Error ? error.message : String(error);
  const element = banner("fail", "alert", capitalised(message), details);
  element.setAttribute("role", "alert");
  return element;
}

/**
 * @param {string} title
 * @param {Content} which  Such as "These hosts were".
 */
export function syntheticBanner(title, which) {
  const text = [" ", which, " made up by ", code("hostfit-server generate"), "."];
  return banner("warning", "flask", h("strong", "", `${title}.`), text);
}

/**
 * A list of named facts. One whose value is false or empty is left out; null shows as unknown.
 * @param {[string, Content][]} pairs
 */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === null);
  const rows = given.map(([name, value]) =>
    h("div", "", h("dt", "", name), h("dd", "", value ?? h("span", "quiet", "unknown"))),
  );
  return h("dl", "facts", rows);
}

/**
 * On a phone each row becomes a block, and each cell shows its column's title.
 * @param {string[]} titles  One that starts with ">" heads a column of figures.
 * @param {Content[][]} rows
 */
export function table(titles, rows) {
  const columns = titles.map((title) => ({
    label: title.replace(/^>/, ""),
    class: title.startsWith(">") ? "figure" : undefined,
  }));
  const head = columns.map((column) =>
    h("th", { scope: "col", class: column.class }, column.label),
  );
  /** @param {Content[]} cells */
  const row = (cells) =>
    columns.map((column, at) =>
      h("td", { class: column.class, "data-label": column.label }, h("div", "", cells[at])),
    );
  const body = rows.map((cells) => h("tr", "", row(cells)));
  return h("table", "", h("thead", "", h("tr", "", head)), h("tbody", "", body));
}

/**
 * @param {Content} summary
 * @param {Content[]} content
 */
export const fold = (summary, ...content) => h("details", "", h("summary", "", summary), content);

/**
 * A fold that stays open when its summary changes.
 * @param {string} key
 * @param {Content} summary
 * @param {Content[]} content
 */
export const keyedFold = (key, summary, ...content) =>
  h("details", { "data-fold": key }, h("summary", "", summary), content);

/**
 * The first `shown` items, and a fold with the rest.
 * @template Item
 * @param {string} key
 * @param {Item[]} items
 * @param {number} shown
 * @param {(items: Item[]) => Content} list
 */
export function withMore(key, items, shown, list) {
  // A fold for one item would take as much room as the item.
  const rest = items.length > shown + 1 ? items.slice(shown) : [];
  const first = list(items.slice(0, items.length - rest.length));
  return [first, rest.length > 0 && keyedFold(key, `${rest.length} more`, list(rest))];
}

/**
 * A count that leads to its hosts, if it has any.
 * @param {Content} text
 * @param {number} hosts
 * @param {Group} [group]
 */
export const groupLink = (text, hosts, group) =>
  group && hosts > 0 ? h("a", { class: "hosts", href: groupAddress(group) }, text) : text;

/**
 * @param {number} hosts
 * @param {Extent} extent
 * @param {Group} [group]
 */
export const countLink = (hosts, extent, group) =>
  groupLink(hostCount(hosts, extent), hosts, group);

/**
 * The server puts commands between backticks, and spells out lines for BOINC's cc_config.xml.
 * @param {string} text
 */
export function withCode(text) {
  return text.split(/(`[^`]+`|<exclude_gpu>.*<\/exclude_gpu>)/).map((piece, at) => {
    if (at % 2 === 0) return piece;
    if (piece.startsWith("`")) return code(piece.slice(1, -1));
    return codeBlock(piece.replaceAll("</exclude_gpu><", "</exclude_gpu>\n<"));
  });
}

/**
 * @template {string} Value
 * @param {string} label
 * @param {[Value, string][]} options
 * @param {Value} chosen
 * @param {(value: Value) => void} onChoose
 */
export function radioSwitch(label, options, chosen, onChoose) {
  const choices = options.map(([value, text]) => {
    const input = h("input", { type: "radio", name: label, checked: value === chosen });
    input.addEventListener("change", () => onChoose(value));
    return h("label", "", input, text);
  });
  return h("div", { class: "switch", role: "radiogroup", "aria-label": label }, choices);
}

/** @param {number} unixTime */
export function timeAgo(unixTime) {
  const date = new Date(unixTime * 1000);
  const attributes = { datetime: date.toISOString(), title: date.toLocaleString() };
  return h("time", attributes, ago(Date.now() / 1000 - unixTime));
}

/**
 * @param {SampleHost[]} samples
 * @param {string} [draft]  What a draft is compared by, if the hosts are to be shown with it.
 */
export function sampleLinks(samples, draft = "") {
  const items = samples.map(({ id, description }) =>
    h("li", "", h("a", { href: address("hosts", id, { draft }) }, `Host ${id}`), " ", description),
  );
  return h("ul", "samples", items);
}
