import { address } from "./lib/address.js";
import { fill, h } from "./lib/dom.js";
import { adminToken, chosenTheme, classDraft, draftBase } from "./lib/session.js";
import { icon } from "./parts/icons.js";
import { routes } from "./routes.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (chosenTheme.get() ?? (systemIsDark.matches ? "dark" : "light")) === "dark";

/**
 * @param {import("./parts/icons.js").IconName} picture
 * @param {string} label
 * @param {() => void} onPress
 */
function tool(picture, label, onPress) {
  const button = h("button", { type: "button", title: label }, icon(picture), h("span", "", label));
  button.addEventListener("click", onPress);
  return button;
}

function themeSwitch() {
  const apply = () => {
    document.documentElement.dataset.theme = chosenTheme.get() ?? "";
    button.ariaPressed = String(isDark());
  };
  const button = tool("theme", "Dark mode", () => {
    const dark = !isDark();
    // Choosing what the system has goes back to following the system.
    if (dark === systemIsDark.matches) chosenTheme.set(null);
    else chosenTheme.set(dark ? "dark" : "light");
    apply();
  });
  systemIsDark.addEventListener("change", apply);
  apply();
  return button;
}

/**
 * @param {string} title
 * @param {boolean} admin
 * @param {string} current
 */
function group(title, admin, current) {
  const locked = admin && adminToken.get() === null;
  const links = routes.map(
    ({ name, menu, admin: forAdmins }) =>
      menu &&
      forAdmins === admin &&
      h(
        "a",
        { href: address(name), "aria-current": name === current && "page" },
        icon(menu.icon),
        menu.label,
      ),
  );
  const label = h("p", { "aria-hidden": "true" }, title, locked && icon("lock"));
  return h("div", { role: "group", "aria-label": title }, label, links);
}

/**
 * Adds the menu to `frame`.
 * @param {HTMLElement} frame
 * @param {() => void} onSignOut
 * @returns {(current: string) => void}  Shows which entry is the current one.
 */
export function installMenu(frame, onSignOut) {
  const nav = h("nav", { "aria-label": "Main" });
  const signOut = tool("leave", "Sign out", () => {
    const question = "Signing out discards your draft in “What if”. Sign out anyway?";
    if (classDraft.get() !== null && !confirm(question)) return;
    adminToken.set(null);
    draftBase.set(null);
    classDraft.set(null);
    onSignOut();
  });
  frame.append(nav, h("div", "tools", themeSwitch(), signOut));
  return (current) => {
    const groups = [group("Fleet", true, current), group("Volunteers", false, current)];
    signOut.hidden = adminToken.get() === null;
    fill(nav, signOut.hidden ? groups.reverse() : groups);
  };
}
