// What an admin must know, whichever page is open.
import { address } from "../lib/address.js";
import { call } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { capitalised, counted, versionLabel } from "../lib/format.js";
import { versionPath } from "../lib/groups.js";
import { banner, button, code, codeBlock, errorBanner, timeAgo, withCode } from "./blocks.js";

/**
 * @param {"warning" | "fail"} tone
 * @param {string} title
 * @param {Content[]} content
 */
const notice = (tone, title, ...content) =>
  banner(tone, "alert", h("strong", "", title), " ", content);

/**
 * @param {Halt} halt
 * @param {() => void} onResumed
 */
function haltNotice(halt, onResumed) {
  const name = `${halt.app} ${versionLabel(halt)}`;
  const version = versionPath(halt.app, halt);
  const problem = h("div", "stack");
  const resume = button("Resume", () => {
    if (!confirm(`Send ${name} to hosts again? It halts again if it keeps failing.`)) return;
    call("resume", { query: { version }, body: "" }).then(onResumed, (error) =>
      fill(problem, errorBanner(error)),
    );
  });
  const words = [
    h("strong", "", "The rollout of ", h("a", { href: address("versions", version) }, name)),
    h("strong", "", " halted ", timeAgo(halt.since), "."),
    ` ${capitalised(halt.reason)}. Hosts that can run the version before get that one.`,
  ];
  return banner("fail", "alert", h("div", "split wrap", h("p", "", words), resume), problem);
}

/** @param {GatewayStatus} gateway */
function gatewayNotices(gateway) {
  const versions = gateway.disagreements.map(({ app, version, jobs, last }) =>
    h("li", "note", `${app} ${version}: ${counted(jobs, "job")}, the last `, timeAgo(last)),
  );
  const disagreement = gateway.steering
    ? notice(
        gateway.status === "unmarked_jobs" ? "fail" : "warning",
        "BOINC has sent jobs that hostfit did not allow.",
        "Its scheduler may not be using the exported class file.",
        h("ul", "", versions),
      )
    : notice(
        "warning",
        "The gateway only watches.",
        ["With ", code("--steer"), " it would have withheld these jobs:"],
        h("ul", "", versions),
      );
  return [
    !gateway.upstream_up &&
      notice("fail", "BOINC's scheduler does not answer.", capitalised(gateway.upstream_failure)),
    gateway.drift.length > 0 &&
      notice(
        "warning",
        "BOINC's class file does not match the rules.",
        gateway.drift.map((sentence) => h("p", "", withCode(capitalised(sentence)))),
      ),
    versions.length > 0 && disagreement,
  ];
}

/**
 * @param {Status} status
 * @param {() => void} onResumed
 */
export function statusNotices(status, onResumed) {
  return [
    status.refused_edit &&
      notice(
        "fail",
        "The last edit of the project was refused.",
        "Hosts, and the figures on these pages, still follow the rules from before it.",
        codeBlock(status.refused_edit),
      ),
    status.halts.map((halt) => haltNotice(halt, onResumed)),
    (status.hosts === null || status.gateway?.store_up === false) &&
      notice("fail", "hostfit's database is not working.", "The server's log says why."),
    status.boinc_db_failing &&
      notice(
        "warning",
        "BOINC's database cannot be read.",
        "New versions and invalid results are not noticed meanwhile. The server's log says why.",
      ),
    status.gateway && gatewayNotices(status.gateway),
    status.waiting_versions > 0 &&
      notice(
        "warning",
        `The project has ${counted(status.waiting_versions, "new version")} that it does not send yet.`,
        [
          "Once the files are whole, run ",
          code("hostfit-server sign"),
          " or send the server SIGHUP.",
        ],
      ),
  ];
}
