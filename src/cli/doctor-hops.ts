import type { NamedHop } from "../commands/doctor/index.ts";
import { HEADER_VALUE, UsageError } from "../core/index.ts";
import { parseUpstreamUrl } from "../guard/index.ts";
import type { Api } from "../wire/index.ts";
import { curlLine, withoutSecrets } from "./doctor-curl.ts";

export interface HopFlags {
  model?: string[];
  keyEnv?: string[];
  api?: Api[];
}

interface GivenHop extends NamedHop {
  /** The environment variable that holds its key. */
  variable?: string;
}

const NO_KEY = "none";
/** Unless the user says so, a provider's key goes to that provider alone. */
const OWN_KEYS: Record<string, string[]> = {
  "https://api.openai.com": ["OPENAI_API_KEY"],
  "https://api.anthropic.com": ["ANTHROPIC_API_KEY"],
  "https://generativelanguage.googleapis.com": ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
};

export function hopsOf(urls: string[], flags: HopFlags, env: NodeJS.ProcessEnv): GivenHop[] {
  if (urls.length === 0) {
    throw new UsageError("Give the URL of each hop, outermost first: failloud doctor PROXY_URL MODEL_URL --model NAME");
  }
  return urls.map((text, index) => {
    const own = <T>(flag: string, values: T[] = []): T | undefined => {
      if (values.length <= 1 || values.length === urls.length) return values[index] ?? values[0];
      throw new UsageError(`${flag} is given ${values.length} times. Give it once, or once for each URL.`);
    };
    const url = parseUpstreamUrl(text);
    const model = own("--model", flags.model);
    if (!model) throw new UsageError("Name the model with --model: once, or once for each URL.");
    const named = own("--key-env", flags.keyEnv) ?? OWN_KEYS[url.origin]?.find((name) => env[name]);
    const variable = named === NO_KEY ? undefined : named;
    const key = variable === undefined ? undefined : keyIn(variable, env);
    const hop = { id: withoutSecrets(text), url, model, key, variable, api: own("--api", flags.api) };
    return { ...hop, curl: (sent) => curlLine(hop, sent) };
  });
}

function keyIn(variable: string, env: NodeJS.ProcessEnv): string {
  const key = /^[A-Za-z_]\w*$/.test(variable) && Object.hasOwn(env, variable) ? env[variable]?.trim() : undefined;
  if (key && HEADER_VALUE.test(key)) return key;
  if (key) throw new UsageError(`The key in ${variable} must be printable ASCII on one line.`);
  // What was given may be the key itself.
  const problem = /^[A-Z_][A-Z\d_]*$/.test(variable) ? `${variable} is not set` : "No such variable is set";
  throw new UsageError(`${problem}. --key-env takes the name of an environment variable, with no $, or ${NO_KEY}.`);
}
