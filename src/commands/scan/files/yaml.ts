import { isSeq, LineCounter, parseDocument } from "yaml";
import { messageOf } from "../../../core/index.ts";
import type { Bytes } from "./input.ts";
import type { SplitterEvent } from "./splitter.ts";

/** A document is parsed whole, since its parts may refer to each other. */
const MOST_BYTES = 32 * 2 ** 20;
const RUBY_BINARY = { tag: "!binary", resolve: (text: string) => Buffer.from(text, "base64") };

/** The key of the list of records, if the text starts like a cassette. */
export function findList(start: string): string | undefined {
  return /^(?:http_)?interactions(?=:)/m.exec(start)?.[0];
}

export async function* readYaml(bytes: Bytes, key: string): AsyncGenerator<SplitterEvent> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of bytes) {
    size += chunk.length;
    if (size > MOST_BYTES) return yield bad(1, `the cassette is larger than ${MOST_BYTES / 2 ** 20} MB; split it`);
    chunks.push(chunk);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(`${Buffer.concat(chunks)}`, { lineCounter, customTags: [RUBY_BINARY] });
  const list = document.get(key);
  const [error] = document.errors;
  for (const item of isSeq(list) ? (list.items as NonNullable<typeof document.contents>[]) : []) {
    const { line } = lineCounter.linePos(item.range[0]);
    if (error && error.pos[0] <= item.range[2]) break;
    try {
      yield { kind: "row", line, value: item.toJS(document), size: item.range[2] - item.range[0] };
    } catch (failure) {
      yield bad(line, `the interaction cannot be read (${messageOf(failure)}); record it again`);
    }
  }
  if (error) yield bad(error.linePos?.[0].line ?? 1, "the YAML is not valid from here on; record the cassette again");
}

function bad(line: number, problem: string): SplitterEvent {
  return { kind: "bad", line, problem };
}
