// What a view's fleet figures rest on: a count or a sample, how old, and whether made-up hosts.
import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { ago, counted, number, percent } from "../lib/format.js";
import { banner, errorBanner, groupLink, syntheticBanner } from "./blocks.js";

/** @param {Extent} extent */
function caveats(extent) {
  const some = groupLink(number(extent.synthetic), extent.synthetic, { of: "synthetic" });
  const which =
    extent.synthetic >= extent.hosts ? "These hosts were" : [some, " of these hosts were"];
  const damaged = `Left out as damaged: ${counted(extent.unreadable, "stored report")}.`;
  return [
    extent.synthetic > 0 && syntheticBanner("Synthetic fleet", which),
    extent.unreadable > 0 && banner("fail", "alert", damaged),
  ];
}

/** @param {Bulletin<Extent>[]} replies */
function describe(replies) {
  const sampled = replies.find(({ answer }) => answer?.estimate)?.answer;
  if (sampled) return h("span", {}, `Estimate from ${number(sampled.examined)} hosts`);
  const age = Math.max(...replies.map((reply) => reply.age_seconds));
  const hosts = replies[0]?.answer?.hosts ?? 0;
  const all = groupLink(counted(hosts, "host"), hosts, { of: "all" });
  return h("span", {}, "Exact: ", all, age > 0 && `, counted ${ago(age)}`);
}

export class Freshness {
  /** @type {Map<string, Bulletin<Extent>>} */
  #replies = new Map();
  #words = h("span", { role: "status" });
  #progress = h("span", { class: "progress", "aria-hidden": "true" });
  /** For beside the heading. */
  badge = h("p", { class: "freshness", hidden: true }, this.#words, this.#progress);
  #caveats = h("div", "stack");
  /** Says so while the server does not answer. */
  trouble = h("div", "stack");
  /** For above the figures. */
  notices = [this.#caveats, this.trouble];

  /**
   * Follows one question, and keeps the badge and the notices true to its answer.
   * @template {Extent} Answer
   * @param {string} route
   * @param {Parameters<typeof follow>[1]} options
   * @param {(answer: Answer) => void} show
   */
  follow(route, options, show) {
    return follow(route, options, {
      /** @param {Answer} answer */
      onAnswer: (answer) => {
        fill(this.#caveats, caveats(answer));
        show(answer);
      },
      onReply: (reply) => this.#update(route, reply),
      onError: (error, triesAgain) => {
        this.#progress.textContent = "";
        fill(this.trouble, errorBanner(error, triesAgain && ". Trying again…"));
      },
    });
  }

  /**
   * @param {string} route
   * @param {Bulletin<Extent>} reply
   */
  #update(route, reply) {
    fill(this.trouble);
    const replies = [...this.#replies.set(route, reply).values()];
    const done = replies.reduce((sum, each) => sum + (each.refining ? each.progress : 1), 0);
    const refining = replies.some((each) => each.refining);
    const words = describe(replies);
    if (this.#words.textContent !== words.textContent) fill(this.#words, words);
    this.#progress.textContent = refining ? `counting all: ${percent(done, replies.length)}` : "";
    this.badge.classList.toggle(
      "estimate",
      replies.some(({ answer }) => answer?.estimate),
    );
    this.badge.hidden = reply.answer?.hosts === 0;
  }
}
