import { parseJson } from "../../core/index.ts";

const TOKEN = /\\.|"|NaN|-?Infinity|,(?=\s*[}\]])/g;

/** JSON, allowing for trailing commas and for the NaN and Infinity that Python writes, which become null. */
export function parseLooseJson(text: string): unknown {
  const strict = parseJson(text);
  if (strict !== undefined) return strict;
  let inString = false;
  return parseJson(
    text.replace(TOKEN, (token) => {
      if (token === '"') inString = !inString;
      else if (!inString && !token.startsWith("\\")) return token === "," ? "" : "null";
      return token;
    }),
  );
}
