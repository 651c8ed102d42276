import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ModelRequest, Reply, Shared } from "../core/index.ts";
import { type Incoming, isSuccess } from "../http/index.ts";
import type { ProviderState } from "../wire/index.ts";
import { credentialsOf, keysOf } from "./credentials.ts";
import { type ChainLink, nameOf } from "./upstream.ts";

/** The upstreams that can answer one call, in the light of earlier calls. */
export interface Route {
  links: ChainLink[];
  /** False for a link that would spend its own key on a caller whom the primary has not accepted. */
  admits(link: ChainLink): boolean;
  sawStatus(link: ChainLink, status: number): void;
  sawReply(link: ChainLink, reply: Reply): Promise<void>;
}

/** As long as providers keep a response. */
const REMEMBER_MS = 30 * 24 * 3_600_000;
const MOST_REMEMBERED = 50_000;

/** Remembers which fallback holds a stored reply, and whose keys the primary accepts. It keeps digests, never keys. */
export class RouteMemory {
  readonly #known = new LRUCache<string, string>({ max: MOST_REMEMBERED, ttl: REMEMBER_MS });
  readonly #shared?: Shared;
  /** The caller's keys and the config's are the same person's. */
  readonly hasOneOwner: boolean;

  constructor(shared: Shared | undefined, hasOneOwner: boolean) {
    this.#shared = shared;
    this.hasOneOwner = hasOneOwner;
  }

  async routeFor(incoming: Incoming, request: ModelRequest, state: ProviderState, chain: ChainLink[]): Promise<Route> {
    const sawReply = async (link: ChainLink, { ids = [] }: Reply): Promise<void> => {
      if (!request.stored?.isKept) return;
      const written: Promise<void>[] = [];
      // An alias may start at another place than the one that gets all other requests.
      if (ids[0] && (link.isFallback || link.model || !link.isPrimary))
        written.push(this.#remember(makerKey(incoming, ids[0]), placeOf(link)));
      if (!link.isFallback) return;
      await Promise.all([...written, ...ids.map((id) => this.#remember(`holder ${digest(id)}`, placeOf(link)))]);
    };
    const [first] = chain;
    if (!first || chain.length === 1) return { links: chain, admits: () => true, sawStatus() {}, sawReply };

    const place = state.continues && (await this.#recall(`holder ${digest(state.continues)}`));
    const holder = place ? chain.find((link) => placeOf(link) === place) : undefined;
    // Another provider would refuse the id or, worse, ignore it and answer without the history.
    const sharesStore = (link: ChainLink): boolean =>
      holder ? placeOf(link) === place : link.url.origin === first.url.origin || link.forwardKey === true;
    const isTied = request.hiddenHistory || request.stored?.conversation || state.continues || state.isDeferred;

    // Where the caller's key goes to the first upstream, that upstream is the one who decides who may call.
    const isGated = first.isTrusted && !first.key && chain.some(spendsOwnKey);
    const callerWith = (keys: string[]): string => `caller ${digest([first.url.origin, keys])}`;
    const caller = callerWith(keysOf(incoming));
    const verdict = isGated ? await this.#recall(caller) : "accepted";
    const anyone = `callers ${first.url.origin}`;
    // A primary that has taken a call with no key takes anyone's. And until it has told any key from another, an
    // outage would shut everyone out.
    const takesStrangers = async (): Promise<boolean> =>
      (await this.#recall(callerWith([]))) === "accepted" || !(await this.#recall(anyone));
    let isAdmitted = verdict
      ? verdict === "accepted"
      : this.hasOneOwner || incoming.isAdmitted || (await takesStrangers());

    return {
      links: isTied ? chain.filter(sharesStore) : chain,
      admits: (link) => isAdmitted || !spendsOwnKey(link),
      sawStatus: (link, status) => {
        if (!isGated || placeOf(link) !== placeOf(first) || !(isSuccess(status) || status === 401 || status === 403))
          return;
        isAdmitted = isSuccess(status);
        void this.#remember(caller, isAdmitted ? "accepted" : "refused");
        void this.#remember(anyone, "checked");
      },
      sawReply,
    };
  }

  /** The one of `links` that made the reply `id` for this very caller. */
  async makerOf(incoming: Incoming, id: string, links: ChainLink[]): Promise<ChainLink | undefined> {
    const place = await this.#recall(makerKey(incoming, id));
    return links.find((link) => placeOf(link) === place);
  }

  async #recall(key: string): Promise<string | undefined> {
    return this.#known.get(key) ?? (await this.#shared?.recall<string>(key))?.value;
  }

  async #remember(key: string, value: string): Promise<void> {
    this.#known.set(key, value);
    await this.#shared?.remember(key, { value, until: Date.now() + REMEMBER_MS });
  }
}

function spendsOwnKey(link: ChainLink): boolean {
  return link.isTrusted ? Boolean(link.key) : credentialsOf(link).length > 0;
}

/** Two keys at one provider are two stores. */
function placeOf(link: ChainLink): string {
  return digest([nameOf(link), link.key]);
}

function makerKey(incoming: Incoming, id: string): string {
  return `maker ${digest([id, keysOf(incoming)])}`;
}

function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url");
}
