export { isLoopback, keyringFor } from "./access.ts";
export { Capacity, type Claim, DEFAULT_MEGABYTES_IN_FLIGHT, Meter, NoRoom, UNBOUNDED } from "./capacity.ts";
export { createSender } from "./client.ts";
export { decodableOnly, decode, decodeStream, isDecodable } from "./compression.ts";
export { type Keyring, TOKEN_DIGEST, type Tokens } from "./keyring.ts";
export {
  BodyTooLarge,
  callerOf,
  collect,
  endToEnd,
  filterHeaders,
  type HeaderMap,
  headerOf,
  type Incoming,
  isSuccess,
  isTransient,
  KEY_HEADERS,
  nameIn,
  type Outgoing,
  pipe,
  respond,
  type Send,
  type UpstreamRequest,
  type UpstreamResponse,
} from "./message.ts";
export { dispatcherFor, proxyFor, trustFor } from "./outward.ts";
export { Paced } from "./paced.ts";
export { forward } from "./proxy/forward.ts";
export { type Intercepted, startProxy } from "./proxy/proxy.ts";
export { Trust } from "./proxy/trust.ts";
export { Refusal, refuse } from "./refusal.ts";
export {
  CannotListen,
  DEFAULT_PORT,
  type Listener,
  type ListenOptions,
  listen,
  type Responder,
  startGateway,
} from "./server.ts";
export { concat, textOf } from "./slices.ts";
