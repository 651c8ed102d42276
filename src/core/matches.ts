/** As `matchAll`, for a global pattern that cannot match nothing, but without the cost of copying the pattern. */
export function* matchesOf(text: string, pattern: RegExp): Generator<RegExpExecArray> {
  let match = matchFrom(text, pattern, 0);
  while (match) {
    yield match;
    match = matchFrom(text, pattern, match.index + match[0].length);
  }
}

/** The next match of a global pattern, or the match of a sticky one right there. */
export function matchFrom(text: string, pattern: RegExp, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}
