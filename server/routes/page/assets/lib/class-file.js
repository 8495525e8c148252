// The project's class file as text for the editor, and an edited text as bytes for the project.
import { matchLines } from "./lines.js";

/** @param {Uint8Array} bytes */
function encodingOf(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return { label: "utf-16le", markSize: 2 };
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return { label: "utf-16be", markSize: 2 };
  if (bytes[0] === 0xef && bytes[1] === 0xbb) return { label: "utf-8", markSize: 3 };
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  const declared = /^\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf-16)([^"']+)/i.exec(start)?.[1];
  try {
    const decoder = new TextDecoder(declared ?? "utf-8", { fatal: true });
    decoder.decode(bytes);
    return { label: decoder.encoding, markSize: 0 };
  } catch {
    // This gives each byte a letter of its own, so that none is lost.
    return { label: "windows-1252", markSize: 0 };
  }
}

/**
 * @param {string} label
 * @returns {(text: string) => Uint8Array<ArrayBuffer>}
 */
function encoderFor(label) {
  if (label === "utf-8") return (text) => new TextEncoder().encode(text);
  if (label.startsWith("utf-16")) {
    return (text) => {
      const view = new DataView(new ArrayBuffer(2 * text.length));
      for (let at = 0; at < text.length; at += 1) {
        view.setUint16(2 * at, text.charCodeAt(at), label === "utf-16le");
      }
      return new Uint8Array(view.buffer);
    };
  }
  const decoder = new TextDecoder(label);
  const letters = Array.from({ length: 256 }, (_, byte) => decoder.decode(Uint8Array.of(byte)));
  /** @param {string} letter  One that has no single byte is written as XML's reference to it. */
  const bytesOf = (letter) =>
    letters.includes(letter)
      ? [letters.indexOf(letter)]
      : [...new TextEncoder().encode(`&#${letter.codePointAt(0)};`)];
  return (text) => Uint8Array.from([...text].flatMap(bytesOf));
}

/**
 * Each line's bytes, and the line end that follows it.
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} label
 */
function splitLines(bytes, label) {
  const width = label.startsWith("utf-16") ? 2 : 1;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  /** @param {number} at */
  const unit = (at) => {
    if (at + width > bytes.length) return 0;
    return width === 1 ? view.getUint8(at) : view.getUint16(at, label === "utf-16le");
  };
  const lines = [];
  let start = 0;
  for (let at = 0; at < bytes.length; at += width) {
    if (at < start || (unit(at) !== 10 && unit(at) !== 13)) continue;
    const afterReturn = unit(at + width) === 10 ? "\r\n" : "\r";
    const end = unit(at) === 10 ? "\n" : afterReturn;
    lines.push({ bytes: bytes.subarray(start, at), end });
    start = at + width * end.length;
  }
  return [...lines, { bytes: bytes.subarray(start), end: "" }];
}

export class ClassFile {
  #mark;
  #lines;
  #encode;
  name;
  /** With a textarea's own line ends. */
  text;

  /**
   * @param {string} name
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  constructor(name, bytes) {
    const { label, markSize } = encodingOf(bytes);
    const decoder = new TextDecoder(label, { ignoreBOM: true });
    this.#mark = bytes.subarray(0, markSize);
    this.#lines = splitLines(bytes.subarray(markSize), label);
    this.#encode = encoderFor(label);
    this.name = name;
    this.text = this.#lines.map((line) => decoder.decode(line.bytes)).join("\n");
  }

  /**
   * The file with `text` in it. Lines that were not edited keep their bytes and their ends.
   * @param {string} text
   */
  with(text) {
    const lines = text.split("\n");
    const places = matchLines(lines, this.text.split("\n"));
    const parts = [this.#mark];
    let end = this.#lines[0]?.end || "\n";
    let place = -1;
    for (const [at, line] of lines.entries()) {
      const kept = this.#lines[places[at] ?? -1];
      // An edited line ends as did the line that it replaces.
      place = kept ? (places[at] ?? 0) : place + 1;
      end = this.#lines[place]?.end || end;
      parts.push(kept?.bytes ?? this.#encode(line), this.#encode(at + 1 < lines.length ? end : ""));
    }
    return new Blob(parts);
  }
}
