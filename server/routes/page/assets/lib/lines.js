// Comparing and merging texts line by line.

/** Past this many pairs of lines, the changed middle of two texts counts as wholly different. */
const mostPairs = 16_000_000;

/**
 * For each line of `from`, its place in `to`, or -1 when it is not kept there.
 * @param {string[]} from
 * @param {string[]} to
 */
export function matchLines(from, to) {
  const places = from.map(() => -1);
  let [start, fromEnd, toEnd] = [0, from.length, to.length];
  for (; start < Math.min(fromEnd, toEnd) && from[start] === to[start]; start += 1) {
    places[start] = start;
  }
  while (start < Math.min(fromEnd, toEnd) && from[fromEnd - 1] === to[toEnd - 1]) {
    fromEnd -= 1;
    toEnd -= 1;
    places[fromEnd] = toEnd;
  }
  const [rows, columns] = [fromEnd - start, toEnd - start];
  if (rows * columns > mostPairs) return places;

  // The longest common subsequence of what follows each pair of lines.
  const lengths = new Uint16Array((rows + 1) * (columns + 1));
  /** @type {(row: number, column: number) => number} */
  const length = (row, column) => lengths[row * (columns + 1) + column] ?? 0;
  for (let row = rows - 1; row >= 0; row -= 1) {
    for (let column = columns - 1; column >= 0; column -= 1) {
      lengths[row * (columns + 1) + column] =
        from[start + row] === to[start + column]
          ? length(row + 1, column + 1) + 1
          : Math.max(length(row + 1, column), length(row, column + 1));
    }
  }
  for (let row = 0, column = 0; row < rows && column < columns; ) {
    if (from[start + row] === to[start + column]) places[start + row++] = start + column++;
    else if (length(row + 1, column) >= length(row, column + 1)) row += 1;
    else column += 1;
  }
  return places;
}

/**
 * Puts two edits of `base` together. Where both changed the same lines, `winner` stands.
 * @param {string} base
 * @param {string} winner
 * @param {string} other
 */
export function merge(base, winner, other) {
  const old = base.split("\n");
  const [first, second] = [winner.split("\n"), other.split("\n")];
  const inFirst = [...matchLines(old, first), first.length];
  const inSecond = [...matchLines(old, second), second.length];
  /** @type {(a: string[], b: string[]) => boolean} */
  const same = (a, b) => a.length === b.length && a.every((line, at) => line === b[at]);
  /** @type {string[][]} */
  const pieces = [];
  let collides = false;
  let [oldStart, firstStart, secondStart] = [0, 0, 0];
  for (const [at, firstEnd] of inFirst.entries()) {
    const secondEnd = inSecond[at] ?? -1;
    if (firstEnd < 0 || secondEnd < 0) continue;
    const was = old.slice(oldStart, at);
    const [a, b] = [first.slice(firstStart, firstEnd), second.slice(secondStart, secondEnd)];
    collides ||= !same(a, was) && !same(b, was) && !same(a, b);
    pieces.push(same(a, was) ? b : a, old.slice(at, at + 1));
    [oldStart, firstStart, secondStart] = [at + 1, firstEnd + 1, secondEnd + 1];
  }
  return { text: pieces.flat().join("\n"), collides };
}
