import { crc32 } from "node:zlib";
import { closes, closingQuote, MAX_NESTING, Memo, opens, parseJson, QUOTE, REMEMBERED_BYTES } from "../core/index.ts";

/** A message or a tool: a container in one of the body's own. */
interface Piece {
  key: number;
  bytes: Buffer;
  value: unknown;
  /** The key of the piece that followed it last time. */
  next?: number;
}

export class TooDeep extends Error {}

const PIECE_DEPTH = 3;
const COMMA = 0x2c;
/** A body that is smaller, or has more pieces, is quicker to parse in one go. */
const FEWEST_BYTES = 4096;
const MOST_PIECES = 10_000;

const pieces = new Memo<number, Piece>(REMEMBERED_BYTES, (key) => key);

/**
 * Gives what `JSON.parse` gives, or `undefined` for what is not JSON, and throws `TooDeep` past the limit on nesting.
 * An agent resends its history and its tools with each request, so pieces whose bytes are known are not parsed again.
 * Their values are shared, and must not be changed.
 */
export function parseRequestJson(json: Buffer): unknown {
  const most = json.length < FEWEST_BYTES ? 0 : MOST_PIECES;
  const found: Piece[] = [];
  // The body with "[n]" in place of the nth piece.
  let skeleton = "";
  let copied = 0;
  let start = 0;
  let depth = 0;
  const take = (piece: Piece): void => {
    const last = found.at(-1);
    if (last) last.next = piece.key;
    const between = start === copied + 1 && json[copied] === COMMA ? "," : json.toString("utf8", copied, start);
    skeleton += `${between}[${found.length}]`;
    copied = start + piece.bytes.length;
    found.push(piece);
  };

  for (let position = 0; position < json.length; position++) {
    const byte = json[position];
    if (byte === QUOTE) position = closingQuote(json, position + 1);
    else if (closes(byte)) {
      if (depth-- === PIECE_DEPTH && found.length < most) take(pieceOf(json.subarray(start, position + 1)));
    } else if (opens(byte)) {
      if (++depth > MAX_NESTING) throw new TooDeep();
      if (depth !== PIECE_DEPTH || found.length === most) continue;
      start = position;
      const expected = pieces.get(found.at(-1)?.next ?? -1);
      if (!expected || !standsAt(json, start, expected.bytes)) continue;
      take(expected);
      position = copied - 1;
      depth--;
    }
  }
  if (found.length === 0 || found.length === most) return parseJson(json.toString().trimStart());
  if (found.some(({ value }) => value === undefined)) return undefined;
  return filled(parseJson((skeleton + json.toString("utf8", copied)).trimStart()), found);
}

function pieceOf(bytes: Buffer): Piece {
  const key = crc32(bytes) >>> 2;
  const known = pieces.get(key);
  if (known?.bytes.equals(bytes)) return known;
  // A view would keep the whole body alive, and a pooled copy its pool.
  const piece = { key, bytes: Buffer.allocUnsafeSlow(bytes.length).fill(bytes), value: parseJson(bytes.toString()) };
  pieces.set(key, piece, bytes.length);
  return piece;
}

function standsAt(json: Buffer, start: number, bytes: Buffer): boolean {
  const end = start + bytes.length;
  return end <= json.length && bytes.compare(json, start, end) === 0;
}

function filled(body: unknown, found: Piece[]): unknown {
  for (const field of Object.values(body ?? {})) {
    if (typeof field !== "object" || field === null) continue;
    for (const key of Array.isArray(field) ? field.keys() : Object.keys(field)) {
      if (Array.isArray(field[key])) field[key] = found[field[key][0]]?.value;
    }
  }
  return body;
}
