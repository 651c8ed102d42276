// The user's proxy and certificate authorities, read from the environment as curl and Python's clients read them.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import ipaddr from "ipaddr.js";
import { Agent, type buildConnector, type Dispatcher, ProxyAgent } from "undici";

const BUNDLE_VARIABLES = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"];

/** By the files that they were made from, since parsing the roots is slow. */
const contexts = new Map<string, tls.SecureContext>();

/** The proxy for `url`, if any. It throws for one that cannot be followed, since going around it may be forbidden. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const name = [url.protocol.slice(0, -1), "all", "http"]
    .flatMap((scheme) => [`${scheme}_proxy`, `${scheme.toUpperCase()}_PROXY`])
    .find((variable) => env[variable]);
  const exceptions = (env.no_proxy || env.NO_PROXY || "").toLowerCase().match(/[^,\s]+/g) ?? [];
  if (!name || exceptions.some((exception) => covers(exception, url))) return undefined;
  const given = env[name]?.trim() ?? "";
  // undici's SOCKS always leaves names to the proxy, which is what the h asks for.
  const address = given.includes("://") ? given.replace(/^socks5?h?:/i, "socks5:") : `http://${given}`;
  if (/^(?:https?|socks5):/i.test(address) && URL.canParse(address)) return new URL(address);
  // Most clients never read this one.
  if (/^all/i.test(name)) return proxyFor(url, { ...env, [name]: "" });
  throw new Error(`${name} must be host:port, or a URL that starts with http://, https:// or socks5://`);
}

function covers(exception: string, url: URL): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const range = exception.includes("/") ? exception : `${exception}/128`;
  if (ipaddr.isValid(host) && ipaddr.isValidCIDR(range)) {
    const [address, cidr] = [ipaddr.parse(host), ipaddr.parseCIDR(range)];
    return address.kind() === cidr[0].kind() && address.match(cidr);
  }
  const [, name, port] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(exception) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return name === "*" || `.${url.hostname}`.endsWith(`.${name}`);
}

/** For a connection to `url`: Node's own roots, and those of the bundles that the environment names. */
export function trustFor(url: URL, env: NodeJS.ProcessEnv): { secureContext?: tls.SecureContext } {
  const bundles = BUNDLE_VARIABLES.flatMap((name) => env[name] || []);
  if (url.protocol !== "https:" || bundles.length === 0) return {};
  const files = [...new Set([...bundles, env.NODE_EXTRA_CA_CERTS ?? ""])];
  // From Node 22.15, this also knows of --use-system-ca.
  const { getCACertificates } = tls as { getCACertificates?(): string[] };
  const secureContext =
    contexts.get(files.join()) ??
    tls.createSecureContext({ ca: [...(getCACertificates?.() ?? tls.rootCertificates), ...files.flatMap(contentOf)] });
  contexts.set(files.join(), secureContext);
  return { secureContext };
}

/** A variable that names no file is common, and must not cost the roots that there are. */
function contentOf(path: string): string[] {
  try {
    return [readFileSync(path, "utf8")];
  } catch {
    return [];
  }
}

/** Speaks only HTTP/2, directly, to URLs of the same scheme as `url`. undici's own connector would offer HTTP/1.1 first. */
export function http2DispatcherFor(url: URL, env: NodeJS.ProcessEnv): Dispatcher {
  const isSecure = url.protocol === "https:";
  const connect: buildConnector.connector = ({ hostname: host, port }, done) => {
    const address = { host, port: Number(port) || (isSecure ? 443 : 80) };
    const socket = isSecure
      ? tls.connect({
          ...address,
          servername: net.isIP(host) ? undefined : host,
          ALPNProtocols: ["h2"],
          ...trustFor(url, env),
        })
      : Object.assign(net.connect(address), { alpnProtocol: "h2" });
    once(socket, isSecure ? "secureConnect" : "connect").then(
      () => done(null, socket.setNoDelay()),
      (error: Error) => done(error, null),
    );
  };
  return new Agent({ connect, allowH2: true });
}

/** Reaches URLs of the same scheme as `url`. `connect` serves direct connections only. */
export function dispatcherFor(
  url: URL,
  proxy: URL | undefined,
  env: NodeJS.ProcessEnv,
  { connect, proxyTunnel }: { connect?: buildConnector.connector; proxyTunnel?: boolean } = {},
): Dispatcher {
  if (!proxy) return new Agent({ connect: connect ?? trustFor(url, env) });
  // Given any `proxyTls`, undici would speak TLS to a SOCKS proxy.
  const proxyTls = proxy.protocol === "https:" ? trustFor(proxy, env) : undefined;
  // It would also send a SOCKS proxy these as they are spelled in the URL.
  const login = { username: decodeURIComponent(proxy.username), password: decodeURIComponent(proxy.password) };
  return new ProxyAgent({ uri: proxy.href, ...login, proxyTunnel, proxyTls, requestTls: trustFor(url, env) });
}
