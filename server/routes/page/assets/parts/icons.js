import { svg } from "../lib/dom.js";

const paths = {
  overview: "M4 20V11M10 20V4M16 20v-6M21 20H3",
  hosts: "M4 5h16v6H4zM4 14h16v6H4zM8 8h.01M8 17h.01",
  classes: "M4 5h16l-6 7.5V19l-4-2v-4.5z",
  layers: "M12 4 3 8.5l9 4.5 9-4.5zM3 12.5l9 4.5 9-4.5M3 16.5 12 21l9-4.5",
  branch: "M7 4v16M7 14h5a5 5 0 0 0 5-5V5M14 7l3-3 3 3",
  computer: "M3 5h18v12H3zM8 21h8M9 11l2 2 4-4",
  list: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  lock: "M5 11h14v10H5zM8 11V8a4 4 0 0 1 8 0v3",
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM20 20l-4-4",
  chip: "M6 6h12v12H6zM10 10h4v4h-4zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3",
  card: "M2 5h2v15M4 7h18v10H4M15.5 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5zM8 17v3h7v-3",
  flask: "M9 3h6M10 3v6l-5 9a2 2 0 0 0 2 3h10a2 2 0 0 0 2-3l-5-9V3M7.5 14h9",
  alert: "M12 4 2.5 20h19zM12 10v4M12 17h.01",
  arrow: "M5 12h14M13 6l6 6-6 6",
  pass: "M5 12.5l4.5 4.5L19 7.5",
  fail: "M7 7l10 10M17 7 7 17",
  unknown: "M8.5 9a3.5 3.5 0 1 1 5.5 2.9c-1.3.8-2 1.3-2 2.6M12 19h.01",
};

/** @typedef {keyof typeof paths} IconName */

/**
 * A decoration: the words beside it carry its meaning.
 * @param {IconName} name
 */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: paths[name] }));
}
