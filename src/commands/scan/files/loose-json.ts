import { JsonScanner, parseJson, parsePythonRepr } from "../../../core/index.ts";

const NOT_JSON = /NaN|-?Infinity|,(?=\s*[}\]])/g;

/** JSON, allowing for trailing commas and for the NaN and Infinity that Python writes, which become null. */
export function parseLooseJson(json: Buffer): unknown {
  const strict = parseJson(json.toString());
  if (strict !== undefined) return strict;
  const scanner = new JsonScanner();
  let scanned = 0;
  // In Latin-1, offsets are bytes.
  const mended = json.toString("latin1").replace(NOT_JSON, (match, offset: number) => {
    scanner.scan(json.subarray(scanned, offset));
    scanned = offset;
    return scanner.inString ? match : match === "," ? "" : "null";
  });
  return parseJson(Buffer.from(mended, "latin1").toString());
}

/** Exports keep JSON as text, at times twice over, and pandas writes Python's. Any other value stays as it is. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*[[{"]/.test(value)) return value;
  const parsed = parseJson(value) ?? parsePythonRepr(value);
  return parsed === undefined ? value : decoded(parsed);
}
