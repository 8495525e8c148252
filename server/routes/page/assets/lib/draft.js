// The project's class file, and the draft that the what-if editor makes of it.
import { call } from "./api.js";
import { ClassFile } from "./class-file.js";
import { classDraft } from "./session.js";

const emptyFile = "<plan_classes>\n</plan_classes>\n";

/** @param {AbortSignal} signal */
export async function loadClassFile(signal) {
  /** @type {{name: string, hex: string | null}} */
  const { name, hex } = await call("class-file", { signal });
  if (hex === null) return new ClassFile(name, new TextEncoder().encode(emptyFile));
  const bytes = Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  return new ClassFile(name, bytes);
}

/** @param {AbortSignal} signal */
export async function draftFile(signal) {
  const file = await loadClassFile(signal);
  return file.with(classDraft.get() ?? file.text);
}
