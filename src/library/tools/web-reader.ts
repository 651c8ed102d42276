import type { StandardJSONSchemaV1, StandardSchemaV1 } from "@standard-schema/spec";
import { z } from "zod";
import { asObject, asString, IN_CODE, type JsonObject, lazy, validate } from "../../core/index.ts";
import { type AgentTool, contextIn, type ToolContext } from "./tool.ts";
import { allowList } from "./web/allow-list.ts";
import type { ReaderSettings } from "./web/read-page.ts";

export interface WebReaderOptions {
  /** Hosts that may be read though they are not public: `host`, `host:port` or an origin. */
  allow?: readonly string[];
  /** The time for one page, with all its redirects. 20 by default. */
  seconds?: number;
  /** 10 by default. */
  maxRedirects?: number;
  /** A page that is larger after decompression fails. 5 MB by default. */
  maxBytes?: number;
  /** Longer text is cut, and says so. 40,000 by default. */
  maxCharacters?: number;
}

interface Input {
  url: string;
}

export interface WebReader extends AgentTool<Input> {
  parameters: JsonObject;
  /** The AI SDK's name for `parameters`. */
  inputSchema: StandardSchemaV1<Input> & StandardJSONSchemaV1<Input>;
  execute(input: Input, context?: ToolContext & { abortSignal?: AbortSignal }): Promise<string>;
}

const NAME = "read_web_page";
const DESCRIPTION =
  "Reads one web page and returns its text. Use a URL that the user gave you or that you saw in an earlier result; never make one up. It is not a search engine, and refuses search-result URLs. It cannot run JavaScript, log in, or read PDFs and images. If it fails, say so, and do not guess what the page says.";

const readerOptions = lazy(() =>
  z.strictObject({
    allow: z.array(z.string()).default([]),
    seconds: IN_CODE.seconds.default(20),
    maxRedirects: z.int().min(0).default(10),
    maxBytes: IN_CODE.count.default(5_000_000),
    maxCharacters: IN_CODE.count.default(40_000),
  } satisfies Record<keyof WebReaderOptions, z.ZodType>),
);

/**
 * A tool that reads one public page as clean text, or throws `ToolFailure`.
 *
 * @example
 * await runAgent({ model, prompt, tools: [webReader()] });
 */
export function webReader(options: WebReaderOptions = {}): WebReader {
  const settings = readerSettings(options);
  return {
    name: NAME,
    description: DESCRIPTION,
    parameters: jsonSchema(),
    inputSchema: {
      "~standard": {
        version: 1,
        vendor: "failloud",
        validate: readInput,
        jsonSchema: { input: jsonSchema, output: jsonSchema },
      },
    },
    async execute(input, context) {
      // undici takes longer to load than all the rest of the library.
      const { readPage } = await import("./web/read-page.ts");
      return readPage(asString(asObject(input).url) ?? "", settings, contextIn([context]));
    },
  };
}

export function readerSettings(options: WebReaderOptions): ReaderSettings {
  const { allow, ...limits } = validate(readerOptions(), options, "webReader: options");
  return { tool: NAME, isAllowed: allowList(allow), ...limits };
}

/** A fresh one each time, because validators and SDKs write into theirs. */
function jsonSchema(): JsonObject {
  return {
    type: "object",
    properties: { url: { type: "string", description: "The full URL, starting with https:// or http://" } },
    required: ["url"],
    additionalProperties: false,
  };
}

function readInput(value: unknown): StandardSchemaV1.Result<Input> {
  const url = asString(asObject(value).url);
  return url === undefined ? { issues: [{ message: "url must be a string", path: ["url"] }] } : { value: { url } };
}
