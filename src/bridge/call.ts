import { asObject, isObject, messageOf, UsageError } from "../core/index.ts";

/** What Python says next in a call. It cancels as `idle` if it had not begun on the last question. */
export interface Message {
  answer?: unknown;
  /** An exception, in the fields that an `Error` would have. */
  thrown?: { message: string; held: number };
  cancel?: "busy" | "idle";
}

/** Python gave up before it ran the function that was asked for. */
export class NeverRan extends Error {}

/** One call of the library from Python. The two sides take turns: this one asks for a function to be run, or finishes. */
export class Call {
  /** Values that stand for objects which Python holds, with their numbers there. */
  readonly held = new Map<unknown, number>();
  readonly id: number;
  readonly #send: (message: object) => void;
  readonly #cancelled = new AbortController();
  #turn: Promise<unknown> = Promise.resolve();
  #listener?: (message: Message) => void;

  constructor(id: number, send: (message: object) => void) {
    this.id = id;
    this.#send = send;
  }

  get signal(): AbortSignal {
    return this.#cancelled.signal;
  }

  hear(message: Message): void {
    if (message.cancel) this.#cancelled.abort();
    this.#listener?.(message);
  }

  /** Runs one of the call's functions in Python, and throws what it raises. */
  async ask<Answer>(name: string, ...args: unknown[]): Promise<Answer> {
    const heard = this.#turn.then(
      () =>
        new Promise<Message>((resolve) => {
          if (this.signal.aborted) return resolve({ cancel: "idle" });
          this.#listener = resolve;
          this.#send({ ask: name, args });
        }),
    );
    this.#turn = heard;
    const { answer, thrown, cancel } = await heard;
    if (cancel) throw cancel === "idle" ? new NeverRan() : this.signal.reason;
    if (thrown) throw this.standIn(Object.assign(new Error(), thrown), thrown.held);
    return answer as Answer;
  }

  async finish(message: object): Promise<void> {
    await this.#turn;
    this.#send(message);
  }

  standIn<T>(value: T, held: number): T {
    this.held.set(value, held);
    return value;
  }

  /** Options, with the functions and patterns that JSON could not carry. */
  revive<Options>(options: Options): Options {
    if (Array.isArray(options)) return options.map((each) => this.revive(each)) as Options;
    if (!isObject(options)) return options;
    const { $function, $pattern, name, flags } = asObject(options) as Record<string, string>;
    if ($pattern !== undefined) return patternOf($pattern, flags) as Options;
    if ($function === undefined) {
      return Object.fromEntries(Object.entries(options).map(([key, each]) => [key, this.revive(each)])) as Options;
    }
    return Object.defineProperty((...args: unknown[]) => this.ask($function, ...args), "name", {
      value: name,
    }) as Options;
  }
}

function patternOf(source: string, flags?: string): RegExp {
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new UsageError(`A pattern cannot be used, so write it more simply. ${messageOf(error)}`);
  }
}
