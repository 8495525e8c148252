// What a volunteer pastes often holds keys and passwords. Only the parts that describe the machine
// leave this module, and a text of no known form gives nothing at all.

/** A paste that cannot be used. Its message quotes nothing from it. */
export class PasteError extends Error {}

const cutShort = () =>
  new PasteError("the text is cut short in the part that describes the computer. Paste all of it.");

/**
 * Cuts `text` at each element of that name. One that is never closed reaches to the end.
 * @param {string} text
 * @param {string} name
 */
function cutAt(text, name) {
  const pieces = text.split(
    new RegExp(`(<${name}(?:\\s[^<>]*)?(?<!/)>[^]*?(?:</${name}\\s*>|$))`, "i"),
  );
  return {
    elements: pieces.filter((_, at) => at % 2 === 1),
    rest: pieces.filter((_, at) => at % 2 === 0).join(""),
  };
}

/** @type {(text: string, names: string[]) => string} */
const without = (text, names) => names.reduce((rest, name) => cutAt(rest, name).rest, text);

/**
 * The elements with these names that hold a plain value, or none.
 * @param {string} text
 * @param {string[]} names
 */
const values = (text, names) =>
  text.match(new RegExp(`<(${names.join("|")})\\s*(?:/>|>[^<]*</\\1>)`, "gi")) ?? [];

/** @type {(name: string, parts: string[]) => string} */
const element = (name, parts) => [`<${name}>`, ...parts, `</${name}>`].join("\n");

/** @param {string} block */
function closed(block) {
  const name = /^<(\w+)/.exec(block)?.[1] ?? "";
  if (!new RegExp(`</${name}\\s*>$`, "i").test(block)) throw cutShort();
  return block;
}

const identities = ["domain_name", "ip_addr", "host_cpid", "mac_address", "serialnum"];
const clientFacts = [
  "core_client_\\w+",
  "client_cap_plan_class",
  "dont_use_wsl",
  "dont_use_docker",
];
const limits = ["max_ncpus_pct", "ram_max_used_\\w+", "disk_max_used_\\w+", "disk_min_free_gb"];

/** @param {string} text */
function fromXml(text) {
  // Jobs and projects may quote any tag, and a venue's limits are not in force.
  const outer = without(text, ["result", "project", "workunit", "project_preferences"]);
  const { elements: hosts, rest } = cutAt(outer, "host_info");
  const gpus = cutAt(rest, "coprocs").elements.slice(0, 1).map(closed);
  if (hosts[0] === undefined) return gpus[0];
  // A request lists the GPUs after the rest, so a cut there would pass for a computer without any.
  const isRequest = /<scheduler_request\b/.test(text);
  if (isRequest && !/<\/(?:scheduler_request|coprocs)\s*>/.test(text)) throw cutShort();

  const platforms = ["platform_name", "alt_platform"].flatMap((name) =>
    cutAt(rest, name).elements.filter((each) => /^(?:<\/?\w+>|[\s\w.-]){0,200}$/.test(each)),
  );
  const preferences = ["working_global_preferences", "global_preferences"]
    .map((name) => values(without(cutAt(rest, name).elements[0] ?? "", ["venue"]), limits))
    .find((found) => found.length > 0);
  const usage = values(rest, ["d_boinc_used_total"]);
  const isAnonymous = platforms.some((each) => each.includes("anonymous"));
  return element(isRequest ? "scheduler_request" : "client_state", [
    without(closed(hosts[0]), identities),
    ...gpus,
    ...platforms,
    ...values(rest, clientFacts),
    ...(preferences ? [element("global_preferences", preferences)] : []),
    ...(usage.length > 0 ? [element("disk_usage", usage)] : []),
    ...(isAnonymous ? cutAt(rest, "app_versions").elements.slice(0, 1).map(closed) : []),
  ]);
}

const logStart = "Starting BOINC client version";
const mostLogLines = 400;
/** The reader needs these lines to know that no others are missing, but not what follows the words. */
const privateValues =
  /(Data directory:|Host name:|Computer name:|Running under account|domain name:|IP addr:|General prefs:|URL http|GUI RPCs? allowed|Account manager|Using proxy|Using (?:HTTP|SOCKS) proxy).*/i;
