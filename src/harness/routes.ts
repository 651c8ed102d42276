import { UsageError } from "../core/index.ts";
import { nameOf, parseUpstreamUrl, type Upstream } from "../guard/index.ts";
import type { Incoming } from "../http/index.ts";
import type { Setting } from "./dotenv.ts";
import { holdsKeyOf, OPT_IN_VARIABLES, PROVIDERS, type Provider } from "./providers.ts";

/** Where some of the agent's model calls go. Each gets a port of its own, so that a request can only reach its own upstream. */
export interface Route {
  /** The variables to point at it, each with the path that follows the origin. */
  variables: Record<string, string>;
  /** Where it leads and why, for the lines printed at the start. */
  description: string;
  isDefault: boolean;
  /** A free one by default. */
  port?: number;
  primaryFor(incoming: Incoming): Upstream | undefined;
}

/** `named` is the upstream from a flag or the config. It wins over what the agent would have used. */
export function planRoutes(named: Upstream | undefined, setting: (name: string) => Setting | undefined): Route[] {
  const optedIn = OPT_IN_VARIABLES.flatMap((name) => {
    const found = setting(name);
    return found ? [ownRoute(name, found, "")] : [];
  });
  if (!named) return [...PROVIDERS.flatMap((provider) => providerRoutes(provider, setting)), ...optedIn];

  const variables: Route["variables"] = Object.assign({}, ...PROVIDERS.map((provider) => provider.variables));
  // Pydantic AI wants `/v1` here and LangChain does not, so the form that the user had is kept.
  if (/\/v1\/?$/.test(setting("OLLAMA_BASE_URL")?.value ?? "")) variables.OLLAMA_BASE_URL = "/v1";
  return [
    { variables, description: `model calls → ${nameOf(named)}`, isDefault: false, primaryFor: () => named },
    ...optedIn,
  ];
}

function providerRoutes(provider: Provider, setting: (name: string) => Setting | undefined): Route[] {
  const routes: Route[] = [];
  const unset: Route["variables"] = {};
  let first: URL | undefined;
  for (const [name, path] of Object.entries(provider.variables)) {
    const found = setting(name);
    if (!found) unset[name] = path;
    else {
      routes.push(ownRoute(name, found, `${provider.name} `));
      first ??= urlOf(name, found);
    }
  }
  if (Object.keys(unset).length === 0) return routes;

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

/** The agent keeps the path that it had, so every request reaches exactly the URL that it would have. */
function ownRoute(name: string, found: Setting, label: string): Route {
  const upstream = { url: urlOf(name, found), verbatim: true };
  return {
    variables: { [name]: upstream.url.pathname === "/" && !found.value.endsWith("/") ? "" : upstream.url.pathname },
    description: `${label}calls → ${nameOf(upstream)} (from ${found.source})`,
    isDefault: false,
    primaryFor: () => upstream,
  };
}

function urlOf(name: string, { value, source }: Setting): URL {
  try {
    if (name !== "OLLAMA_HOST" || value.includes("://")) return parseUpstreamUrl(value);
    // Ollama takes a bare host, or the address that its server binds to.
    const url = parseUpstreamUrl(`http://${value.replace(/^(?:0\.0\.0\.0)?(?=:|$)/, "127.0.0.1")}`);
    if (!/:\d+(?:\/|$)/.test(value)) url.port = "11434";
    return url;
  } catch {
    throw new UsageError(`${source} is not an http:// or https:// URL. Correct it, or pass --upstream URL.`);
  }
}

/** The lines printed at the start, which name every host that the agent's calls may go to. */
export function describeRoutes(routes: Route[]): string[] {
  const describe = (isDefault: boolean): string[] =>
    routes.filter((route) => route.isDefault === isDefault && route.description).map((route) => route.description);
  const defaults = describe(true);
  const line = `where nothing names an upstream: ${defaults.join(", ")} (a public host gets only its own provider's keys)`;
  return [...describe(false), ...(defaults.length > 0 ? [line] : [])];
}
