// A textarea with see-through text, laid over a coloured copy that bears line numbers and markers.
import { h } from "../lib/dom.js";

/**
 * @typedef {object} Line
 * @property {string} text
 * @property {boolean} inComment  Whether it starts inside one.
 * @property {HTMLElement} node
 */

/**
 * @param {string} text
 * @param {boolean} inComment
 */
function endsInComment(text, inComment) {
  const [opened, closed] = [text.lastIndexOf("<!--"), text.lastIndexOf("-->")];
  return opened === closed ? inComment : opened > closed;
}

/**
 * @param {string} text
 * @param {boolean} inComment
 */
function colouredLine(text, inComment) {
  const tail = inComment ? (/^.*?(?:-->|$)/s.exec(text)?.[0] ?? "") : "";
  const pieces = text.slice(tail.length).split(/(<!--.*?(?:-->|$)|<[^<>]*>)/s);
  const nodes = pieces.map((piece, at) =>
    at % 2 === 0 ? piece : h("span", piece.startsWith("<!--") ? "comment" : "element", piece),
  );
  return h("div", "line", tail && h("span", "comment", tail), nodes);
}

export class Editor {
  /** @type {Line[]} */
  #lines = [];
  #copy = h("div", { class: "copy", "aria-hidden": "true" });
  #input;
  node;

  /**
   * @param {string} label
   * @param {string} text
   * @param {() => void} onEdit
   */
  constructor(label, text, onEdit) {
    this.#input = h("textarea", {
      "aria-label": label,
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
    });
    this.node = h(
      "div",
      { class: "editor", tabindex: -1 },
      h("div", "sheet", this.#copy, this.#input),
    );
    this.text = text;
    this.#input.addEventListener("input", () => {
      this.#redraw();
      onEdit();
    });
  }

  get text() {
    return this.#input.value;
  }

  set text(text) {
    this.#input.value = text;
    this.#redraw();
  }

  get caret() {
    return this.#input.selectionStart;
  }

  set caret(offset) {
    this.#input.setSelectionRange(offset, offset);
  }

  /** @param {LintFinding[]} findings */
  markLines(findings) {
    for (const { node } of this.#lines) node.classList.remove("error", "warning");
    for (const { line, severity } of findings) {
      if (severity !== "note") this.#lines[line - 1]?.node.classList.add(severity);
    }
  }

  /** @param {number} line  From 1. */
  goTo(line) {
    const above = this.#lines.slice(0, Math.max(line - 1, 0));
    const start = above.reduce((offset, { text }) => offset + text.length + 1, 0);
    this.#input.setSelectionRange(start, start);
    this.#input.focus({ preventScroll: true });
    this.#lines[above.length]?.node.scrollIntoView({ block: "center" });
  }

  /** Builds only the lines that changed, so that typing stays quick in a long file. */
  #redraw() {
    let open = false;
    const wanted = this.text.split("\n").map((text) => {
      const inComment = open;
      open = endsInComment(text, inComment);
      return { text, inComment };
    });
    const old = this.#lines;
    /** @param {number} at  Negative counts from the end. */
    const same = (at) =>
      old.at(at)?.text === wanted.at(at)?.text &&
      old.at(at)?.inComment === wanted.at(at)?.inComment;
    const shared = Math.min(old.length, wanted.length);
    let [head, tail] = [0, 0];
    while (head < shared && same(head)) head += 1;
    while (head + tail < shared && same(-1 - tail)) tail += 1;

    const fresh = wanted
      .slice(head, wanted.length - tail)
      .map((line) => ({ ...line, node: colouredLine(line.text, line.inComment) }));
    const kept = old.slice(old.length - tail);
    for (const { node } of old.slice(head, old.length - tail)) node.remove();
    for (const { node } of fresh) this.#copy.insertBefore(node, kept[0]?.node ?? null);
    this.#lines = [...old.slice(0, head), ...fresh, ...kept];
  }
}
