// Figures and names as people read them.

const whole = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const twoDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 2 });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @param {number} value */
export const number = (value) => whole.format(value);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${tidy(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} value */
const tidy = (value) => (Number.isInteger(value) ? whole : twoDigits).format(value);

/**
 * A number of hosts. An estimate shows no more digits than a sample can bear.
 * @param {number} count
 * @param {Extent} extent
 */
export function hostCount(count, extent) {
  return extent.estimate ? `≈${twoDigits.format(count)}` : number(count);
}

/**
 * @param {number} count
 * @param {Extent} extent
 */
export const countedHosts = (count, extent) =>
  `${hostCount(count, extent)} ${count === 1 ? "host" : "hosts"}`;

/**
 * A share of all hosts.
 * @param {number} count
 * @param {Extent} extent
 */
export const hostShare = (count, extent) =>
  percent(count, extent.hosts).replace(/^(?=\d)/, extent.estimate ? "≈" : "");

/**
 * The speed of some hosts together.
 * @param {number} value
 * @param {Extent} extent
 */
export const fleetFlops = (value, extent) => `${extent.estimate ? "≈" : ""}${flops(value)}`;

/**
 * Never rounds some to none, or most to all.
 * @param {number} part
 * @param {number} total
 */
export function percent(part, total) {
  if (part <= 0 || total <= 0) return "0%";
  if (part >= total) return "100%";
  const share = (100 * part) / total;
  if (share < 0.1) return "<0.1%";
  if (share > 99.9) return ">99.9%";
  return `${share < 9.95 || share > 99 ? share.toFixed(1) : Math.round(share)}%`;
}

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
  let power = 0;
  while (power < units.length - 1 && Math.abs(value) >= 999.5 * step ** power) power += 1;
  return `${threeDigits.format(value / step ** power)}\u00a0${units[power]}`;
}

const speedUnits = ["", "k", "M", "G", "T", "P", "E"].map((prefix) => `${prefix}FLOPS`);

/** @param {number} value */
export const flops = (value) => scaled(value, 1000, speedUnits);

/** @param {number} value */
export const bytes = (value) => scaled(value, 1024, ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"]);

/**
 * With the figure in MB too, which is how plan classes state GPU memory.
 * @param {number} value
 */
export const gpuMemory = (value) => `${bytes(value)} (${Math.round(value / 2 ** 20)}\u00a0MB)`;

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const spans = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {number} seconds */
export function ago(seconds) {
  const span = spans.find(([, length]) => seconds >= length);
  return span ? relative.format(-Math.floor(seconds / span[1]), span[0]) : "just now";
}

/**
 * "1.08" for 108.
 * @param {number} version
 */
export const versionNumber = (version) => (version / 100).toFixed(2);

/** @param {VersionName} name */
export const versionLabel = ({ version, platform, plan_class }) =>
  `${versionNumber(version)} ${platform}${plan_class && ` (${plan_class})`}`;

/**
 * Leaves a first word alone that looks like a name, such as opencl_amd or x86-64.
 * @param {string} text
 */
export const capitalised = (text) =>
  text.replace(/^(?!macOS|glibc|hostfit|clinfo)[a-z](?=[a-z']*(?:[,:]? |$))/, (letter) =>
    letter.toUpperCase(),
  );

/**
 * @param {Record<string, string>} names
 * @returns {(key: string) => string}  A key without a name stands for itself.
 */
const namer = (names) => (key) => (Object.hasOwn(names, key) ? names[key] : undefined) ?? key;

export const resourceName = namer({
  "": "Other GPU",
  cpu: "CPU",
  nvidia: "NVIDIA GPU",
  amd: "AMD GPU",
  intel_gpu: "Intel GPU",
  apple_gpu: "Apple GPU",
});

export const driverName = namer({
  intel: "Intel",
  amd: "AMD",
  nvidia: "NVIDIA",
  apple: "Apple",
  pocl: "PoCL",
  mesa: "Mesa",
  oclgrind: "Oclgrind",
  arm: "Arm",
  qualcomm: "Qualcomm",
  microsoft: "Microsoft",
  other: "OpenCL",
});

export const sourceName = namer({
  hostfit: "hostfit client",
  scheduler_request: "BOINC client",
  host_info: "BOINC file",
  clinfo: "clinfo output",
  event_log: "BOINC's event log",
  coproc_info: "coproc_info.xml",
  boinccmd: "boinccmd output",
  statistics_export: "statistics export",
});

const platformNames = {
  windows_x86_64: "Windows, 64-bit",
  windows_intelx86: "Windows, 32-bit",
  windows_arm64: "Windows on Arm",
  "x86_64-pc-linux-gnu": "Linux, 64-bit",
  "i686-pc-linux-gnu": "Linux, 32-bit",
  "aarch64-unknown-linux-gnu": "Linux on Arm, 64-bit",
  "arm-unknown-linux-gnueabihf": "Linux on Arm, 32-bit",
  "x86_64-apple-darwin": "macOS on Intel",
  "arm64-apple-darwin": "macOS on Apple silicon",
  "aarch64-android-linux-gnu": "Android, 64-bit",
  "arm-android-linux-gnu": "Android, 32-bit",
  "x86_64-pc-freebsd": "FreeBSD, 64-bit",
};

export const everydayPlatforms = Object.keys(platformNames);
export const platformName = namer(platformNames);
