import { type HeaderMap, headerOf, KEY_HEADERS } from "../http/index.ts";

export interface Provider {
  name: string;
  /** The base-URL variables that its clients read, each with the path that they expect. The first one set wins. */
  variables: Record<string, "" | "/v1">;
  /** Where its SDKs go when no variable is set. */
  defaultUrl: string;
  /** What its own keys look like. Absent when the default is local and needs none. */
  keyForm?: RegExp;
  /** Those of its variables that Azure's clients read too: they prefer one to their endpoint, or refuse to have both. */
  breakAzure?: string[];
}

export const PROVIDERS: Provider[] = [
  {
    name: "OpenAI",
    variables: { OPENAI_BASE_URL: "/v1", OPENAI_API_BASE: "/v1", OPENAI_URL: "/v1" },
    defaultUrl: "https://api.openai.com",
    // DeepSeek, Moonshot, LiteLLM and others start their keys with `sk-` too. Older OpenAI keys hold "OpenAI" in base 64.
    keyForm: /^sk-(?:proj-|svcacct-|admin-|None-|[\w-]*T3BlbkFJ)/,
    breakAzure: ["OPENAI_BASE_URL", "OPENAI_API_BASE"],
  },
  {
    name: "Anthropic",
    variables: { ANTHROPIC_BASE_URL: "", ANTHROPIC_API_URL: "", ANTHROPIC_API_BASE: "", ANTHROPIC_URL: "/v1" },
    defaultUrl: "https://api.anthropic.com",
    keyForm: /^sk-ant-/,
  },
  {
    name: "Gemini",
    variables: { GOOGLE_GEMINI_BASE_URL: "" },
    defaultUrl: "https://generativelanguage.googleapis.com",
    keyForm: /^(?:AIza[\w-]{35}$|AQ\.)/,
  },
  {
    name: "Ollama",
    variables: { OLLAMA_HOST: "", OLLAMA_BASE_URL: "", OLLAMA_API_BASE: "", OLLAMA_URL: "" },
    defaultUrl: "http://127.0.0.1:11434",
  },
];

/** Variables that switch a client to another service by being set. They are redirected only when they already are. */
export const OPT_IN_VARIABLES = [
  "AZURE_OPENAI_ENDPOINT",
  "GOOGLE_VERTEX_BASE_URL",
  "ANTHROPIC_FOUNDRY_BASE_URL",
  "ANTHROPIC_VERTEX_BASE_URL",
];

/**
 * Variables that show an agent to use Bedrock. None is ever redirected: an AWS signature covers the host, so it holds
 * only if the agent goes on naming its own endpoint, and the proxy takes the calls there.
 */
export const BEDROCK_SIGNS = [
  "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
  "ANTHROPIC_BEDROCK_BASE_URL",
  "AWS_BEARER_TOKEN_BEDROCK",
  "CLAUDE_CODE_USE_BEDROCK",
];

/** Claude on Vertex, whose keys are Google's access tokens. */
export const VERTEX = { variable: "ANTHROPIC_VERTEX_BASE_URL", keyForm: /^ya29\./ };

/** Where Anthropic's Vertex clients send a request for `path` when nothing names a host. */
export function vertexUrlFor(path: string): URL | undefined {
  const region = /\/locations\/([a-z\d-]+)\//.exec(path)?.[1];
  if (!region) return undefined;
  const hosts: Record<string, string> = { global: "aiplatform", us: "aiplatform.us.rep", eu: "aiplatform.eu.rep" };
  return new URL(`https://${Object.hasOwn(hosts, region) ? hosts[region] : `${region}-aiplatform`}.googleapis.com`);
}

/** Whether a request carries a key, and only keys, that this provider issued. */
export function holdsKeyOf({ keyForm }: Pick<Provider, "keyForm">, headers: HeaderMap, path: string): boolean {
  if (!keyForm) return true;
  const keys = [...KEY_HEADERS.map((name) => headerOf(headers, name)), /[?&]key=([^&]*)/.exec(path)?.[1]]
    .filter((key) => key !== undefined)
    .map((key) => key.replace(/^Bearer /i, ""));
  return keys.length > 0 && keys.every((key) => keyForm.test(key));
}
