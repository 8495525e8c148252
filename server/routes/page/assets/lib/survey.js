import { call } from "./api.js";
import { pause } from "./dom.js";

const pollMilliseconds = 700;

/**
 * Asks a question about the whole fleet, and keeps asking while the server refines its answer.
 * Settles after the first reply; a later failure goes to `listener.onError`.
 * @template Answer
 * @param {string} route
 * @param {{signal: AbortSignal, query?: Record<string, string>, body?: string}} options
 * @param {object} listener
 * @param {(answer: Answer) => void} listener.onAnswer  Called only when the answer has changed.
 * @param {(reply: Survey<Answer>) => void} [listener.onReply]
 * @param {(error: unknown) => void} listener.onError
 */
export async function follow(route, options, { onAnswer, onReply, onError }) {
  let shown = "null";
  const ask = async () => {
    /** @type {Survey<Answer>} */
    const reply = await call(route, options);
    const text = JSON.stringify(reply.answer);
    if (reply.answer && text !== shown) onAnswer(reply.answer);
    shown = text;
    onReply?.(reply);
    return reply.refining;
  };
  const refine = async () => {
    do await pause(pollMilliseconds);
    while (await ask());
  };
  if (await ask()) refine().catch((error) => options.signal.aborted || onError(error));
}
