// A machine and its devices, as it reported them.
import { h } from "../lib/dom.js";
import * as format from "../lib/format.js";
import { banner, code, codeBlock, facts, fold, resourceTag, section, tag } from "./blocks.js";
import { icon } from "./icons.js";

/**
 * @template Value
 * @param {Value | null} value
 * @param {(value: Value) => string} write
 */
const known = (value, write) => (value === null ? null : write(value));

/** @param {Driver} driver */
function proofTag(driver) {
  if (driver.verified === false) return tag("failed its proof", "fail");
  if (!driver.available) return tag("not available", "fail");
  if (driver.hidden) return tag("hidden by another driver", "warning");
  return driver.verified ? tag("proven", "pass") : tag("not tried");
}

/**
 * @param {string} noun
 * @param {string} text
 */
function wordList(noun, text) {
  const words = text.split(/\s+/).filter(Boolean);
  return words.length > 0 && fold(format.counted(words.length, noun), codeBlock(words.join(" ")));
}

/** @param {Driver} driver */
function driverBlock(driver) {
  const version = driver.opencl_version && `OpenCL ${driver.opencl_version}`;
  return h(
    "div",
    "driver",
    h("p", "split", h("strong", "", `${format.driverName(driver.maker)} driver`), proofTag(driver)),
    facts([
      ["Offers", version],
      ["Version", driver.driver_version || null],
      ["Platform", driver.platform],
      ["Compute units", known(driver.compute_units, format.number) ?? false],
      [
        "Measured",
        driver.measured_flops !== null && [
          driver.measured_is_lower_bound && "at least ",
          format.flops(driver.measured_flops),
        ],
      ],
      ["Failed at", driver.failed_step !== null && code(driver.failed_step)],
      ["Error", driver.error && code(driver.error)],
    ]),
    driver.build_log && fold("Build log", codeBlock(driver.build_log)),
    wordList("extension", driver.extensions),
  );
}

/**
 * @param {import("./icons.js").IconName} picture
 * @param {string} key
 * @param {string} kind
 * @param {string} name
 * @param {Content[]} content
 */
function deviceCard(picture, key, kind, name, ...content) {
  const emblem = h("span", { class: "emblem", "data-key": key }, icon(picture));
  const title = h("div", "", h("p", "note", kind), h("h3", "", name || "Not named"));
  return h("article", "card device", h("header", "", emblem, title), content);
}

/** @param {Machine} machine */
function systemCard(machine) {
  const libraries = machine.libraries.map(({ name, found }) =>
    h("li", "split", code(name), found ? tag("found", "pass") : tag("missing", "fail")),
  );
  const list = facts([
    ["Version", machine.os_version || null],
    ["Platforms", machine.platforms.join(", ") || null],
    ["Memory", known(machine.memory, format.bytes)],
    [
      "Source",
      [format.sourceName(machine.source), " ", machine.surveyed && tag("surveyed", "pass")],
    ],
    ["BOINC", machine.client_version ?? false],
    ["VirtualBox", machine.virtualbox_version],
    ["Docker", machine.docker_version],
  ]);
  return deviceCard(
    "hosts",
    "rest",
    "System",
    machine.os_name,
    list,
    libraries.length > 0 && fold("Libraries that apps need", h("ul", "", libraries)),
  );
}

/** @param {Machine["cpu"]} cpu */
function cpuCard(cpu) {
  const list = facts([
    ["Threads", known(cpu.count, format.number)],
    ["Cores", known(cpu.physical_cores, format.number) ?? false],
    ["One thread", known(cpu.fpops, format.flops)],
  ]);
  const features = wordList("feature", cpu.features);
  return deviceCard("chip", "cpu", "CPU", cpu.name, list, features, cpu.drivers.map(driverBlock));
}

/** @param {number} number  12020 for 12.2. */
const cudaVersion = (number) => `${Math.floor(number / 1000)}.${Math.floor((number % 1000) / 10)}`;

/** @param {Gpu} gpu */
function gpuCard({ cuda, ...gpu }) {
  const cudaDriver =
    cuda?.driver_version || known(cuda?.driver_number ?? null, format.versionNumber);
  const list = facts([
    ["In BOINC", gpu.unused && tag("not used", "warning")],
    ["Device number", gpu.boinc_numbers.join(", ")],
    ["Excluded apps", gpu.excluded_apps.join(", ")],
    ["Memory", known(gpu.memory, format.gpuMemory)],
    ["Peak", known(gpu.peak_flops, format.flops) ?? false],
    ["CUDA", known(cuda?.cuda_version ?? null, cudaVersion) ?? false],
    ["CUDA driver", cudaDriver ?? false],
    ["Capability", cuda?.compute_capability ?? false],
    ["CAL", gpu.cal_version],
    ["Metal", known(gpu.metal_level, String) ?? false],
    ["OpenCL", gpu.drivers.length === 0 && "no driver reported"],
  ]);
  const kind = `${gpu.count > 1 ? `${gpu.count} × ` : ""}${format.resourceName(gpu.resource)}`;
  return deviceCard("card", gpu.resource, kind, gpu.name, list, gpu.drivers.map(driverBlock));
}

/**
 * Only the title is ours. The rest is in the host's own words.
 * @param {Machine} machine
 */
export function findingCards({ findings }) {
  const cards = findings.map((finding) =>
    h(
      "article",
      "card",
      h(
        "header",
        "split wrap",
        h("h3", "", finding.title || finding.code),
        h(
          "span",
          "note",
          finding.resources.map((resource) => [resourceTag(resource), " "]),
        ),
      ),
      h("p", "", format.capitalised(finding.message)),
      finding.advice && h("p", "way-out", icon("arrow"), format.capitalised(finding.advice)),
      finding.command && codeBlock(finding.command),
    ),
  );
  const note = h("p", "note", "The host wrote these texts and commands itself.");
  return cards.length > 0 && section("What the survey found", note, cards);
}

/** @param {Machine} machine */
export function machineCards(machine) {
  const broken = machine.broken_drivers.map(({ icd, status, detail }) =>
    banner("fail", "alert", "The driver ", code(icd), ` did not load (${status}). `, detail),
  );
  return [
    h("div", "devices", systemCard(machine), cpuCard(machine.cpu), machine.gpus.map(gpuCard)),
    broken,
    machine.remarks.map((remark) => h("p", "note", format.capitalised(remark))),
  ];
}
