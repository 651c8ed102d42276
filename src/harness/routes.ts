import { UsageError } from "../core/index.ts";
import { nameOf, type Upstream } from "../guard/index.ts";
import type { Incoming } from "../http/index.ts";
import type { Setting, Settings } from "./dotenv.ts";
import {
  BEDROCK_SIGNS,
  holdsKeyOf,
  OPT_IN_VARIABLES,
  PROVIDERS,
  type Provider,
  VERTEX,
  vertexUrlFor,
} from "./providers.ts";

/** Where some of the agent's model calls go. Each gets a port of its own, so that a request can only reach its own upstream. */
export interface Route {
  /** The variables to point at it, each with the path that follows the origin. */
  variables: Record<string, string>;
  /** Where it leads and why, for the lines printed at the start. */
  description: string;
  isDefault: boolean;
  /** A free one by default. */
  port?: number;
  /** Some variable could not safely be set, so only the proxy sees all of these calls. */
  needsProxy?: boolean;
  /** The hosts that clients go to for want of that variable. The proxy leads those calls here. */
  origins?: string[];
  primaryFor(incoming: Incoming): Upstream | undefined;
}

const AZURE_ENDPOINT = "AZURE_OPENAI_ENDPOINT";
const NO_URL = "is not an http:// or https:// URL";
const AZURE_SIGNS = ["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "OPENAI_API_VERSION"];
/** Node's client is the one that throws. */
const AZURE_IN_CODE = /\bnew (?:\w+\.)?Azure(?:Chat)?OpenAI\(|"@azure\/openai"/;

/** `named` is the upstream from a flag or the config. It wins over what the agent would have used. */
export function planRoutes(named: Upstream | undefined, setting: Settings, isIntercepted = false): Route[] {
  const hasOpenAiKey = setting("OPENAI_API_KEY") !== undefined;
  const isInCode = !setting(AZURE_ENDPOINT) && setting.shows?.(AZURE_IN_CODE) === true;
  const isAzure = isInCode || usesAzure(setting);
  // An Azure client may have all its settings in code. With no key of OpenAI's in sight, the proxy alone will do.
  const mayBeAzure = isAzure || (isIntercepted && !named && !hasOpenAiKey);
  const withheld = PROVIDERS.flatMap(({ breakAzure = [] }) => (mayBeAzure ? breakAzure : [])).filter(
    (name) => !setting(name),
  );
  const routes = named
    ? [namedRoute(named, setting)]
    : PROVIDERS.flatMap((provider) => providerRoutes(provider, setting));
  for (const route of routes.filter(({ variables }) => withheld.some((name) => name in variables))) {
    for (const name of withheld) delete route.variables[name];
    if (isAzure && route.description) route.description += ` (${withheld[0]} is left unset, for Azure's clients)`;
    route.needsProxy = isInCode || (isAzure && hasOpenAiKey);
    if (named) route.origins = PROVIDERS.flatMap(({ breakAzure, defaultUrl }) => (breakAzure ? defaultUrl : []));
  }

  const optedIn = OPT_IN_VARIABLES.flatMap((name) => {
    const found = setting(name);
    const url = found && urlIn(name, found);
    if (!url) return [];
    return found.file === "doubtful" ? leftToAgent(found) : ownRoute(name, found, url);
  });
  const vertex = named || setting(VERTEX.variable) ? [] : [VERTEX_ROUTE];
  const [bedrock] = BEDROCK_SIGNS.flatMap((name) => setting(name) ?? []);
  return [...routes, ...vertex, ...optedIn, ...(bedrock ? [bedrockRoute(bedrock)] : [])];
}

const VERTEX_ROUTE: Route = {
  variables: { [VERTEX.variable]: "/v1" },
  description: "Claude on Vertex → its region's host",
  isDefault: true,
  primaryFor({ headers, path }) {
    const url = holdsKeyOf(VERTEX, headers, path) ? vertexUrlFor(path) : undefined;
    return url && { url, verbatim: true };
  },
};

function bedrockRoute({ source }: Setting): Route {
  const description = `Bedrock calls → the agent's own endpoint (${source} is set)`;
  return { variables: {}, description, isDefault: false, needsProxy: true, primaryFor: () => undefined };
}

function usesAzure(setting: Settings): boolean {
  const endpoint = setting(AZURE_ENDPOINT);
  return endpoint ? urlIn(AZURE_ENDPOINT, endpoint) !== undefined : AZURE_SIGNS.some((name) => setting(name));
}

function namedRoute(named: Upstream, setting: Settings): Route {
  const variables: Route["variables"] = Object.assign({}, ...PROVIDERS.map((provider) => provider.variables));
  // Pydantic AI wants `/v1` here and LangChain does not, so the form that the user had is kept.
  if (/\/v1\/?$/.test(setting("OLLAMA_BASE_URL")?.value ?? "")) variables.OLLAMA_BASE_URL = "/v1";
  return { variables, description: `model calls → ${nameOf(named)}`, isDefault: false, primaryFor: () => named };
}

function providerRoutes(provider: Provider, setting: Settings): Route[] {
  const routes: Route[] = [];
  const unset: Route["variables"] = {};
  let first: URL | undefined;
  let doubtful: Setting | undefined;
  let unusable: Setting | undefined;
  for (const [name, path] of Object.entries(provider.variables)) {
    const found = setting(name);
    const url = found && urlIn(name, found);
    if (!url) {
      if (found && !found.file) throw new UsageError(`${found.source} ${NO_URL}. Correct it, or pass --upstream URL.`);
      unusable ??= found;
      unset[name] = path;
    } else if (found.file === "doubtful") doubtful ??= found;
    else {
      routes.push(ownRoute(name, found, url, `${provider.name} `));
      first ??= url;
    }
  }
  // Any variable of ours would keep the agent's dotenv library from loading its own.
  if (doubtful) return [...routes, leftToAgent(doubtful)];
  if (Object.keys(unset).length === 0) return routes;
  if (unusable) {
    // A file may be full of placeholders for providers that the agent never calls, so this fails only on a call.
    const description = `${provider.name} calls → nowhere (${unusable.source} ${NO_URL})`;
    return [...routes, { variables: unset, description, isDefault: false, primaryFor: () => undefined }];
  }

  const upstream = { url: first ?? new URL(provider.defaultUrl) };
  const mayUse = ({ headers, path }: Incoming): boolean => first !== undefined || holdsKeyOf(provider, headers, path);
  const description = first ? "" : `${provider.name} → ${upstream.url.host}`;
  return [
    ...routes,
    {
      variables: unset,
      description,
      isDefault: true,
      primaryFor: (incoming) => (mayUse(incoming) ? upstream : undefined),
    },
  ];
}

function leftToAgent({ source }: Setting): Route {
  const description = `${source} is left for the agent to read or not`;
  return { variables: {}, description, isDefault: false, needsProxy: true, primaryFor: () => undefined };
}

/** The agent keeps the path that it had, so every request reaches exactly the URL that it would have. */
function ownRoute(name: string, found: Setting, url: URL, label = ""): Route {
  const upstream = { url, verbatim: true };
  return {
    variables: { [name]: upstream.url.pathname === "/" && !found.value.endsWith("/") ? "" : upstream.url.pathname },
    description: `${label}calls → ${nameOf(upstream)} (from ${found.source})`,
    isDefault: false,
    primaryFor: () => upstream,
  };
}

function urlIn(name: string, { value }: Setting): URL | undefined {
  // Ollama takes a bare host, or the address that its server binds to.
  const isBare = name === "OLLAMA_HOST" && !value.includes("://");
  const url = URL.parse(isBare ? `http://${value.replace(/^(?:0\.0\.0\.0)?(?=:|$)/, "127.0.0.1")}` : value);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  // Templates have `https://your-resource.openai.azure.com`.
  if (name === AZURE_ENDPOINT && /^your[-_]/.test(url.hostname)) return undefined;
  if (isBare && !/:\d+(?:\/|$)/.test(value)) url.port = "11434";
  return url;
}

/** The lines printed at the start, which name every host that the agent's calls may go to. */
export function describeRoutes(routes: Route[]): string[] {
  const describe = (isDefault: boolean): string[] =>
    routes.filter((route) => route.isDefault === isDefault && route.description).map((route) => route.description);
  const defaults = describe(true);
  const line = `where nothing names an upstream: ${defaults.join(", ")} (a public host gets only its own provider's keys)`;
  return [...describe(false), ...(defaults.length > 0 ? [line] : [])];
}
