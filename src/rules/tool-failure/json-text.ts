/** How far a text gets as JSON: to its end, not that far, or past `maxParts` brackets and commas. */
export function scanJson(text: string, maxParts = Number.POSITIVE_INFINITY): "closed" | "open" | "bulky" {
  let depth = 0;
  let parts = 0;
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (char === '"') quoted = !quoted;
    else if (quoted) continue;
    else if (char === "}" || char === "]") {
      if (--depth === 0) return "closed";
    } else if (char === "{" || char === "[" || char === ",") {
      if (char !== ",") depth++;
      if (++parts > maxParts) return "bulky";
    }
  }
  return "open";
}
