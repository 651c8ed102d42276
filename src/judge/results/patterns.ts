/** Joins patterns into one that ignores case, so that a long list can be written a language or a source per line. */
export function union(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), "i");
}

/** The words of a name in camelCase, snake_case or a path, in lower case. */
export function wordsOf(name: string): string[] {
  return (
    name
      .slice(0, 200)
      .replace(/([a-z\d])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? []
  );
}

export function setOf(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}
