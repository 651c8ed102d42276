import { isObject, messageOf } from "../../../core/index.ts";
import { findHeader, readCsv } from "./csv.ts";
import { type Bytes, peek, plainBytes } from "./input.ts";
import { hasSign, isPrinted, type PrintedEvent, readPrinted } from "./printed.ts";
import { Splitter } from "./splitter.ts";
import { findList, readYaml } from "./yaml.ts";

/** First comes what the file looks like, should no form know its records. */
export type FileEvent = PrintedEvent | { kind: "start"; looksLike: string };

const OPENS_JSON = /^\s*(?:\{(?!')|\[\s*[[{\]](?!'))/;

/** The records of a file in JSON, CSV, YAML or a logger's lines, which is told from its start. */
export async function* readRecords(raw: Bytes, isNamed: boolean): AsyncGenerator<FileEvent> {
  const splitter = new Splitter();
  let damage: unknown;
  // What was unzipped before the damage is still read.
  async function* undamaged(): Bytes {
    try {
      yield* plainBytes(raw);
    } catch (error) {
      if (!isObject(error) || !`${error.code}`.startsWith("Z_")) throw error;
      damage = error;
    }
  }
  const [head, bytes] = await peek(undamaged(), (start) => start.length >= 4096 || /^\s*\{.*\n/.test(`${start}`));
  const start = `${head.subarray(0, 2 ** 16)}`;
  const isJson = OPENS_JSON.test(start);
  const header = isJson ? undefined : findHeader(start);
  const list = isJson ? undefined : findList(start);
  const isBinary = !isJson && !header && start.includes("\0");
  const printed = !(isJson || header || list) && isPrinted(start);
  const isTable = !printed && /^[^\n]*([,;\t])[^\n]*\n[^\n]*\1/.test(start.slice(0, 2000));
  const looksLike = isJson ? "JSON" : isBinary ? "binary data" : list ? "YAML" : header || isTable ? "CSV" : "text";
  yield { kind: "start", looksLike };
  const hasRoles = isTable && /^.*\brole\b.*\n[\s\S]*[,;\t]"?assistant\b/i.test(start.slice(0, 4096));
  if (damage || list || hasRoles || ((isJson || header) && hasSign(start))) yield { kind: "sign" };

  const isOther = isBinary || !(isNamed || isJson || list || header || printed || isMostlyRows(start));
  // Leaving the loop closes the file.
  if (isOther) for await (const _ of bytes) break;
  else if (list) yield* readYaml(bytes, list);
  else if (header) yield* readCsv(bytes, header);
  else {
    if (printed) yield* readPrinted(bytes, splitter);
    else for await (const chunk of bytes) yield* splitter.push(chunk);
    if (!damage) yield* splitter.end();
  }
  if (!damage) return;
  const problem = `the gzip data is damaged from here on (${messageOf(damage)}); copy or compress the file again`;
  yield { kind: "bad", line: splitter.line, problem };
}

/** A log may have comments, or a program's other output, around its rows. Notes and source code only quote one. */
function isMostlyRows(start: string): boolean {
  const text = start.replace(/^(?:#|\/\/|```).*/gm, "").trim();
  return OPENS_JSON.test(text) || 2 * (text.match(/^\{.*/gm) ?? []).join("").length > text.length;
}
