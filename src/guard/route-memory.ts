import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ModelRequest, Reply, Shared } from "../core/index.ts";
import { type Incoming, isSuccess, KEY_HEADERS } from "../http/index.ts";
import { type ProviderState, queryOf } from "../wire/index.ts";
import { credentialsOf } from "./credentials.ts";
import { type ChainLink, nameOf } from "./upstream.ts";

/** The upstreams that can answer one call, in the light of earlier calls. */
export interface Route {
  links: ChainLink[];
  /** False for a link that would spend its own key on a caller whom the primary has not accepted. */
  admits(link: ChainLink): boolean;
  sawStatus(link: ChainLink, status: number): void;
  sawReply(link: ChainLink, reply: Reply): void;
}

/** As long as providers keep a response. */
const REMEMBER_MS = 30 * 24 * 3_600_000;
const MOST_REMEMBERED = 50_000;

/** Remembers which fallback holds a stored reply, and whose keys the primary accepts. It keeps digests, never keys. */
export class RouteMemory {
  readonly #known = new LRUCache<string, string>({ max: MOST_REMEMBERED, ttl: REMEMBER_MS });
  readonly #shared?: Shared;
  readonly #hasOneOwner: boolean;

  /** With one owner, the caller's keys and the fallbacks' are the same person's, so only a refusal counts. */
  constructor(shared: Shared | undefined, hasOneOwner: boolean) {
    this.#shared = shared;
    this.#hasOneOwner = hasOneOwner;
  }

  async routeFor(incoming: Incoming, request: ModelRequest, state: ProviderState, chain: ChainLink[]): Promise<Route> {
    const [first] = chain;
    if (!first || chain.length === 1) return { links: chain, admits: () => true, sawStatus() {}, sawReply() {} };

    const place = state.continues && (await this.#recall(`holder ${digest(state.continues)}`));
    const holder = place ? chain.find((link) => placeOf(link) === place) : undefined;
    // Another provider would refuse the id or, worse, ignore it and answer without the history.
    const sharesStore = (link: ChainLink): boolean =>
      holder ? placeOf(link) === place : link.url.origin === first.url.origin || link.forwardKey === true;
    const links = request.hiddenHistory || state.isDeferred ? chain.filter(sharesStore) : chain;

    // Where the caller's key goes to the first upstream, that upstream is the one who decides who may call.
    const isGated = first.isTrusted && !first.key && chain.some(spendsOwnKey);
    const [anyone, caller] = [`callers ${first.url.origin}`, `caller ${digest([first.url.origin, keysOf(incoming)])}`];
    const verdict = isGated ? await this.#recall(caller) : "accepted";
    // Until the primary has told any key from another, an outage would otherwise shut everyone out.
    let isAdmitted = verdict ? verdict === "accepted" : this.#hasOneOwner || !(await this.#recall(anyone));

    return {
      links,
      admits: (link) => isAdmitted || !spendsOwnKey(link),
      sawStatus: (link, status) => {
        if (!isGated || placeOf(link) !== placeOf(first) || !(isSuccess(status) || status === 401 || status === 403))
          return;
        isAdmitted = isSuccess(status);
        this.#remember(caller, isAdmitted ? "accepted" : "refused");
        this.#remember(anyone, "checked");
      },
      sawReply: (link, { ids = [] }) => {
        if (placeOf(link) === placeOf(first)) return;
        for (const id of ids) this.#remember(`holder ${digest(id)}`, placeOf(link));
      },
    };
  }

  async #recall(key: string): Promise<string | undefined> {
    return this.#known.get(key) ?? (await this.#shared?.recall<string>(key))?.value;
  }

  #remember(key: string, value: string): void {
    this.#known.set(key, value);
    this.#shared?.remember(key, { value, until: Date.now() + REMEMBER_MS });
  }
}

function spendsOwnKey(link: ChainLink): boolean {
  return link.isTrusted ? Boolean(link.key) : credentialsOf(link).length > 0;
}

/** Two keys at one provider are two stores. */
function placeOf(link: ChainLink): string {
  return digest([nameOf(link), link.key]);
}

function keysOf({ headers, path }: Incoming): unknown[] {
  return [queryOf(path).get("key"), ...KEY_HEADERS.map((name) => headers[name])];
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url");
}
