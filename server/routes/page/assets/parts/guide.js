// What a volunteer can paste, and where each system keeps it.
import { fill, h } from "../lib/dom.js";
import { banner, code, radioSwitch } from "./blocks.js";

/** hostfit's own client exists for the systems with `hasClient`. */
const systems = {
  Windows: { folder: "C:\\ProgramData\\BOINC", hasClient: true },
  Mac: { folder: "/Library/Application Support/BOINC Data", hasClient: false },
  Linux: { folder: "/var/lib/boinc-client or /var/lib/boinc", hasClient: true },
};

/** @typedef {keyof typeof systems} System */

/**
 * @param {string} words  A browser's name for itself, or a machine's system and platforms.
 * @returns {System | undefined}
 */
function systemIn(words) {
  if (/mac|darwin/i.test(words)) return "Mac";
  if (/windows/i.test(words)) return "Windows";
  return /linux/i.test(words) ? "Linux" : undefined;
}

const ownSystem = () => systemIn(navigator.userAgent) ?? "Windows";

/** @param {System} system */
const eventLog = (system) => [
  "In BOINC Manager, choose Tools, then Event Log, then Copy All. ",
  system === "Linux" && ["Without the Manager, run ", code("journalctl -u boinc-client"), ". "],
  "If the first lines have scrolled away, restart BOINC.",
];

/** @param {System} system */
const stateFile = (system) => `It is in ${systems[system].folder}. Open it in a text editor.`;

/** @param {System} system */
function ways(system) {
  /** @type {(what: Content, where: Content) => HTMLElement} */
  const way = (what, where) => h("li", "", h("strong", "", what), h("p", "note", where));
  return [
    way("BOINC's event log", eventLog(system)),
    way(code("client_state.xml"), ["This tells more. ", stateFile(system)]),
    systems[system].hasClient &&
      way(
        code("hostfit detect --format json"),
        "If you have hostfit's client, its output tells the most, because it tries each device.",
      ),
    system !== "Mac" &&
      way(code("clinfo"), "This lists OpenCL devices only, so much stays unknown."),
  ];
}

export function pasteGuide() {
  const list = h("ul", "rows", ways(ownSystem()));
  const names = /** @type {System[]} */ (Object.keys(systems));
  const chooser = radioSwitch(
    "System",
    names.map((name) => [name, name]),
    ownSystem(),
    (system) => fill(list, ways(system)),
  );
  return h(
    "section",
    { class: "ways", "aria-label": "What to paste" },
    h("h2", "", "What to paste"),
    chooser,
    list,
  );
}

/**
 * What to paste when a machine's description left the answer in doubt.
 * @param {Machine} machine
 */
export function toBeSure(machine) {
  const system = systemIn(`${machine.os_name} ${machine.platforms.join(" ")}`) ?? ownSystem();
  const byClient = systems[system].hasClient
    ? ["To be sure, paste the output of ", code("hostfit detect --format json"), "."]
    : "The rest is learned only when the computer takes part.";
  /** @type {Record<string, Content>} */
  const advice = {
    event_log: ["To be sure, paste ", code("client_state.xml"), ". ", stateFile(system)],
    scheduler_request: byClient,
    host_info: byClient,
    hostfit: "The rest is learned only when the computer takes part.",
  };
  return banner(
    "unknown",
    "unknown",
    h("strong", "", "This computer may get more than is shown."),
    " The text lacks facts that some versions ask for. ",
    advice[machine.source] ?? ["To be sure, paste BOINC's event log. ", eventLog(system)],
  );
}
