import { check } from "./views/check.js";
import { classes } from "./views/classes.js";
import { planClass, version } from "./views/funnels.js";
import { host } from "./views/host.js";
import { hosts } from "./views/hosts.js";
import { overview } from "./views/overview.js";
import { requirements } from "./views/requirements.js";
import { versions } from "./views/versions.js";
import { whatIf } from "./views/what-if.js";

/**
 * @typedef {(visit: Visit) => Promise<Content>} View
 *
 * @typedef {object} Route
 * @property {string} name  The first part of its address.
 * @property {boolean} admin
 * @property {View} view
 * @property {View} [detail]  Shown when the address names a subject.
 * @property {{label: string, icon: import("./parts/icons.js").IconName}} [menu]
 */

/** @type {Route[]} */
export const routes = [
  { name: "overview", admin: true, view: overview, menu: { label: "Overview", icon: "overview" } },
  {
    name: "hosts",
    admin: true,
    view: hosts,
    detail: host,
    menu: { label: "Hosts", icon: "hosts" },
  },
  {
    name: "classes",
    admin: true,
    view: classes,
    detail: planClass,
    menu: { label: "Classes", icon: "classes" },
  },
  {
    name: "versions",
    admin: true,
    view: versions,
    detail: version,
    menu: { label: "Versions", icon: "layers" },
  },
  { name: "what-if", admin: true, view: whatIf, menu: { label: "What if", icon: "branch" } },
  {
    name: "check",
    admin: false,
    view: check,
    menu: { label: "Check a computer", icon: "computer" },
  },
  {
    name: "requirements",
    admin: false,
    view: requirements,
    menu: { label: "Requirements", icon: "list" },
  },
];
