import { createHash, randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { ModelRequest, Reply, Tool, ToolCall, Turn } from "../core/index.ts";
import { Conversation, textOf } from "./content.ts";

const HISTORY_BYTES = 64 * 2 ** 20;
/** What an entry or a turn costs, however short its text. */
const OVERHEAD = 300;

/** What one call added to a history. Any other name for a reply is a link that holds nothing but `before`. */
interface Link {
  /** An id and not a link, so that what is dropped from the cache is freed. */
  before?: string;
  turns?: Turn[];
  answer?: Turn[];
  tools?: Tool[];
  /** Something up to here was not seen. */
  hasGap?: boolean;
  mayShorten?: boolean;
}

/**
 * The turns that a provider keeps, as far as their calls were seen here. It drops the least recently used. Calls
 * under different scopes, such as keys, know nothing of each other.
 */
export class History {
  readonly #links: LRUCache<string, Link>;

  constructor(maxSize = HISTORY_BYTES) {
    this.#links = new LRUCache({ maxSize, sizeCalculation: sizeOf });
  }

  /** The request as the model sees it. It keeps `hiddenHistory` unless all of that is known. */
  join(request: ModelRequest, scope = ""): ModelRequest {
    const { stored } = request;
    if (!stored || !request.hiddenHistory) return request;
    const after = stored.conversation ? this.latestIn(stored.conversation, scope) : stored.after;
    const { links, isWhole } = this.#chain(after, scope);
    const earlier = links.flatMap(turnsOf);
    let hasGap = stored.isPartial || !isWhole || links.some((link) => link.hasGap);
    if (after === undefined && (stored.conversation || stored.isThread)) hasGap = true;

    const own = [...request.turns];
    const restored = new Set(links);
    // From the end, so that the places of the others stay right.
    for (const { id, at } of stored.items?.toReversed() ?? []) {
      const link = this.#get(this.#get(id, scope)?.before, scope);
      if (!link?.answer) hasGap = true;
      else if (!restored.has(link)) insertAnswer(own, at, link.answer);
      if (link) restored.add(link);
    }
    const turns = paired([...own.slice(0, stored.skip), ...earlier, ...own.slice(stored.skip)]);
    const tools = [...links.flatMap((link) => link.tools ?? []), ...(request.tools ?? [])];
    return {
      ...request,
      turns,
      tools: stored.isThread ? [...new Map(tools.map((tool) => [tool.name, tool])).values()] : request.tools,
      hiddenHistory: hasGap || isOutOfStep(turns),
      mayShorten: request.mayShorten || links.some((link) => link.mayShorten),
      stored: { ...stored, after, skip: stored.skip + earlier.length },
    };
  }

  /** Remembers what a joined request and its reply add, and returns the id that it is known by. */
  keep(request: ModelRequest, reply: Reply | undefined, scope = ""): string | undefined {
    const { stored } = request;
    if (!stored?.isKept) return undefined;
    const [id = randomUUID(), ...items] = reply?.ids ?? [];
    const own = request.turns.slice(stored.skip);
    const { before, known } = stored.after ? { before: stored.after, known: 0 } : this.#resent(own, scope);
    const answer = reply ? answerOf(reply) : [];
    const inherited = new Set(stored.isThread ? this.#chain(before, scope).links.flatMap((link) => link.tools) : []);
    this.#links.set(keyOf(id, scope), {
      before,
      // A place in one request's body means nothing in another's.
      turns: own.slice(known).map((turn) => (turn.role === "tool" ? { ...turn, path: undefined } : turn)),
      answer,
      tools: stored.isThread ? request.tools?.filter((tool) => !inherited.has(tool)) : undefined,
      hasGap: request.hiddenHistory || reply?.isDeferred || reply?.stream?.terminated === false,
      mayShorten: request.mayShorten,
    });
    for (const name of [...items, stored.conversation, stored.after ? undefined : nameOf(answer.at(-1))]) {
      if (name && name !== id) this.#links.set(keyOf(name, scope), { before: id });
    }
    return id;
  }

  /** Takes turns that were learnt elsewhere for the history up to the reply `id`, which is then known in part. */
  adopt(id: string, turns: Turn[], conversation: string | undefined, scope = ""): void {
    this.#links.set(keyOf(id, scope), { turns, hasGap: true });
    if (conversation) this.#links.set(keyOf(conversation, scope), { before: id });
  }

  /** Whether nothing up to the reply `id` has been dropped. */
  holds(id: string, scope = ""): boolean {
    return this.#chain(id, scope).isWhole;
  }

  latestIn(conversation: string, scope = ""): string | undefined {
    return this.#get(conversation, scope)?.before;
  }

  #get(id: string | undefined, scope: string): Link | undefined {
    return id === undefined ? undefined : this.#links.get(keyOf(id, scope));
  }

  #chain(last: string | undefined, scope: string): { links: Link[]; isWhole: boolean } {
    // A server that gives every reply the same id makes a ring.
    const links = new Set<Link>();
    let id = last;
    for (let link = this.#get(id, scope); link && !links.has(link); link = this.#get(id, scope)) {
      links.add(link);
      id = link.before;
    }
    return { links: [...links].reverse(), isWhole: id === undefined };
  }

  /** Most clients send their whole history each time, and that must not be kept once for each call. */
  #resent(turns: Turn[], scope: string): { before?: string; known: number } {
    const before = this.#get(nameOf(turns.findLast(({ role }) => role === "assistant")), scope)?.before;
    const { links, isWhole } = this.#chain(before, scope);
    const earlier = links.flatMap(turnsOf);
    const isResent = isWhole && earlier.every((turn, at) => isSame(turn, turns[at]));
    return isResent ? { before, known: earlier.length } : { known: 0 };
  }
}

