// Shows the view that the address names.
import { address, currentAddress, takeToken } from "./lib/address.js";
import { call, tokenEvents } from "./lib/api.js";
import { fill, h, openFolds, reopenFolds } from "./lib/dom.js";
import { adminToken } from "./lib/session.js";
import { viewEvents, watchStatus } from "./lib/status.js";
import { installMenu } from "./menu.js";
import { button, errorBanner, heading } from "./parts/blocks.js";
import { statusNotices } from "./parts/notices.js";
import { routes } from "./routes.js";
import { signIn, signInWith } from "./views/sign-in.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const main = byId("main");
const projectName = document.title;
const showMenu = installMenu(byId("frame"), () => visit());
let current = new AbortController();

// Views arrive too late for the browser's own return to where the user was.
history.scrollRestoration = "manual";
/** @type {Map<number | string, {top: number, editorTop: number, folds: Set<string>}>} */
const places = new Map();
/** @type {number | string | null} */
let shownPlace = null;

/** Each step of the history has a place of its own, but the editor is one however it is reached. */
function placeKey() {
  if (history.state === null) history.replaceState(Math.random(), "");
  return currentAddress().view === "what-if" ? "what-if" : /** @type {number} */ (history.state);
}

function notePlace() {
  const editorTop = main.querySelector(".editor")?.scrollTop ?? 0;
  places.set(shownPlace ?? "", { top: scrollY, editorTop, folds: openFolds(main) });
}

function returnToPlace() {
  shownPlace = placeKey();
  const place = places.get(shownPlace);
  if (place) reopenFolds(main, place.folds);
  main.querySelector(".editor")?.scrollTo(0, place?.editorTop ?? 0);
  scrollTo(0, place?.top ?? 0);
}

/**
 * Whether what a fleet view shows is out of date.
 * @param {Status} now
 * @param {Status} before
 */
const outdates = (now, before) =>
  now.reloads !== before.reloads ||
  now.halts.length !== before.halts.length ||
  (!before.hosts && Boolean(now.hosts));

/** @param {AbortSignal} signal */
async function render(signal) {
  const { view, subject, query } = currentAddress();
  const name = view || (adminToken.get() === null ? "check" : "overview");
  const route = routes.find((each) => each.name === name);
  showMenu(name);
  if (!route) return heading("No such page", h("a", { href: address("") }, "Go to the start"));
  /** @type {Project} */
  const project = await call("project", { signal });
  const show = (subject && route.detail) || route.view;
  if (!route.admin) return show({ project, subject, query, signal });
  if (!(project.has_admin_token && adminToken.get())) return signIn(project, () => visit());

  const notices = h("div", { class: "stack notices", role: "status" });
  const status = await watchStatus(signal, (now, before) => {
    fill(notices, statusNotices(now, refresh));
    // Nothing is redrawn under somebody who may be typing.
    if (!outdates(now, before) || main.querySelector(":is(textarea, input):focus")) return;
    if (viewEvents.dispatchEvent(new Event("outdated", { cancelable: true }))) refresh();
  });
  return [notices, await show({ project, subject, query, signal, status }).catch(failure)];
}

/** @param {unknown} error */
const failure = (error) => [
  heading("This page cannot be shown", null),
  errorBanner(error),
  h(
    "p",
    "",
    button("Try again", () => visit()),
  ),
];

const focusHeading = () => main.querySelector("h1")?.focus({ preventScroll: true });

/** A link with a wrong token signs nobody out. Resolves to the refusal, if there is one. */
async function takeLinkedToken() {
  const token = takeToken();
  if (token === null) return null;
  const wrong = "the token in that link is not this project's admin token";
  return signInWith(token, wrong).then(() => null, errorBanner);
}

/** @param {{warning?: Content, keepsFocus?: boolean}} [options] */
async function visit({ warning, keepsFocus = false } = {}) {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  notePlace();

  main.ariaBusy = "true";
  const refusal = await takeLinkedToken();
  const content = await render(signal).catch(failure);
  if (signal.aborted) return;
  main.replaceChildren();
  fill(main, refusal ?? warning, content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1")?.textContent} · ${projectName}`;

  // On arrival the focus stays at the top of the document, where the keyboard expects it.
  if (shownPlace !== null && !keepsFocus) focusHeading();
  returnToPlace();
}

const refresh = () => visit({ keepsFocus: true });

byId("skip").addEventListener("click", focusHeading);
addEventListener("hashchange", () => visit());
tokenEvents.addEventListener("rejected", () =>
  visit({ warning: errorBanner("the server no longer takes the token that you signed in with") }),
);
visit();
