import { addTo, closure } from "../../core/index.ts";
import { PROVIDERS } from "../../harness/index.ts";
import type { Address } from "./address.ts";
import type { FileSet } from "./file-set.ts";
import { Links } from "./links.ts";
import { findMentions, type Mention } from "./mentions.ts";
import { isGlobalName, namesGiven, setsItself, useOf } from "./names.ts";
import { isLauncher, type Source } from "./source.ts";
import { makesCalls, mostUrgent, sdkLine, type ToolUse, toolUseOf } from "./tools.ts";

/** A mention, with the chain of mentions by which the address got there. */
export interface Trace extends Mention {
  /** The mention before, and the name by which this one reads it. */
  from?: { trace: Trace; name?: string };
}

export interface Dependent {
  /** The first way by which the address reaches it. */
  trace: Trace;
  /** It makes the calls, or imports code that does. The others set the address, or start such code. */
  isCaller: boolean;
  tools: ToolUse;
  toolsLine?: number;
}

const MOST_NAMES = 1000;
/** Names that are followed one by one. If code uses another, such as `data`, all its importers count as callers. */
const ADDRESS_NAME = /ur[li]|host|port|base|endpoint|addr|server|proxy|gateway|upstream|api|llm|config|settings/i;

/** Follows the address from where it is written, through variables, constants and imports, to all that use it. */
export function findDependents(fileSet: FileSet, address: Address): Dependent[] {
  const tracer = new Tracer(new Links(fileSet));
  tracer.follow(findMentions(fileSet, address, tracer.links.launches));
  for (const { id } of tracer.unfollowed) {
    fileSet.unread.set(
      id,
      `Its variables were not followed, since ${MOST_NAMES} already had been. Search fewer folders.`,
    );
  }
  return tracer.dependents();
}

class Tracer {
  readonly links: Links;
  /** Files with a name that came after the limit. */
  readonly unfollowed = new Set<Source>();
  readonly #traces = new Map<Source, Trace[]>();
  readonly #queue: Trace[] = [];
  readonly #followed = new Set<string>();
  readonly #callers = new Set<Source>();
  readonly #passesTo = new Map<Source, Source[]>();
  readonly #starts = new Map<Source, Source[]>();

  constructor(links: Links) {
    this.links = links;
  }

