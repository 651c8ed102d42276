import { argumentsOf, type Node, within } from "../syntax/tree.ts";
import { targetsOf } from "./calls.ts";
import { staticTextOf } from "./flow.ts";
import { memoize } from "./memoize.ts";
import { option, optionValues, ownOptions, qualifiedName, setupOf } from "./options.ts";

/** An HTTP client, and what it does unless told otherwise. */
export interface HttpClient {
  /** Matches the qualified name of a call that sends a request. */
  sends: RegExp;
  throwsOnStatus?: true;
  /** Its time-out in seconds. */
  timeout?: number;
  followsRedirects?: true;
}

const VERB = "(get|post|put|patch|delete|head|request|send|stream)(Async)?";
const MAKES_CLIENT = /\.(create|extend)$/;

function sends(pattern: string): RegExp {
  return new RegExp(`^(${pattern.replaceAll("VERB", VERB)})$`);
}

const CLIENTS: Record<Node["module"]["family"], HttpClient[]> = {
  js: [
    { sends: sends("((globalThis|window|global|undici)\\.)?fetch|(node|cross)-fetch"), followsRedirects: true },
    { sends: sends("undici\\.request|(node:)?https?\\.(get|request)") },
    { sends: sends("(axios|got)(\\.(create|extend))?(\\.VERB)?"), throwsOnStatus: true, followsRedirects: true },
    { sends: sends("ky(\\.(create|extend))?(\\.VERB)?"), throwsOnStatus: true, timeout: 10, followsRedirects: true },
  ],
  python: [
    { sends: sends("requests(\\.[Ss]ession)?\\.VERB"), followsRedirects: true },
    { sends: sends("httpx(\\.(Async)?Client)?\\.VERB"), timeout: 5 },
    { sends: sends("aiohttp(\\.ClientSession)?\\.VERB"), timeout: 300, followsRedirects: true },
    { sends: sends("urllib\\.request\\.(urlopen|build_opener\\.open)"), throwsOnStatus: true, followsRedirects: true },
    { sends: sends("http\\.client\\.HTTPS?Connection\\.getresponse") },
    { sends: sends("urllib3(\\.PoolManager)?\\.request"), followsRedirects: true },
  ],
  php: [
    { sends: sends("curl_exec") },
    { sends: sends("GuzzleHttp\\.Client(Interface)?\\.VERB"), throwsOnStatus: true, followsRedirects: true },
    {
      sends: sends("(.*Facades\\.)?Http(\\.(with|as|accept|timeout|connect|retry|base|throw)\\w*)*\\.VERB"),
      timeout: 30,
      followsRedirects: true,
    },
    {
      sends: sends("Symfony.*HttpClient(Interface|\\.create)\\.request"),
      throwsOnStatus: true,
      timeout: 60,
      followsRedirects: true,
    },
    { sends: sends("wp_(safe_)?remote_(get|post|request)"), timeout: 5, followsRedirects: true },
    { sends: sends("file_get_contents"), timeout: 60, followsRedirects: true },
  ],
};

/** The client that a call sends a request with, if it sends one. */
export const clientOf = memoize((call: Node): HttpClient | undefined => {
  if (call.kind !== "call" || call.name === "require" || targetsOf(call).length > 0) return undefined;
  const name = qualifiedName(call);
  if (name === "file_get_contents" && !isRemote(call)) return undefined;
  // `axios.create(…)` makes a client. A call of that client has the same name, and sends a request.
  if (MAKES_CLIENT.test(name) && !setupOf(call).some((made) => MAKES_CLIENT.test(qualifiedName(made))))
    return undefined;
  return CLIENTS[call.module.family].find((client) => client.sends.test(name));
}, undefined);

function isRemote(call: Node): boolean {
  const [target, ...rest] = argumentsOf(call);
  const names = within(target).map(({ name }) => name);
  return rest.length > 1 || /https?:|ur[li]|endpoint/i.test(`${names.join(" ")} ${staticTextOf(target)}`);
}

/** The expression that gives a request's URL. */
export function urlOf(call: Node): Node | undefined {
  const named = optionValues(ownOptions(call), /^url$/).find(
    ({ parent }) => parent?.parent === call || parent?.parent === call.kids[1],
  );
  if (call.name !== "curl_exec") {
    const [first, second] = argumentsOf(call);
    const startsWithVerb = /\.(request|stream)(Async)?$/.test(call.name) && call.module.family !== "js";
    return named ?? (startsWithVerb ? second : first);
  }
  return option(call, /^CURLOPT_URL$/) ?? setupOf(call).find(({ name }) => name === "curl_init")?.kids[1];
}
