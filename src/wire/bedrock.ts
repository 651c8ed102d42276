// What Bedrock's two APIs have in common.

import querystring from "node:querystring";
import { asString } from "../core/index.ts";
import type { DialectDefinition, WireError } from "./dialect.ts";
import { exceptionMessage } from "./event-stream.ts";

/** The exceptions that both a response and a stream can hold, and by which clients tell errors apart. */
const SHARED: Record<number, string> = {
  400: "ValidationException",
  413: "ValidationException",
  429: "ThrottlingException",
  500: "InternalServerException",
  503: "ServiceUnavailableException",
};
const OF_RESPONSES: Record<number, string> = {
  401: "AccessDeniedException",
  403: "AccessDeniedException",
  404: "ResourceNotFoundException",
};

function exceptionFor({ status, codes }: WireError): string | undefined {
  const own = asString(codes?.type)?.toLowerCase();
  return Object.values(SHARED).find((name) => name.toLowerCase() === own) ?? SHARED[status];
}

export const BEDROCK = {
  modelAt: "path",
  framing: () => "events",
  ignoresRetryHeader: true,
  errorBody: (error) => ({
    __type: exceptionFor(error) ?? OF_RESPONSES[error.status] ?? "ModelErrorException",
    message: error.message,
  }),
  errorFrame(error) {
    const name = exceptionFor(error) ?? "ModelStreamErrorException";
    return exceptionMessage(name.charAt(0).toLowerCase() + name.slice(1), { message: error.message });
  },
} satisfies Partial<DialectDefinition>;

/** The model is an id or an ARN. Of each API's two operations, the name of the streamed one ends in `-stream`. */
export function readPath(path: string): { model?: string; stream: boolean } {
  const [, model, operation = ""] = /\/model\/([^?]{1,2048})\/([\w-]+)(?:\?|$)/.exec(path) ?? [];
  return { model: model && querystring.unescape(model), stream: operation.endsWith("-stream") };
}

export function writePath(model = "", operation: string): string {
  return `/model/${encodeURIComponent(model)}/${operation}`;
}
