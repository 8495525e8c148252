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
 * Replaces what `parent` holds. The keyboard's focus stays at the same place in it.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function fill(parent, ...content) {
  const stops = () =>
    /** @type {HTMLElement[]} */ ([...parent.querySelectorAll("a,button,summary")]);
  const focused = stops().findIndex((stop) => stop.matches(":focus"));
  parent.replaceChildren(...flatten(content));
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