/** The turns that a reply becomes in later requests. */
export function answerOf(reply: Reply): Turn[] {
  const conversation = new Conversation();
  conversation.addAssistant({ ...reply, calls: [...reply.calls], serverActions: [...reply.serverActions] });
  return conversation.turns;
}

/** A provider takes no result without its call, so one that has none shows that turns are missing. */
export function isOutOfStep(turns: Turn[]): boolean {
  return turns.some((turn) => turn.role === "tool" && turn.callId !== undefined && !turn.call);
}

function turnsOf({ turns = [], answer = [] }: Link): Turn[] {
  return turns.concat(answer);
}

/** Clients refer to a reply's text by id, and write out its calls beside that. Together they are one turn. */
function insertAnswer(turns: Turn[], at: number, answer: Turn[]): void {
  const ids = new Set(answer.flatMap((turn) => callsIn(turn).map(({ id }) => id)));
  const isPart = (turn?: Turn): boolean => callsIn(turn).some(({ id }) => ids.has(id));
  const start = isPart(turns[at - 1]) ? at - 1 : at;
  turns.splice(start, isPart(turns[start]) ? 1 : 0, ...answer);
}

function paired(turns: Turn[]): Turn[] {
  const calls = new Map<string | undefined, ToolCall>();
  return turns.map((turn) => {
    for (const call of callsIn(turn)) calls.set(call.id, call);
    const call = turn.role === "tool" && !turn.call && turn.callId ? calls.get(turn.callId) : undefined;
    return call ? { ...turn, call, tool: call.name } : turn;
  });
}

function callsIn(turn?: Turn): ToolCall[] {
  return turn?.role === "assistant" ? turn.calls : [];
}

function isSame(one: Turn, other?: Turn): boolean {
  const [calls, others] = [callsIn(one), callsIn(other)];
  const hasMedia = (turn?: Turn): boolean => turn?.role !== "assistant" && turn?.hasMedia === true;
  return (
    one.role === other?.role &&
    one.text === other.text &&
    hasMedia(one) === hasMedia(other) &&
    calls.length === others.length &&
    calls.every((call, at) => call.id === others[at]?.id && call.arguments === others[at]?.arguments)
  );
}

/** How a reply is recognised when it comes back without its id. */
function nameOf(turn?: Turn): string | undefined {
  return turn && (callsIn(turn)[0]?.id ?? createHash("sha256").update(turn.text).digest("base64"));
}

function keyOf(id: string, scope: string): string {
  return `${scope} ${id}`;
}

/** A character takes up to two bytes. */
function sizeOf(link: Link, key: string): number {
  const texts = turnsOf(link).flatMap((turn) => [turn.text, ...callsIn(turn).map((call) => call.arguments)]);
  const all = [key, link.before ?? "", textOf(link.tools), ...texts];
  return all.reduce((size, text) => size + 2 * text.length, OVERHEAD * (1 + texts.length));
}
