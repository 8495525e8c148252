import { address, amendAddress } from "../lib/address.js";
import { call } from "../lib/api.js";
import { fill, h, latest } from "../lib/dom.js";
import { draftFile } from "../lib/draft.js";
import { countedHosts, number, sourceName } from "../lib/format.js";
import { groupAddress, groupTitle } from "../lib/groups.js";
import * as blocks from "../parts/blocks.js";
import { Freshness } from "../parts/freshness.js";
import { icon } from "../parts/icons.js";
import { emptyFleet } from "../parts/reach.js";

const typingMilliseconds = 200;
/** A number that is marked as a host's. One that stands alone may also be part of a name. */
const hostNumber = /^(?!\d)(boinc(['’]s)?)?\s*(host)?\s*(id)?\s*#?\d+$/i;

/** @typedef {{rows: HostRow[], page: number, page_size: number, listed: number}} Listing */

/**
 * @param {HostRow} host
 * @param {string} draft  What a draft is compared by, if the hosts are shown with one.
 */
function hostRow(host, draft) {
  const gpus = host.gpus.map(({ name, resource, count }) =>
    h(
      "div",
      "",
      blocks.resourceTag(resource, count > 1 ? `${count} × ${name}` : name || undefined),
    ),
  );
  return [
    [
      h("a", { class: "row-link", href: address("hosts", host.id, { draft }) }, `Host ${host.id}`),
      host.boinc_id > 0 && h("p", "note", `BOINC's ${host.boinc_id}`),
    ],
    [host.cpu || "Not named", h("p", "note", host.os_name)],
    gpus.length > 0 ? gpus : h("span", "quiet", "None"),
    [
      blocks.timeAgo(host.last_seen),
      h("p", "note", host.synthetic ? "synthetic" : sourceName(host.source)),
    ],
  ];
}

/**
 * @param {Listing} listing
 * @param {(page: number) => string} addressOf
 * @param {{isWhole: boolean, draft?: string}} options
 */
function hostList({ rows, page, page_size, listed }, addressOf, { isWhole, draft = "" }) {
  if (rows.length === 0) {
    const first = h("a", { href: addressOf(1) }, "Go to the first page");
    return blocks.emptyState("The list is not that long", first);
  }
  /** @type {(label: string, target: number, exists: boolean) => HTMLElement} */
  const step = (label, target, exists) =>
    exists
      ? h("a", { class: "button", href: addressOf(target) }, label)
      : h("span", { class: "button", "aria-disabled": "true" }, label);
  const pages = Math.ceil(listed / page_size);
  const titles = ["Host", "CPU and system", "GPUs", "Last report"];
  return [
    rows.some((host) => host.synthetic) &&
      blocks.syntheticBanner("Synthetic fleet", "The hosts marked so were"),
    h(
      "div",
      "card flush host-list",
      blocks.table(
        titles,
        rows.map((row) => hostRow(row, draft)),
      ),
    ),
    h(
      "nav",
      { class: "split", "aria-label": "Pages" },
      step("Previous", page - 1, page > 1),
      h("span", "note", `Page ${number(page)}${isWhole ? ` of ${number(pages)}` : ""}`),
      step("Next", page + 1, page < pages),
    ),
  ];
}

/**
 * @param {HostGroup} found
 * @param {(page: number) => string} addressOf
 * @param {string} [draft]
 */
function groupList(found, addressOf, draft) {
  if (found.total === 0 && found.estimate) return blocks.quiet("Looking through all hosts…");
  const isCut = !found.estimate && found.listed < found.total;
  return [
    hostList(found, addressOf, { isWhole: !found.estimate, draft }),
    isCut && blocks.quiet(`Only the newest ${number(found.listed)} are listed.`),
  ];
}

/**
 * The hosts behind a count.
 * @param {Visit} visit
 */
async function groupView({ project, query, signal }) {
  const group = Object.fromEntries(query);
  const draft = group.of === "effect" ? (group.compare ?? "versions") : "";
  const freshness = new Freshness();
  const body = h("div", "stack");
  /** @param {number} page */
  const addressOf = (page) => groupAddress({ ...group, of: group.of ?? "", page });
  /** @param {HostGroup} found */
  const show = (found) =>
    fill(
      body,
      h("h2", "tally", countedHosts(found.total, found)),
      (found.total > 0 || found.estimate) && groupList(found, addressOf, draft),
    );
  const options = { signal, query: group, body: draft ? await draftFile(signal) : undefined };
  await freshness.follow(draft ? "draft-group" : "group", options, show);
  /** @type {[string, string]} */
  const parent = draft
    ? ["What if", address("what-if", "", { compare: draft })]
    : ["All hosts", address("hosts")];
  const extras = { aside: freshness.badge, parent };
  return [blocks.heading("Hosts", groupTitle(group, project), extras), freshness.trouble, body];
}

function noMatch() {
  const hint =
    "Every word must be part of the name of a CPU, GPU, system or driver, or name a class that the host passes. A number also finds the host with that id, here or in BOINC.";
  return blocks.emptyState("No host matches", h("p", "", hint));
}

/** @param {Visit} visit */
export async function hosts(visit) {
  const { query, signal } = visit;
  if (query.has("of")) return groupView(visit);
  const list = h("div", "stack");
  const tally = h("span", { class: "note", role: "status" });
  const freshness = new Freshness();
  const input = h("input", {
    type: "search",
    "aria-label": "Search hosts",
    placeholder: "CPU, GPU, system, driver, class or id",
    value: query.get("q") ?? "",
  });
  let page = query.get("page") ?? "1";

  /** @param {AbortSignal} mine */
  const load = async (mine) => {
    const q = input.value.trim();
    /** @param {number} target */
    const addressOf = (target) => address("hosts", "", { q, page: target });
    /** @param {HostPage} found */
    const showNamed = ({ hosts: rows, total, total_is_exact: isWhole, ...rest }) => {
      tally.textContent = `${number(total)}${isWhole ? "" : "+"} ${total === 1 ? "host" : "hosts"}`;
      if (total === 0) fill(list, q === "" ? emptyFleet(visit) : noMatch());
      else fill(list, hostList({ ...rest, rows, listed: total }, addressOf, { isWhole }));
    };
    const askStore = (words = q) => call("hosts", { signal: mine, query: { q: words, page } });
    // The list says "BOINC's 38", which the store knows as "BOINC 38".
    if (q === "" || hostNumber.test(q)) return showNamed(await askStore(q.replace(/['’]s/i, "")));

    // The store finds names at once. Drivers and classes take a walk through the whole fleet.
    /** @type {HostPage | null} */
    const named = await askStore().catch(() => null);
    /** @param {HostGroup} found */
    const show = (found) => {
      if (found.estimate && named && named.total > found.listed) return showNamed(named);
      tally.textContent = countedHosts(found.total, found);
      fill(list, found.total === 0 && !found.estimate ? noMatch() : groupList(found, addressOf));
    };
    await freshness.follow("group", { signal: mine, query: { of: "words", q, page } }, show);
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
    freshness.trouble,
    list,
  ];
}
