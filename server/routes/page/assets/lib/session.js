// What the page remembers. Keys hold the page's path, since one origin may serve several projects.

/**
 * A text kept in the browser or, where the user forbids that, until the page is closed.
 * @param {"sessionStorage" | "localStorage"} storage
 * @param {string} name
 */
function remembered(storage, name) {
  const key = `hostfit:${location.pathname}:${name}`;
  /** @type {string | null} */
  let value = null;
  try {
    value = window[storage].getItem(key);
  } catch {
    // Storage is forbidden: start with nothing.
  }
  return {
    get: () => value,
    /** @param {string | null} text */
    set(text) {
      value = text;
      try {
        if (text === null) window[storage].removeItem(key);
        else window[storage].setItem(key, text);
      } catch {
        // Storage is forbidden or full: `value` serves.
      }
    },
  };
}

export const adminToken = remembered("sessionStorage", "token");
export const classDraft = remembered("sessionStorage", "draft");
/** The project's file as it was when the draft was made. */
export const draftBase = remembered("sessionStorage", "draft-base");
export const pastedReport = remembered("sessionStorage", "report");
export const chosenTheme = remembered("localStorage", "theme");
