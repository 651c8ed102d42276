import { UsageError } from "../../../core/index.ts";

const ENTRY = /^(?:https?:\/\/)?([^\s/?#@*:]+|\[[\da-f:.]+\])(?::(\d+))?\/?$/i;

/** Entries are `host`, which allows every port, `host:port`, or an origin. */
export function allowList(entries: readonly string[]): (url: URL) => boolean {
  const allowed = entries.map((entry, index) => {
    const [, host, port] = ENTRY.exec(entry) ?? [];
    if (!host || !URL.canParse(`http://${host}:${port ?? ""}`)) {
      throw new UsageError(`webReader: options.allow[${index}] is no host. Write "wiki.internal" or "127.0.0.1:8080".`);
    }
    return entry.includes("://")
      ? { origin: new URL(entry).origin }
      : { hostname: new URL(`http://${host}`).hostname, port };
  });
  return (url) => {
    const used = url.port || (url.protocol === "https:" ? "443" : "80");
    return allowed.some(
      ({ origin, hostname, port = used }) => origin === url.origin || (hostname === url.hostname && port === used),
    );
  };
}
