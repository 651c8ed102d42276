import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { parseJson, type ToolCall, type Turn } from "../../core/index.ts";
import { textOf } from "../../wire/index.ts";

/** What is remembered of an assistant's turn, or of the request that it answers. */
interface Known {
  conversation: string;
  time?: number;
  /** How many records ended with the turn, and how many of those no later one has gone on from. */
  endings: number;
  open: number;
  trace?: string;
  /** The rules that were reported for the turn. */
  rules?: string[];
  isAnswered?: boolean;
}

interface Mark {
  /** Stands for the conversation up to the turn, without its system prompts, which may change with every request. */
  chain: string;
  /** Stands for the turn and the one before, so that it is found in a history that was trimmed or cleared. */
  near?: string;
  /** A provider's random id is in the chain, so no other conversation has it by chance. */
  isUnique: boolean;
}

interface Sighting {
  /** It names the conversation, if that is new. */
  name: string;
  time?: number;
  trace?: string;
  isCall: boolean;
  mayBeTrimmed: boolean;
}

export interface Joined {
  conversation: string;
  isNew: boolean;
  /** The index of the first turn that no earlier record had. The last answer is always judged. */
  from: number;
  /** Set when an earlier record had the last answer too. */
  earlier?: { rules: string[]; isCopy: boolean };
  /** To be told which rules are reported for each new turn. */
  remember(rulesAt: (turn: number) => string[]): void;
}

const MOST_KEYS = 150_000;
/** The same request within this time is a second try, and later it is another run. */
const RETRY_MS = 3_600_000;
const RANDOM_ID = 16;

/** Agents resend their history with every call. This finds what a record adds, whatever the order of the records. */
export class Joiner {
  readonly #known = new LRUCache<string, Known>({ max: MOST_KEYS });

  /** Whether any record had an answer to these turns. */
  isAnswered(turns: Turn[]): boolean {
    return this.#known.get(`?${marksOf(turns).at(-1)?.chain}`)?.isAnswered === true;
  }

  join(turns: Turn[], { name, time, trace, isCall, mayBeTrimmed }: Sighting): Joined {
    const marks = marksOf(turns);
    const knownAt = (at: number): Known | undefined => {
      const { chain = "", near } = marks[at] ?? {};
      return near ? (this.#known.get(chain) ?? (mayBeTrimmed ? this.#known.get(near) : undefined)) : undefined;
    };
    const requestKey = (at: number): string => `?${marks[at - 1]?.chain}`;
    const last = turns.findLastIndex(({ role }) => role === "assistant");
    const isEnding = last === turns.length - 1;
    const same = isEnding ? knownAt(last) : undefined;
    const isCopy = trace !== undefined && same?.trace === trace;
    if (same && (same.endings === 0 || isCopy)) {
      const remember: Joined["remember"] = (rulesAt) => {
        Object.assign(same, { endings: 1, trace, rules: [...(same.rules ?? []), ...rulesAt(last)] });
      };
      const earlier = { rules: same.rules ?? [], isCopy };
      return { conversation: same.conversation, isNew: false, from: last, earlier, remember };
    }

    // Strangers' conversations may begin alike, so one goes on only from where another record ended.
    const isJoint = (mark: Mark, at: number): boolean => {
      const known = at < last || !isEnding ? knownAt(at) : undefined;
      if (!known) return false;
      // A transcript that comes again is another run, from its start.
      return same && !isCall ? known.open > 0 : known.endings > 0 || (mark.isUnique && !same);
    };
    const joint = marks.findLastIndex(isJoint);
    const before = knownAt(joint);
    let from = joint + 1;
    let conversation = before && before.open > 0 ? before.conversation : undefined;
    if (before && conversation) before.open--;

    const following = turns.findIndex(({ role }, at) => at >= from && role === "assistant");
    const next = isCall && isEnding ? last : isCall || following === -1 ? turns.length : following;
    const asked = !same && (isCall || before) ? this.#known.get(requestKey(next)) : undefined;
    if (asked && turns[next - 1]?.role === "tool" && !(Math.abs(Number(time) - Number(asked.time)) > RETRY_MS)) {
      from = next;
      conversation ??= asked.conversation;
    }

    const fresh = { conversation: conversation ?? name, time, endings: 0, open: 0 };
    const remember: Joined["remember"] = (rulesAt) => {
      for (const [at, { chain, near }] of marks.entries()) {
        if (at < from || !near) continue;
        const { endings = 0, open = 0 } = (at === last ? same : this.#known.get(chain)) ?? {};
        const own = at === last ? 1 : 0;
        const known = { ...fresh, endings: endings + own, open: open + own, trace, rules: rulesAt(at) };
        this.#known
          .set(chain, known)
          .set(near, known)
          .set(requestKey(at), { ...fresh, isAnswered: true });
      }
      if (!isEnding) this.#known.set(requestKey(turns.length), fresh);
    };
    return { conversation: fresh.conversation, isNew: conversation === undefined, from, remember };
  }
}

function marksOf(turns: Turn[]): Mark[] {
  let [chain, before, isUnique] = ["", "", false];
  return turns.map((turn) => {
    if (turn.role === "system") return { chain, isUnique };
    const calls = turn.role === "assistant" ? turn.calls : turn.role === "tool" && turn.call ? [turn.call] : [];
    const made = calls.map(turn.role === "assistant" ? spelled : ({ id, name }) => `${id} ${name}`).join();
    const own = `${turn.role} ${made} ${turn.text.trim()}`;
    chain = digest(chain + own);
    isUnique ||= calls.some(({ id = "" }) => id.length >= RANDOM_ID);
    const near = turn.role === "assistant" ? digest(`${before}\0${own}`) : undefined;
    // Clients clear old results to save room.
    before = turn.role === "tool" && turn.call?.id ? made : own;
    return { chain, near, isUnique };
  });
}

/** A client may write the arguments back with other spaces and escapes. */
function spelled({ id = "", name, arguments: text }: ToolCall): string {
  return id.length >= RANDOM_ID ? id : `${id} ${name} ${textOf(parseJson(text) ?? text)}`;
}

function digest(text: string): string {
  return hash("sha1", text, "base64");
}
