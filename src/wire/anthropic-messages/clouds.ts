// Claude as Vertex and Bedrock serve it: the Messages API, with the model in the path and the version in the body.

import querystring from "node:querystring";
import { BEDROCK, readPath, writePath } from "../bedrock.ts";
import type { DialectDefinition } from "../dialect.ts";
import { chunkMessage } from "../event-stream.ts";
import { anthropicMessages } from "./index.ts";
import { streamEvents, writeRequest } from "./write.ts";

const { keyHeader: _key, requiredHeaders: _version, isVersioned: _path, ...messages } = anthropicMessages;

export const vertexAnthropic: DialectDefinition = {
  ...messages,
  endpoint: /\/publishers\/anthropic\/models\/(?!count-tokens:)[^:]{1,256}:(?:rawPredict|streamRawPredict)$/,
  modelAt: "path",
  readRequest(body, path) {
    const request = messages.readRequest(body, path);
    const model = /\/models\/([^:]{1,256}):/.exec(path)?.[1];
    return request && { ...request, model: model ? querystring.unescape(model) : request.model };
  },
  writeRequest(request) {
    const { model, ...body } = writeRequest(request).body;
    return {
      path: `/publishers/anthropic/models/${model}:${request.stream ? "streamRawPredict" : "rawPredict"}`,
      body: { anthropic_version: "vertex-2023-10-16", ...body },
    };
  },
};

export const bedrockAnthropic: DialectDefinition = {
  ...messages,
  ...BEDROCK,
  endpoint: /\/model\/(?!.{0,300}embed).{1,2048}\/invoke(?:-with-response-stream)?$/,
  readRequest(body, path) {
    // Other makers' models are invoked at the same path, some with `messages` of their own.
    const request = body.anthropic_version ? messages.readRequest(body, path) : undefined;
    return request && { ...request, ...readPath(path) };
  },
  writeRequest(request) {
    const { model: _, stream, ...body } = writeRequest(request).body;
    return {
      path: writePath(request.model, stream ? "invoke-with-response-stream" : "invoke"),
      body: { anthropic_version: "bedrock-2023-05-31", ...body },
    };
  },
  writeStream: (...reply) => streamEvents(...reply).map((event) => chunkMessage(JSON.stringify(event))),
};
