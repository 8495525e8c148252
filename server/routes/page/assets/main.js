// Shows the view that the address names.
import { address, currentAddress, takeToken } from "./lib/address.js";
import { call, couldBeToken, tokenEvents } from "./lib/api.js";
import { fill, h } from "./lib/dom.js";
import { adminToken } from "./lib/session.js";
import { installMenu } from "./menu.js";
import { button, errorBanner, heading } from "./parts/blocks.js";
import { routes } from "./routes.js";
import { signIn } from "./views/sign-in.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const main = byId("main");
const projectName = document.title;
const showMenu = installMenu(byId("frame"), () => visit());
let current = new AbortController();

// Views arrive too late for the browser's own return to where the user was.
history.scrollRestoration = "manual";
/** @type {Map<number, number>} */
const scrollPositions = new Map();
let shownStep = 0;

/** A number for the present step of the history. */
function historyStep() {
  if (history.state === null) history.replaceState(Math.random(), "");
  return /** @type {number} */ (history.state);
}

/** @param {AbortSignal} signal */
async function render(signal) {
  const { view, subject, query } = currentAddress();
  const name = view || (adminToken.get() === null ? "check" : "overview");
  const route = routes.find((each) => each.name === name);
  showMenu(route?.under ?? name);
  if (!route) return heading("No such page", h("a", { href: address("") }, "Go to the start"));
  /** @type {Project} */
  const project = await call("project", { signal });
  if (route.admin && !(project.has_admin_token && adminToken.get())) return signIn(project, visit);
  const show = (subject && route.detail) || route.view;
  return show({ project, subject, query, signal });
}

/** @param {unknown} error */
const failure = (error) => [
  heading("This page cannot be shown", null),
  errorBanner(error),
  h("p", "", button("Try again", visit)),
];

const focusHeading = () => main.querySelector("h1")?.focus({ preventScroll: true });

async function visit() {
  const token = takeToken();
  if (token !== null) adminToken.set(couldBeToken(token) ? token : null);
  current.abort();
  current = new AbortController();
  const { signal } = current;
  scrollPositions.set(shownStep, scrollY);

  main.ariaBusy = "true";
  const content = await render(signal).catch(failure);
  if (signal.aborted) return;
  main.replaceChildren();
  fill(main, content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1")?.textContent} · ${projectName}`;

  // On arrival the focus stays at the top of the document, where the keyboard expects it.
  if (shownStep !== 0) focusHeading();
  shownStep = historyStep();
  scrollTo(0, scrollPositions.get(shownStep) ?? 0);
}

byId("skip").addEventListener("click", focusHeading);
addEventListener("hashchange", visit);
tokenEvents.addEventListener("rejected", visit);
visit();
