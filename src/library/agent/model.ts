import { z } from "zod";
import { headersIn, httpUrl, IN_CODE, lazy, someText } from "../../core/index.ts";
import { APIS, type Api } from "../../wire/index.ts";

export interface AgentModel {
  /** The server, with or without `/v1`. */
  url: string;
  name: string;
  key?: string;
  /** `openai-chat` by default. */
  api?: Api;
  headers?: Record<string, string>;
  /** More fields for every request, in the API's own words, such as `temperature`. */
  extraBody?: Record<string, unknown>;
}

/** With one of these replaced, the model would lose its tools or its history. */
const OWN_FIELDS = ["model", "messages", "input", "contents", "system", "systemInstruction", "tools", "stream"];

export const agentModel = lazy((): z.ZodType => {
  const reserved = z.never("runAgent writes this field itself. Remove it.").exactOptional();
  return z.strictObject({
    url: httpUrl,
    name: someText,
    key: IN_CODE.headerValue.optional(),
    api: z.enum(APIS).optional(),
    headers: headersIn(IN_CODE).optional(),
    extraBody: z.looseObject(Object.fromEntries(OWN_FIELDS.map((field) => [field, reserved]))).optional(),
  } satisfies Record<keyof AgentModel, z.ZodType>);
});
