import { isSeq, Lexer, LineCounter, parseDocument } from "yaml";
import { MAX_VALUES, messageOf } from "../../../core/index.ts";
import type { Bytes } from "./input.ts";
import type { SplitterEvent } from "./splitter.ts";

/** A document is parsed whole, since its parts may refer to each other. */
const MOST_BYTES = 32 * 2 ** 20;
const TOO_MANY_TOKENS = `the cassette has more than ${MAX_VALUES / 1e6} million YAML tokens; split it`;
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
  const text = `${Buffer.concat(chunks)}`;
  let tokens = 0;
  for (const _ of new Lexer().lex(text)) if (++tokens > MAX_VALUES) return yield bad(1, TOO_MANY_TOKENS);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, customTags: [RUBY_BINARY] });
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