  follow(mentions: Mention[]): void {
    for (const mention of mentions) this.#reach(mention);
    while (this.#queue.length > 0) {
      for (const trace of this.#queue.splice(0)) this.#advance(trace);
      if (this.#queue.length > 0) continue;
      for (const [source, [trace]] of this.#traces) if (trace && this.#isCaller(source)) this.#addCaller(trace);
    }
    for (const [source, [trace]] of this.#traces) {
      if (!trace || (source.kind === "code" && !this.#isCaller(source))) continue;
      for (const starter of this.links.startersOf(source)) {
        this.#reach({ ...starter, names: [], from: { trace } });
        addTo(this.#starts, starter.source, source);
      }
    }
  }

  dependents(): Dependent[] {
    const callers = [...this.#traces.keys()].filter((source) => this.#isCaller(source));
    const toolUses = new Map(callers.map((source) => [source, toolUseOf(source)]));
    const senders = callers.filter((source) => toolUses.get(source)?.tools === "yes");
    for (const source of closure(senders, (each) => this.#importers(each))) {
      toolUses.set(source, { ...toolUses.get(source), tools: "yes" });
    }
    return [...this.#traces].flatMap(([source, [trace]]) => {
      const own = toolUses.get(source);
      const uses = own ? [own.tools] : this.#downstream(source).flatMap((each) => toolUses.get(each)?.tools ?? []);
      // A wrapper with optional tools sends them only for a caller that shows them itself.
      const tools = mostUrgent(uses.map((use) => (use === "unknown" && uses.length > 1 ? "no" : use))) ?? "unknown";
      return trace ? { trace, isCaller: own !== undefined, tools, toolsLine: own?.line } : [];
    });
  }

  #advance(trace: Trace): void {
    const { source, names } = trace;
    if (source.kind === "document") return;
    const isCode = source.kind === "code";
    const isCalling = this.#callers.has(source) || makesCalls(source);
    // All importers of code that makes the calls are callers too, so only its global constants are followed by name.
    const followed = names.filter((name) => !isCode || isGlobalName(name) || (!isCalling && ADDRESS_NAME.test(name)));
    for (const name of followed) this.#followName(trace, name);
    if (isLauncher(source)) this.#followArguments(trace);
    if (isCalling || (isCode && followed.length === 0)) this.#addCaller(trace);
  }

  #importers(source: Source): Source[] {
    return this.#callers.has(source) ? this.links.importing(source) : [];
  }

  /** Code that passes the address to no other file must be using it itself, even if no call was recognised. */
  #isCaller(source: Source): boolean {
    return this.#callers.has(source) || (source.kind === "code" && !this.#passesTo.has(source));
  }

  /** The files that decide whether a setting leads to tools: those it starts, or else those it gives the address to. */
  #downstream(source: Source): Source[] {
    if (this.#starts.has(source)) return closure([source], (each) => this.#starts.get(each) ?? []);
    return closure([source], (each) => [...(this.#passesTo.get(each) ?? []), ...this.#importers(each)]);
  }

  #reach(trace: Trace): void {
    const known = this.#traces.get(trace.source) ?? [];
    if (known.some(({ line, names }) => line === trace.line && trace.names.every((name) => names.includes(name))))
      return;
    addTo(this.#traces, trace.source, trace);
    this.#queue.push(trace);
  }

  #passOn(trace: Trace, name: string | undefined, to: Mention): void {
    this.#reach({ ...to, from: { trace, name } });
    if (to.source !== trace.source) addTo(this.#passesTo, trace.source, to.source);
  }

  #followName(trace: Trace, name: string): void {
    // A constant has the same readers, whichever of its file's lines set it.
    const key = `${trace.source.path} ${isLauncher(trace.source) ? trace.line : ""} ${name}`;
    if (this.#followed.has(key)) return;
    if (this.#followed.size >= MOST_NAMES) {
      this.unfollowed.add(trace.source);
      return;
    }
    this.#followed.add(key);
    const provider = trace.source.kind === "code" ? undefined : PROVIDERS.find(({ variables }) => name in variables);
    for (const source of new Set([trace.source, ...this.links.readersOf(trace, name)])) {
      const uses = source.kind === "document" ? [] : usesOf(name, source);
      const line = provider && source.kind === "code" ? sdkLine(source, provider.name) : undefined;
      if (line !== undefined) uses.push({ source, line, names: [] });
      if (uses.length === 0 || (source !== trace.source && setsItself(name, source))) continue;
      for (const use of uses) this.#passOn(trace, name, use);
    }
  }

  /** An address on a command line goes to the program of that line. */
  #followArguments(trace: Trace): void {
    if (trace.names.some(isGlobalName)) return;
    for (const launch of this.links.launchesAt(trace)) {
      if (trace.line < launch.line || trace.line > launch.lastLine) continue;
      for (const source of launch.programs) this.#passOn(trace, undefined, { source, line: 0, names: [] });
    }
  }

  #addCaller(trace: Trace): void {
    if (this.#callers.has(trace.source)) return;
    this.#callers.add(trace.source);
    for (const { source, line } of this.links.importersOf(trace.source)) {
      this.#reach({ source, line, names: [], from: { trace } });
    }
  }
}

function usesOf(name: string, source: Source): Mention[] {
  // pydantic-settings fills a field from the variable of the same name in capitals.
  const ignoreCase = isGlobalName(name) && source.text.includes("BaseSettings");
  if (!ignoreCase && !source.text.includes(name)) return [];
  const lines = source.text.split("\n");
  return lines.flatMap((text, line) => {
    const column = useOf(name, text, ignoreCase);
    // In a config, only a variable or an interpolation reads another value.
    const isWord = source.kind === "config" && !isGlobalName(name) && !/[{(*.]/.test(text[column - 1] ?? "");
    if (column < 0 || (isWord && text[column] !== "$")) return [];
    const given = namesGiven(source, lines, line, column);
    const field = ignoreCase ? [text.slice(column, column + name.length)] : [];
    // An import, or `const { NAME } = process.env`, keeps the value under the name that it has.
    return { source, line, names: given.length + field.length > 0 ? [...given, ...field] : keptAs(name, text, source) };
  });
}

function keptAs(name: string, text: string, { kind }: Source): string[] {
  if (kind !== "code" || /^\s*return\b/.test(text)) return [];
  return [new RegExp(`${name} as (\\w+)`).exec(text)?.[1] ?? name];
}
