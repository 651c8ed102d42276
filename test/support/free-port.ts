import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";

/** It lies below the ports that the system hands out, so no `listen(0)` or connection takes it while it is unused. */
export async function freePort(): Promise<number> {
  const port = randomInt(11_000, 32_768);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}
