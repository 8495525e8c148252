// Building elements. Strings only ever become text nodes or attribute values, never markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content ? [content] : [];
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Attributes} attributes  A name that starts with "--" sets a CSS variable.
 * @param {Content} content
 */
function complete(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...flatten(content));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes]  A string is the element's class.
 * @param {Content[]} content
 */
export function h(tag, attributes = "", ...content) {
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  return complete(document.createElement(tag), all, content);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes, ...content) {
  return complete(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * The folds in `parent`, by keys that stay the same when their figures change.
 * @param {Element} parent
 */
function foldsIn(parent) {
  /** @type {Map<string, HTMLDetailsElement>} */
  const folds = new Map();
  for (const fold of parent.querySelectorAll("details")) {
    let key = fold.dataset.fold ?? fold.firstChild?.textContent?.replace(/[\d≈,.]/g, "") ?? "";
    while (folds.has(key)) key += "+";
    folds.set(key, fold);
  }
  return folds;
}

/** @param {Element} parent */
export const openFolds = (parent) =>
  new Set([...foldsIn(parent)].filter(([, fold]) => fold.open).map(([key]) => key));

/**
 * @param {Element} parent
 * @param {Set<string>} keys
 */
export function reopenFolds(parent, keys) {
  for (const [key, fold] of foldsIn(parent)) fold.open ||= keys.has(key);
}

/**
 * Replaces what `parent` holds. Open folds stay open, and the keyboard's focus stays in its place.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function fill(parent, ...content) {
  const stops = () =>
    /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("a,button,summary")]);
  const focused = stops().findIndex((stop) => stop.matches(":focus"));
  const open = openFolds(parent);
  parent.replaceChildren(...flatten(content));
  reopenFolds(parent, open);
  stops()[focused]?.focus({ preventScroll: true });
}

/**
 * Runs `task` for the user's latest input only: a new call cancels the one before.
 * @param {AbortSignal} signal  Cancels them all.
 * @param {(signal: AbortSignal) => Promise<unknown>} task
 * @param {(error: unknown) => void} onError
 * @returns {(delay?: number) => Promise<void>}  Settles when the task has ended or was cancelled.
 */
export function latest(signal, task, onError) {
  let current = new AbortController();
  return async (delay = 0) => {
    current.abort();
    current = new AbortController();
    const mine = AbortSignal.any([signal, current.signal]);
    await pause(delay);
    try {
      mine.throwIfAborted();
      await task(mine);
    } catch (error) {
      if (!mine.aborted) onError(error);
    }
  };
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
