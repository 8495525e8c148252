import { address, amendAddress } from "../lib/address.js";
import { call } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { number, sourceName } from "../lib/format.js";
import * as blocks from "../parts/blocks.js";
import { icon } from "../parts/icons.js";
import { emptyFleet } from "../parts/reach.js";

const typingMilliseconds = 200;

/** @param {HostRow} host */
function hostRow(host) {
  const gpus = host.gpus.map(({ name, resource, count }) =>
    h(
      "div",
      "",
      blocks.resourceTag(resource, count > 1 ? `${count} × ${name}` : name || undefined),
    ),
  );
  return [
    h("a", { class: "row-link", href: address("hosts", host.id) }, `Host ${host.id}`),
    [host.cpu || "Not named", h("p", "note", host.os_name)],
    gpus.length > 0 ? gpus : h("span", "quiet", "None"),
    [
      blocks.timeAgo(host.last_seen),
      h("p", "note", host.synthetic ? "synthetic" : sourceName(host.source)),
    ],
  ];
}

/**
 * @param {HostPage} found
 * @param {string} q
 */
function pager({ page, page_size, total, total_is_exact }, q) {
  /**
   * @param {string} label
   * @param {number} target
   * @param {boolean} exists
   */
  const step = (label, target, exists) =>
    exists
      ? h("a", { class: "button", href: address("hosts", "", { q, page: target }) }, label)
      : h("span", { class: "button", "aria-disabled": "true" }, label);
  const pages = Math.ceil(total / page_size);
  return h(
    "nav",
    { class: "split", "aria-label": "Pages" },
    step("Previous", page - 1, page > 1),
    h("span", "note", `Page ${number(page)}${total_is_exact ? ` of ${number(pages)}` : ""}`),
    step("Next", page + 1, page < pages),
  );
}

/**
 * @param {HostPage} found
 * @param {string} q
 */
function results(found, q) {
  if (found.total === 0 && q === "") return emptyFleet();
  if (found.total === 0) {
    const hint = "Every word must be part of a CPU, GPU or system name. A number finds that host.";
    return blocks.emptyState("No host matches", h("p", "", hint));
  }
  if (found.hosts.length === 0) {
    const first = h("a", { href: address("hosts", "", { q }) }, "Go to the first page");
    return blocks.emptyState("The list is not that long", first);
  }
  const titles = ["Host", "CPU and system", "GPUs", "Last report"];
  return [
    found.hosts.some((host) => host.synthetic) &&
      blocks.syntheticBanner("Synthetic fleet", "The hosts marked so were"),
    h("div", "card flush host-list", blocks.table(titles, found.hosts.map(hostRow))),
    pager(found, q),
  ];
}

/** @param {Visit} visit */
export async function hosts({ query, signal }) {
  const list = h("div", "stack");
  const tally = h("span", { class: "note", role: "status" });
  const input = h("input", {
    type: "search",
    "aria-label": "Search hosts",
    placeholder: "CPU, GPU, system or number",
    maxlength: 60,
    value: query.get("q") ?? "",
  });
  let page = query.get("page") ?? "1";

  /** @param {AbortSignal} mine */
  const load = async (mine) => {
    const q = input.value.trim();
    /** @type {HostPage} */
    const found = await call("hosts", { signal: mine, query: { q, page } });
    const total = `${number(found.total)}${found.total_is_exact ? "" : "+"}`;
    tally.textContent = `${total} ${found.total === 1 ? "host" : "hosts"}`;
    fill(list, results(found, q));
  };
  const search = latest(signal, load, (error) => fill(list, blocks.errorBanner(error)));
  input.addEventListener("input", () => {
    page = "1";
    amendAddress(address("hosts", "", { q: input.value.trim() }));
    search(typingMilliseconds);
  });

  await search();
  return [
    blocks.heading("Hosts", "Each machine's last report, the newest machine first."),
    h("div", { class: "search", role: "search" }, icon("search"), input, tally),
    list,
  ];
}
