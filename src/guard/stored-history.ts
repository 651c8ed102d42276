import { createHash, createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelRequest, Reply, Shared, Turn } from "../core/index.ts";
import type { Incoming } from "../http/index.ts";
import { addDigests, type JudgeSettings, outlineOf, turnsOfOutline } from "../judge/index.ts";
import { answerOf, History, isOutOfStep } from "../wire/index.ts";
import { keysOf } from "./credentials.ts";

const OUTLINE_MS = 24 * 3_600_000;
/** A client can be quicker with its next turn than the replica that answered it is with its outline. */
const WAITS_MS = [10, 40, 100, 200];

/** The history up to the reply `id`, without its content. */
interface Outline {
  id: string;
  turns: Turn[];
}

type Caller = Pick<Incoming, "headers" | "path" | "caller">;
type Keeper = { incoming: Caller; settings: JudgeSettings };

/** What providers keep, for each caller. Its content stays in this process, and other replicas get outlines. */
export class StoredHistory {
  readonly #history = new History();
  readonly #shared?: Shared;
  readonly #mayLag: boolean;

  /** `keepsLate` says that a reply is kept only after its client has it. */
  constructor(shared: Shared | undefined, keepsLate: boolean) {
    this.#shared = shared;
    this.#mayLag = keepsLate || shared !== undefined;
  }

  /** The request with the turns and the tools that it leaves to the provider, as far as they are known. */
  async restore(caller: Caller, request: ModelRequest): Promise<ModelRequest> {
    if (!request.stored || !request.hiddenHistory) return request;
    const { after, conversation } = request.stored;
    const scope = scopeOf(caller);
    for (const waits = this.#mayLag ? [...WAITS_MS] : []; ; await sleep(waits.shift())) {
      const isCurrent = await this.#catchUp(after, conversation, scope);
      const joined = this.#history.join(request, scope);
      const isBehind = conversation ? isOutOfStep(joined.turns.slice(joined.stored?.skip)) : !isCurrent;
      if (isBehind && waits.length > 0) continue;
      addDigests(joined.turns, digestIn(scope));
      return isCurrent ? joined : { ...joined, hiddenHistory: true };
    }
  }

  /** Takes a request that `restore` gave. Without a reply, it adds only its own turns to its conversation. */
  async keep({ incoming: caller, settings }: Keeper, request: ModelRequest, reply?: Reply): Promise<void> {
    if (!request.stored?.isKept) return;
    const { after, conversation, isThread } = request.stored;
    const scope = scopeOf(caller);
    const id = this.#history.keep(request, reply, scope);
    if (!id || !this.#shared) return;
    const whole = { ...request, turns: [...request.turns, ...(reply ? answerOf(reply) : [])] };
    const value: Outline = { id, turns: outlineOf(whole, settings, digestIn(scope)) };
    const written = this.#shared.remember(keyOf(conversation ?? id, scope), { value, until: Date.now() + OUTLINE_MS });
    // Few other replies are ever gone on from, so those do not wait.
    if (after || conversation || isThread) await written;
  }

  /** Fetches what only another replica has seen. False when the latest turn may still be unknown. */
  async #catchUp(after: string | undefined, conversation: string | undefined, scope: string): Promise<boolean> {
    const id = conversation ?? after;
    // Anyone may have added to a conversation, while a reply never changes.
    if (!id || (conversation ? !this.#shared : this.#history.holds(id, scope))) return true;
    const outline = (await this.#shared?.recall<Outline>(keyOf(id, scope)))?.value;
    if (!outline) return false;
    const isKnown = this.#history.holds(outline.id, scope) && this.#history.holds(id, scope);
    if (!isKnown) this.#history.adopt(outline.id, turnsOfOutline(outline.turns), conversation, scope);
    return true;
  }
}

function scopeOf(caller: Caller): string {
  return createHash("sha256")
    .update(JSON.stringify(keysOf(caller)))
    .digest("base64url");
}

/** Without the caller's key, whoever reads the ledger cannot try out guesses at a short result. */
function digestIn(scope: string): (text: string) => string {
  return (text) => createHmac("sha256", scope).update(text).digest("hex").slice(0, 12);
}

function keyOf(id: string, scope: string): string {
  return `outline ${scope} ${id}`;
}
