// How the versions that are in rollout fare against the version before.
import { address } from "../lib/address.js";
import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { capitalised, versionLabel } from "../lib/format.js";
import { versionPath } from "../lib/groups.js";
import { card, errorBanner, tag } from "./blocks.js";

/**
 * A card with the evidence so far, or nothing when no rollout is running.
 * @param {Visit} visit
 * @param {string} [only]  The path of the one version to show.
 */
export async function rolloutsCard({ project, status, signal }, only) {
  const halted = (status?.halts ?? []).map((halt) => versionPath(halt.app, halt));
  const running = project.apps
    .flatMap(({ name, versions }) =>
      versions.map((each) => ({ ...each, app: name, path: versionPath(name, each) })),
    )
    .filter(({ offered, rollout_percent }) => offered && rollout_percent !== null)
    .filter(({ path }) => !halted.includes(path) && path === (only ?? path));
  if (running.length === 0) return null;

  const body = h("div", "", h("p", "quiet", "Counting outcomes…"));
  /** @param {Rollouts} rollouts */
  const onAnswer = ({ evidence }) => {
    const rows = running.map((version) => {
      const own = evidence.filter((each) => versionPath(each.app, each) === version.path);
      const sentences = own.map(({ text }) => text);
      if (own.length === 0) sentences.push("no host has reported an outcome yet");
      const href = address("versions", version.path);
      const name = h("a", { href }, `${version.app} ${versionLabel(version)}`);
      return h(
        "li",
        "",
        h("p", "", name, " ", tag(`${version.rollout_percent}% of hosts`)),
        sentences.map((text) => h("p", "note", `${capitalised(text)}.`)),
      );
    });
    fill(body, h("ul", "rows", rows));
  };
  await follow(
    "rollouts",
    { signal },
    { onAnswer, onError: (error, triesAgain) => triesAgain || fill(body, errorBanner(error)) },
  );
  return card(
    "Running rollouts",
    "Each halts if it fails clearly more often than the version before. Failures from before it was last resumed do not count.",
    body,
  );
}
