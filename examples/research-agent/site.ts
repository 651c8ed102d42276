// A small site about an imaginary island, so that no model can know its facts. It prints its own URL.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const PAGES = new Map([
  [
    "/",
    '<h1>Tarn Island</h1><p>Plan your visit: <a href="/ferry">the ferry</a>, <a href="/museum">the museum</a>.</p>',
  ],
  [
    "/ferry",
    "<h1>The ferry</h1><p>The first ferry leaves pier four at 7:42 every day. A return ticket costs 18 euros.</p>",
  ],
  ["/museum", "<h1>The museum</h1><p>The lighthouse museum shows 214 lamps and lenses. It is closed on Mondays.</p>"],
]);

const server = createServer(({ url = "" }, response) => {
  const page = PAGES.get(url);
  response.writeHead(page ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
  response.end(`<!doctype html><title>Tarn Island</title><main>${page ?? "<h1>Not found</h1>"}</main>`);
});

server.listen(Number(process.argv[2] ?? 8123), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
