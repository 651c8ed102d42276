import { send } from "./traffic.ts";

/** What `/status` says, with its HTTP status as `code`. */
export async function statusOf(gateway: { url: string }) {
  const { status, text } = await send(gateway, { method: "GET", path: "/status" });
  return { code: status, ...JSON.parse(text) };
}
