/** How far a text gets as JSON: to its end, not that far, or past `maxParts` brackets and commas. */
export function scanJson(text: string, maxParts = Number.POSITIVE_INFINITY): "closed" | "open" | "bulky" {
  let depth = 0;
  let parts = 0;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = closingQuote(text, at);
    else if (char === "\\") at++;
    else if (char === "}" || char === "]") {
      if (--depth === 0) return "closed";
    } else if (char === "{" || char === "[" || char === ",") {
      if (char !== ",") depth++;
      if (++parts > maxParts) return "bulky";
    }
  }
  return "open";
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
