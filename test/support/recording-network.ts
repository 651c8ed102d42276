import type { Network } from "../../src/library/tools/web/network.ts";
import { readPage } from "../../src/library/tools/web/read-page.ts";
import { readerSettings, type WebReaderOptions } from "../../src/library/tools/web-reader.ts";

/** The web reader on a network that answers from `names`, writes down what it is asked, and never dials. */
export function recordingReader(names: Record<string, string[]> = {}, options: WebReaderOptions = {}) {
  const resolved: string[] = [];
  const dialled: (string[] | string)[] = [];
  const network: Network = {
    async resolve(hostname) {
      resolved.push(hostname);
      return names[hostname] ?? Promise.reject(Object.assign(new Error("no such name"), { code: "ENOTFOUND" }));
    },
    connectorTo: (addresses) => (target, callback) => {
      dialled.push(addresses ?? target.hostname);
      callback(new Error("recorded, not dialled"), null);
    },
  };
  return { resolved, dialled, read: (url: string) => readPage(url, readerSettings(options), {}, network) };
}
