import { once } from "node:events";
import { createServer as createSecureServer } from "node:https";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { createSender } from "../../src/http/client.ts";
import { collect } from "../../src/http/index.ts";
import { Authority } from "../../src/http/proxy/authority.ts";
import { webReader } from "../../src/index.ts";
import { folderWith } from "../support/cli.ts";
import { recordingReader } from "../support/recording-network.ts";
import { ARTICLE, failureOf, page, useProxy, webSite } from "../support/web-site.ts";

beforeEach(() => useProxy());

async function get(url: string) {
  const { send, close } = createSender();
  onTestFinished(close);
  const { body } = await send({ url: new URL(url), method: "GET", headers: {}, signal: new AbortController().signal });
  return String(await collect(body));
}

const read = (url: string) => webReader({ allow: [new URL(url).origin] }).execute({ url });

async function portOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A server with a certificate for `host`, and the file that holds its authority. */
function secureSite(host: string) {
  const authority = new Authority();
  const server = createSecureServer(authority.credentialsFor(host), (_, response) => page(ARTICLE)(response, _));
  return { server, bundle: join(folderWith({ "ca.pem": authority.certificate }), "ca.pem") };
}

/** Proxies that write down what they are asked for, and hand every tunnel to `server`. Neither dials. */
async function httpProxy(server) {
  const [proxy, asked] = [await webSite({}), []];
  proxy.server.on("connect", ({ url }, socket) => {
    asked.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  return { address: `127.0.0.1:${proxy.port}`, asked };
}

async function socksProxy(server) {
  const asked = [];
  async function greet(socket: Socket) {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, "data");
    asked.push(`${request.subarray(5, -2)}:${request.readUInt16BE(request.length - 2)}`);
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    server.emit("connection", socket);
  }
  return { address: `127.0.0.1:${await portOf(createServer(greet))}`, asked };
}

describe.each([
  ["the gateway", get],
  ["the web reader", read],
])("%s", (_, fetchText) => {
  it.each([
    ["", httpProxy],
    ["socks5h://", socksProxy],
  ])("goes through HTTPS_PROXY=%shost:port", async (scheme, start) => {
    const { server, bundle } = secureSite("models.test");
    const { address, asked } = await start(server);
    vi.stubEnv("HTTPS_PROXY", scheme + address);
    vi.stubEnv("SSL_CERT_FILE", bundle);
    expect(await fetchText("https://models.test/")).toContain("6.42");
    expect(asked).toEqual(["models.test:443"]);
  });

  it.each(["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])("trusts the authority in %s, and no stranger", async (name) => {
    const { server, bundle } = secureSite("127.0.0.1");
    const url = `https://127.0.0.1:${await portOf(server)}/`;
    vi.stubEnv(name, secureSite("127.0.0.1").bundle);
    await expect(fetchText(url)).rejects.toThrow();
    vi.stubEnv(name, bundle);
    expect(await fetchText(url)).toContain("6.42");
  });
});

it("names a proxy variable that it cannot follow, without its password, and still reaches loopback", async () => {
  vi.stubEnv("HTTP_PROXY", "socks4://me:hunter2@127.0.0.1:1");
  expect(await get((await webSite({ "*": page("Hello") })).url)).toBe("Hello");
  await expect(get("http://models.test/")).rejects.toThrow(/^HTTP_PROXY (?!.*hunter2)/);
});

it.each([
  ["10.0.0.0/8", "10.1.2.3", true],
  ["10.0.0.0/8", "192.168.0.1", false],
  ["fd00::/8, 10.0.0.0/8", "[fd12::1]", true],
  ["fd12::1", "[fd12::1]", true],
  ["10.0.0.0/8", "models.test", false],
  ["other.test,*", "models.test", true],
  [".corp.test", "a.corp.test", true],
  ["corp.test", "acorp.test", false],
  ["corp.test:80", "corp.test", true],
  ["corp.test:8080", "corp.test", false],
])("with NO_PROXY=%s, %s is direct: %s", async (exceptions, host, isDirect) => {
  const proxy = await webSite({ "*": page("No", 500) });
  useProxy(proxy.url, exceptions);
  const { read, dialled } = recordingReader({}, { allow: [`http://${host}`] });
  await failureOf(read(`http://${host}/`));
  expect([dialled.length, proxy.requests.length]).toEqual(isDirect ? [1, 0] : [0, 1]);
});

it("tells each site its own name, after a page that was read through a proxy", async () => {
  const proxy = await webSite({ "*": page(ARTICLE) });
  useProxy(proxy.url);
  for (const url of ["http://a.test/", "http://b.test/"]) await read(url);
  expect(proxy.requests.map(({ headers }) => headers.host)).toEqual(["a.test", "b.test"]);
});
