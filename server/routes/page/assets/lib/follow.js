import { ApiError, call } from "./api.js";
import { pause } from "./dom.js";

const pollMilliseconds = 700;
const longestPauseMilliseconds = 10_000;

/**
 * Whether a later try may work: no answer came, or the server or its proxy is busy.
 * @param {unknown} error
 */
const mayPass = (error) =>
  error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);

/**
 * Asks a question about the whole fleet, and keeps asking while the server refines its answer.
 * Settles after the first reply. A later failure goes to `listener.onError`, and the question is
 * asked again if that may help.
 * @template Answer
 * @param {string} route
 * @param {{signal: AbortSignal, query?: Record<string, string>, body?: BodyInit}} options
 * @param {object} listener
 * @param {(answer: Answer) => void} listener.onAnswer  Called only when the answer has changed.
 * @param {(reply: Bulletin<Answer>) => void} [listener.onReply]
 * @param {(error: unknown, triesAgain: boolean) => void} listener.onError
 */
export async function follow(route, options, { onAnswer, onReply, onError }) {
  let shown = "null";
  const ask = async () => {
    /** @type {Bulletin<Answer>} */
    const reply = await call(route, options);
    const text = JSON.stringify(reply.answer);
    if (reply.answer && text !== shown) onAnswer(reply.answer);
    shown = text;
    onReply?.(reply);
    return reply.refining;
  };
  const refine = async () => {
    for (let wait = pollMilliseconds, refining = true; refining; ) {
      await pause(wait);
      try {
        refining = await ask();
        wait = pollMilliseconds;
      } catch (error) {
        if (options.signal.aborted) return;
        refining = mayPass(error);
        wait = Math.min(2 * wait, longestPauseMilliseconds);
        onError(error, refining);
      }
    }
  };
  if (await ask()) refine();
}
