import { diffArrays } from "diff";

type Pair = [old: number, now: number];

interface Item {
  text: string;
  index: number;
}

/** An exact comparison takes time that grows with the square of the differences, so more are compared in halves. */
const MOST_DIFFERENCES = 200;

/** The positions of the items that two lists have in common, in order. */
export function align(old: string[], now: string[]): Pair[] {
  const itemsOf = (texts: string[]): Item[] => texts.map((text, index) => ({ text, index }));
  return pairUp(itemsOf(old), itemsOf(now));
}

function pairUp(allOld: Item[], allNow: Item[]): Pair[] {
  const [old, now] = [alsoIn(allNow, allOld), alsoIn(allOld, allNow)];
  const runs = diffArrays(textsOf(old), textsOf(now), { maxEditLength: MOST_DIFFERENCES });
  if (!runs) {
    const [left, right] = middleOf(old, now);
    return [...pairUp(old.slice(0, left), now.slice(0, right)), ...pairUp(old.slice(left), now.slice(right))];
  }
  const stayed = (items: Item[], own: "added" | "removed", other: "added" | "removed"): Item[] => {
    const isCommon = runs.flatMap((run) => (run[other] ? [] : Array<boolean>(run.count).fill(!run[own])));
    return items.filter((_, position) => isCommon[position]);
  };
  const partners = stayed(now, "added", "removed");
  return stayed(old, "removed", "added").map(({ index }, position) => [index, (partners[position] as Item).index]);
}

function textsOf(items: Item[]): string[] {
  return items.map(({ text }) => text);
}

function alsoIn(others: Item[], items: Item[]): Item[] {
  const texts = new Set(textsOf(others));
  return items.filter(({ text }) => texts.has(text));
}

/** Where to halve both: at an item that each has once, and that has moved as far as most such items have. */
function middleOf(old: Item[], now: Item[]): Pair {
  const [inOld, inNow] = [uniqueIn(old), uniqueIn(now)];
  const anchors = [...inOld].flatMap(([text, left]): Pair[] => {
    const right = inNow.get(text) ?? -1;
    return right >= 0 && left > old.length / 4 && left < (3 * old.length) / 4 ? [[left, right]] : [];
  });
  anchors.sort((a, b) => a[1] - a[0] - (b[1] - b[0]));
  return anchors[anchors.length >> 1] ?? [Math.ceil(old.length / 2), Math.ceil(now.length / 2)];
}

/** Each text's position, or -1 if it has several. */
function uniqueIn(items: Item[]): Map<string, number> {
  const positions = new Map<string, number>();
  for (const [position, { text }] of items.entries()) positions.set(text, positions.has(text) ? -1 : position);
  return positions;
}
