import { asObject, type JsonObject, type JsonPath, type ToolResult, type Turn } from "../../core/index.ts";
import type { Span } from "./protocol.ts";

/** A string of the request's body, and where it begins in its turn's text. */
interface Piece {
  path: JsonPath;
  text: string;
  offset: number;
}

export type Locate = (turn: Turn, span: Span) => Pick<ToolResult, "path" | "span">;

/** Finds a part of a turn's text in the body. Every dialect makes that text by joining its messages' strings in order. */
export function locator(body: JsonObject, turns: Turn[]): Locate {
  const pieces = new Map<Turn, Piece[]>();
  const waiting = turns.filter(({ role, text }) => role !== "system" && text.trim() !== "").reverse();
  let offset = 0;
  for (const [path, text] of stringsIn(body, [])) {
    const turn = waiting.at(-1);
    const core = text.trim();
    if (!turn || core === "") continue;
    while (/\s/.test(turn.text.charAt(offset))) offset++;
    if (!turn.text.startsWith(core, offset)) continue;
    const own = pieces.get(turn) ?? [];
    own.push({ path, text, offset: offset - (text.length - text.trimStart().length) });
    pieces.set(turn, own);
    offset += core.length;
    if (offset < turn.text.trimEnd().length) continue;
    waiting.pop();
    offset = 0;
  }
  return (turn, { start, end }) => {
    const piece = pieces.get(turn)?.findLast((each) => each.offset <= start);
    if (!piece) return {};
    const inPiece = (at: number): number => Math.min(at - piece.offset, piece.text.length);
    return { path: piece.path, span: [inPiece(start), inPiece(end)] };
  };
}

function* stringsIn(value: unknown, path: JsonPath): Generator<[JsonPath, string]> {
  if (typeof value === "string") return yield [path, value];
  if (path.length > 6 || /^(?:system|developer)$/.test(`${asObject(value).role}`)) return;
  const keys = Array.isArray(value) ? value.keys() : ["messages", "contents", "input", "content", "parts", "text"];
  for (const key of typeof value === "object" && value ? keys : []) {
    yield* stringsIn((value as JsonObject)[key], [...path, key]);
  }
}
