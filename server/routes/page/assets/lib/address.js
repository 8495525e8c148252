// The page's own addresses, such as #/hosts?q=radeon&page=2 and #/classes/opencl_amd.

/**
 * @param {string} view
 * @param {string | number} [subject]
 * @param {Record<string, string | number>} [query]  Empty values are left out.
 */
export function address(view, subject = "", query = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  const search = String(new URLSearchParams(given.map(([key, value]) => [key, String(value)])));
  const path = subject === "" ? view : `${view}/${encodeURIComponent(subject)}`;
  return `#/${path}${search && `?${search}`}`;
}

/** @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function currentAddress() {
  const parts = /^#?\/?([^/?]*)\/?([^?]*)(.*)$/s.exec(location.hash) ?? [];
  const [, view = "", subject = "", search = ""] = parts;
  return { view, subject: decoded(subject), query: new URLSearchParams(search) };
}

/**
 * Changes the address without a visit or a step in the history.
 * @param {string} hash
 */
export function amendAddress(hash) {
  history.replaceState(history.state, "", hash);
}

/** Takes the token out of an address that ends in #token=TOKEN, so that no link shares it. */
export function takeToken() {
  const token = /^#token=(.*)$/.exec(location.hash)?.[1];
  if (token === undefined) return null;
  amendAddress(address("overview"));
  return decoded(token);
}
