import { createServer } from "node:http";
import { type Listener, listen, respond } from "../../http/index.ts";

const SALES = { revenue_usd: 48210, orders: 312, top_product: "Trail Pump" };

/** The healthy service behind the demo agent's one tool. `url` is its endpoint. */
export async function startSalesApi(): Promise<Listener> {
  const listener = await listen(createServer(), {}, async (_, outgoing) =>
    respond(outgoing, 200, { "content-type": "application/json" }, Buffer.from(JSON.stringify(SALES))),
  );
  return { ...listener, url: `${listener.url}/sales` };
}
