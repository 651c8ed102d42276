import type { Turn } from "../../core/index.ts";

/**
 * Makes a function that gathers what `pick` finds in a conversation. It reads each turn once, however often it is asked
 * about a list that only grows, as a transcript does from one reply to the next.
 */
export function gatherer(pick: (turn: Turn) => Iterable<string>): (turns: Turn[]) => ReadonlySet<string> {
  const known = new WeakMap<Turn[], { read: number; found: Set<string> }>();
  return (turns) => {
    const { read, found } = known.get(turns) ?? { read: 0, found: new Set<string>() };
    for (const turn of turns.slice(read)) for (const each of pick(turn)) found.add(each);
    known.set(turns, { read: turns.length, found });
    return found;
  };
}

/** The matches of a global pattern in the system and user messages. */
export function promptMatches(pattern: RegExp): (turns: Turn[]) => ReadonlySet<string> {
  return gatherer(({ role, text }) => (role === "system" || role === "user" ? (text.match(pattern) ?? []) : []));
}
