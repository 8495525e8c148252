import { adminToken } from "./session.js";

export class ApiError extends Error {
  /**
   * @param {number} status  0 when no answer came.
   * @param {string} message
   * @param {Diagnostic} [diagnostic]  The fault in a posted text.
   */
  constructor(status, message, diagnostic) {
    super(message);
    this.status = status;
    this.diagnostic = diagnostic;
  }
}

/** Fires "rejected" when the server no longer takes the remembered token. */
export const tokenEvents = new EventTarget();

/** @param {string} text */
export const couldBeToken = (text) => /^[ -~]+$/.test(text);

/**
 * Calls a route below api/page/. Addresses are relative, so that a proxy may serve any sub-path.
 * @template Answer
 * @param {string} route
 * @param {object} options
 * @param {AbortSignal} [options.signal]
 * @param {Record<string, string>} [options.query]
 * @param {BodyInit} [options.body]  Makes it a POST.
 * @param {string} [options.token]  In place of the remembered one.
 * @returns {Promise<Answer>}
 */
export async function call(route, { signal, query, body, token } = {}) {
  const bearer = token ?? adminToken.get();
  const address = `api/page/${route}${query ? `?${new URLSearchParams(query)}` : ""}`;
  const response = await fetch(address, {
    method: body === undefined ? "GET" : "POST",
    headers: bearer ? { Authorization: `Bearer ${bearer}` } : {},
    body,
    signal,
  }).catch(() => null);
  // A proxy's own error page is no JSON.
  const answer = await response?.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response) throw new ApiError(0, "the server does not answer");
  if (response.ok && answer) return answer;
  if (response.status === 401 && token === undefined) {
    adminToken.set(null);
    tokenEvents.dispatchEvent(new Event("rejected"));
  }
  const message = answer?.error ?? `the server answered ${response.status}`;
  throw new ApiError(response.status, message, answer?.message ? answer : undefined);
}