const accountKeys = /(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])/g;
const secretWords = /authenticator|passw(?:or)?d|account.?key|<\w*(?:auth|key|hash|mail|cpid)\w*>/i;
const factsAfterPreferences =
  /preferences:|When computer is|max CPUs used|max memory usage|MIPS \(/i;

/** @param {string} text */
function fromLines(text) {
  const lines = text.split(/(?<=\n)/).filter((line) => !secretWords.test(line));
  return lines
    .map((line) => line.replace(privateValues, "$1"))
    .join("")
    .replace(accountKeys, "");
}

/** @param {string} text */
function fromLog(text) {
  const lines = text.split(/(?<=\n)/);
  const starts = [...lines.keys()].filter((at) => lines[at]?.includes(logStart));
  const first = starts[0] ?? 0;
  const isNewestFirst = /log flags:|a development version/.test(lines[first - 1] ?? "");
  // A sentence after the paste may repeat the words, but without a version.
  const last = starts.findLast((at) => /client version \d/.test(lines[at] ?? "")) ?? first;
  const start = isNewestFirst
    ? lines
        .slice(0, first + 1)
        .slice(-mostLogLines)
        .reverse()
    : lines.slice(last, last + mostLogLines);
  const end = start.findIndex((line) =>
    /General prefs:|Setting up project|preferences:/i.test(line),
  );
  const kept = start.filter((line, at) => end < 0 || at <= end || factsAfterPreferences.test(line));
  return fromLines((isNewestFirst ? kept.reverse() : kept).join(""));
}

const privateKeys =
  /^(?:authenticator|domain_name|host_?name|ip_addr|host_cpid)$|passw|token|_key$|e_?mail/i;

/** @param {string} text */
function fromJson(text) {
  if (!/"(?:platforms|cpu|gpus|devices|hostfit_capture)"\s*:/.test(text)) return undefined;
  try {
    const kept = JSON.parse(text, (key, value) => (privateKeys.test(key) ? undefined : value));
    // Writing it anew would round a driver's 64-bit figures, so that is done only where it must be.
    const isWhole = JSON.stringify(kept) === JSON.stringify(JSON.parse(text));
    return isWhole ? text : JSON.stringify(kept, null, 1);
  } catch {
    throw new PasteError(
      "the text is cut short, or has other lines mixed in. Paste just the output.",
    );
  }
}

const clinfoWords =
  /Number of (?:platforms|devices)|#PLATFORMS|CL_(?:PLATFORM|DEVICE)_|(?:Platform|Device) Name/i;
const logWords =
  /Starting BOINC client|Processor(?: features)?: |OpenCL(?: CPU)?: |(?:NVIDIA|ATI) GPU \d|No usable GPUs|CUDA device|#CPUS:|CPU FP OPS:|Memory: \d/;

/** @param {string} text */
function describingParts(text) {
  const bare = text
    .trim()
    .replace(/^```.*\n([\s\S]*)\n```$/, "$1")
    .trim();
  if (bare.startsWith("{")) return fromJson(bare);
  // A project's export of its hosts has a <coprocs> too, but of another kind.
  if (/<host>/.test(text) && !/<host_info[\s>]/i.test(text)) return undefined;
  if (/<(?:host_info|coprocs)[\s>]/i.test(text)) return fromXml(text);
  if (/^<(?:scheduler_request|client_state)\b/.test(bare)) throw cutShort();
  if (/^<(?!pre>|code>|details>)/.test(bare)) return undefined;
  if (clinfoWords.test(text)) return fromLines(text);
  return logWords.test(text) ? fromLog(text) : undefined;
}

/**
 * Throws a `PasteError`.
 * @param {string} text
 */
export function machineParts(text) {
  const parts = describingParts(text);
  if (parts !== undefined) return parts;
  throw new PasteError(
    "this text does not describe a computer, so none of it was sent. See “What to paste”.",
  );
}
