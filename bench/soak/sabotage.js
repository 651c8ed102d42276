// @ts-check
// Loaded into `serve` by `npm run soak -- --faulty`, to show that each of the soak's checks can fail.
import { openSync } from "node:fs";
import { Server } from "node:http";
import { devNull } from "node:os";

/** @type {((response: import("node:http").ServerResponse, earlier: unknown) => unknown)[]} */
const FAULTS = [
  (response, earlier) => response.end(`{"reply":"${earlier}"}`),
  (response) => response.end('data: {"choices":[]}\n\n'),
  (response) => response.writeHead(502).end("failloud: upstream-unreachable: for no reason"),
  () => {},
];

/** @type {unknown[]} */
const hoard = [];
/** @type {unknown} */
let earlier;
let count = 0;

Server.prototype.emit = new Proxy(Server.prototype.emit, {
  apply(emit, server, args) {
    const [event, request, response] = args;
    if (event !== "request" || request.method !== "POST") return Reflect.apply(emit, server, args);
    hoard.push(Buffer.alloc(1000, 1));
    if (++count === 50) hoard.push(...Array.from({ length: 700 }, () => openSync(devNull, "r")));
    // Forty in every 20,000. They never reach the policy, so the ledger misses them too.
    const isDue = count % 20_000 > 100 && count % 20_000 <= 140;
    if (isDue) return FAULTS[count % FAULTS.length]?.(response, earlier);
    earlier = request.headers["x-failloud-run"];
    return Reflect.apply(emit, server, args);
  },
});
