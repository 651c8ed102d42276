// @ts-check
// The least that a gateway which reads its traffic can do: node:http, undici's `dispatch`, and `JSON.parse` both ways.
// It is JavaScript so that no TypeScript loader adds to its memory.
import { createServer } from "node:http";
import { Pool } from "undici";

const [upstream = "", port] = process.argv.slice(2);
const pool = new Pool(upstream);

createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  /** @type {Buffer[]} */
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const body = Buffer.concat(chunks);
    const isStream = JSON.parse(body.toString()).stream === true;
    const { host, connection, ...headers } = request.headers;
    let text = "";
    pool.dispatch(
      { path: request.url ?? "/", method: "POST", headers, body },
      {
        onRequestStart() {},
        onResponseStart(_, status, { connection, "keep-alive": keepAlive, ...rest }) {
          response.writeHead(status, rest);
        },
        onResponseData(_, chunk) {
          text += chunk;
          if (isStream) {
            const events = text.split("\n\n");
            text = events.pop() ?? "";
            for (const event of events) if (event !== "data: [DONE]") JSON.parse(event.slice(6));
          }
          response.write(chunk);
        },
        onResponseEnd() {
          if (!isStream) JSON.parse(text);
          response.end();
        },
        onResponseError: () => response.destroy(),
      },
    );
  });
}).listen({ host: "127.0.0.1", port: Number(port), backlog: 2048 });
