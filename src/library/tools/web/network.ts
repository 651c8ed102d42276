import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { buildConnector } from "undici";

/** The two steps that reach outside the process, so that tests can stand in for them. */
export interface Network {
  resolve(hostname: string): Promise<string[]>;
  /** A connector that dials only `addresses`. Without them it resolves the name itself. */
  connectorTo(
    addresses: string[] | undefined,
    trust?: Pick<ConnectionOptions, "secureContext">,
  ): buildConnector.connector;
}

export const REAL_NETWORK: Network = {
  resolve: async (hostname) => (await lookup(hostname, { all: true })).map(({ address }) => address),
  connectorTo: (addresses, trust) =>
    buildConnector({ ...trust, autoSelectFamily: true, ...(addresses && { lookup: only(addresses) }) }),
};

/** Asking the DNS a second time would let it answer with an address that was never checked. */
function only(addresses: string[]): LookupFunction {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_hostname, _options, callback) => process.nextTick(callback, null, answers);
}
