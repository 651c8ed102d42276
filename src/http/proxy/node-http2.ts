import http2 from "node:http2";
import { connect } from "node:net";

const ENDPOINT_VARIABLES = ["AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"];

/**
 * AWS's SDK speaks HTTP/2 to Bedrock, and follows no proxy. Its requests name their scheme and host, so only the socket
 * has to change. Other uses of HTTP/2 are left alone, since they may need trailers or a client certificate.
 */
export function redirectBedrock(proxy: URL): void {
  const direct = http2.connect as (...given: unknown[]) => http2.ClientHttp2Session;
  http2.connect = (authority: string | URL, ...rest: unknown[]) => {
    const url = URL.parse(`${authority}`);
    const isNamed = ENDPOINT_VARIABLES.some((name) => URL.parse(process.env[name] ?? "")?.origin === url?.origin);
    const isBedrock = url && (isNamed || /\bbedrock-runtime\b/.test(url.hostname));
    if (!isBedrock || rest.length > 0) return direct(authority, ...rest);
    return direct(authority, { createConnection: () => connect(Number(proxy.port), proxy.hostname) });
  };
}
