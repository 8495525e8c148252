// Keeps a draft in step with the project's file, so that it undoes no change that was made there.

import { fill, h } from "../lib/dom.js";
import { loadClassFile } from "../lib/draft.js";
import { merge } from "../lib/lines.js";
import { classDraft, draftBase } from "../lib/session.js";
import { banner, button } from "./blocks.js";

export class DraftGuard {
  #onText;
  #collides = false;
  /** For above the editor. */
  notice = h("div", "stack");
  file;

  /**
   * @param {import("../lib/class-file.js").ClassFile} file
   * @param {(text: string) => void} onText  Puts a text into the editor.
   */
  constructor(file, onText) {
    this.file = file;
    this.#onText = onText;
  }

  /** @param {string} text  What the editor holds now. */
  keep(text) {
    const isEdited = text !== this.file.text;
    classDraft.set(isEdited ? text : null);
    if (isEdited && this.#collides) return;
    if (this.#collides) fill(this.notice);
    this.#collides = false;
    draftBase.set(isEdited ? this.file.text : null);
  }

  /**
   * Reads the file again. Resolves to whether the draft was up to date with it.
   * @param {AbortSignal} signal
   */
  async reload(signal) {
    const before = this.file.text;
    this.file = await loadClassFile(signal);
    if (this.file.text !== before || this.#collides) this.catchUp();
    return this.file.text === before && !this.#collides;
  }

  /** Takes the changes of the file since the draft began into the draft. */
  catchUp() {
    const [draft, base, { name, text }] = [classDraft.get(), draftBase.get() ?? "", this.file];
    if (draft === null || base === text) return this.#onText(draft ?? text);
    const changed = h("strong", "", `${name} has changed since you began this draft.`);
    const merged = merge(base, draft, text);
    this.#collides = merged.collides;
    if (!merged.collides) {
      fill(
        this.notice,
        banner("warning", "branch", changed, " The draft now has those changes too."),
      );
      return this.#onText(merged.text);
    }
    /** @param {(draft: string) => {text: string}} choose */
    const settle = (choose) => () => {
      this.#collides = false;
      fill(this.notice);
      this.#onText(choose(classDraft.get() ?? text).text);
    };
    const choices = h(
      "p",
      "actions",
      button(
        "Keep my lines",
        settle((mine) => merge(base, mine, text)),
      ),
      button(
        "Take the file's lines",
        settle((mine) => merge(base, text, mine)),
      ),
    );
    const problem =
      " Some of those changes are in lines that you edited too. Choose which to keep.";
    fill(this.notice, banner("fail", "alert", changed, problem, choices));
    return this.#onText(draft);
  }
}
