// How the server is, for as long as an admin's page is open.
import { call } from "./api.js";
import { pause } from "./dom.js";

const pollMilliseconds = 2500;

/** Fires "outdated" before a view is drawn again. A view that catches up by itself cancels it. */
export const viewEvents = new EventTarget();

/**
 * Tells `listener` the status now, and again whenever it changes. Settles after the first time.
 * @param {AbortSignal} signal
 * @param {(now: Status, before: Status) => void} listener
 */
export async function watchStatus(signal, listener) {
  /** @type {Status} */
  let known = await call("status", { signal });
  listener(known, known);
  const poll = async () => {
    while (!signal.aborted) {
      await pause(pollMilliseconds);
      if (document.hidden) continue;
      /** @type {Status} */
      const now = await call("status", { signal }).catch(() => known);
      if (JSON.stringify(now) !== JSON.stringify(known)) listener(now, known);
      known = now;
    }
  };
  poll();
  return known;
}
