import { MAX_BODY_BYTES } from "../core/index.ts";
import { BodyTooLarge } from "./message.ts";
import { Refusal } from "./refusal.ts";

const MB = 2 ** 20;

/** A byte on the wire takes about four in memory, so this fits a container of 1 GB. */
export const DEFAULT_MEGABYTES_IN_FLIGHT = 128;

/** What a call takes before any body. */
const CALL_BYTES = 32 * 1024;
const LARGE_BODY = MB;
/** How full each kind of body may make the gateway. So large ones leave room for small ones, and requests for replies. */
const SHARES = { large: 3 / 4, request: 7 / 8, reply: 1 };
/** A reply has been paid for, so it waits longer. */
const WAITS_MS = { request: 2000, reply: 10_000 };

export type Side = keyof typeof WAITS_MS;

export class NoRoom extends Refusal {
  constructor() {
    const text = "The gateway holds as much as `serve.megabytesInFlight` allows. Try again, or raise that.";
    super(503, "overloaded", text, { retryAfter: 2 });
  }
}

/** Bounds what all calls together hold in memory. */
export class Capacity {
  readonly #megabytes: () => number;
  readonly #waiting = new Set<() => void>();
  #held = 0;

  constructor(megabytes: () => number) {
    this.#megabytes = megabytes;
  }

  /** For one call. It stops waiting when `left` aborts. */
  claim(left: AbortSignal): Claim {
    const size = this.#megabytes() * MB;
    let own = 0;
    let isOver = false;
    // For all the waits of a body together.
    const patience = { ...WAITS_MS };
    return {
      largestBody: Math.min(MAX_BODY_BYTES, size / 2),
      take: (bytes, side, whole) => {
        const ceiling = size * SHARES[whole > LARGE_BODY ? "large" : side];
        const wanted = own === 0 ? bytes + CALL_BYTES : bytes;
        if (own + wanted > ceiling) throw new BodyTooLarge(size / 2);
        const fits = (): boolean => {
          if (isOver || this.#held + wanted > ceiling) return false;
          this.#held += wanted;
          own += wanted;
          return true;
        };
        if (fits()) return undefined;
        const since = performance.now();
        return this.#wait(fits, Math.max(0, patience[side]), left).then(() => {
          patience[side] -= performance.now() - since;
        });
      },
      release: () => {
        this.#held -= own;
        isOver = true;
        for (const tryAgain of this.#waiting) tryAgain();
      },
    };
  }

  #wait(fits: () => boolean, milliseconds: number, left: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle = (hasRoom: boolean): void => {
        clearTimeout(timer);
        left.removeEventListener("abort", giveUp);
        this.#waiting.delete(tryAgain);
        if (hasRoom) resolve();
        else reject(new NoRoom());
      };
      const tryAgain = (): void => void (fits() && settle(true));
      const giveUp = (): void => settle(false);
      const timer = setTimeout(giveUp, milliseconds);
      left.addEventListener("abort", giveUp);
      this.#waiting.add(tryAgain);
    });
  }
}

/** One call's part of the capacity. */
export interface Claim {
  readonly largestBody: number;
  /**
   * Takes room for more of a body, which then weighs `whole`. It returns a promise if it has to wait, and that rejects
   * with `NoRoom`. It throws `BodyTooLarge` if no wait would help.
   */
  take(bytes: number, side: Side, whole: number): Promise<void> | undefined;
  release(): void;
}

/** For a gateway with one owner, whose memory is that owner's to spend. */
export const UNBOUNDED: Claim = { largestBody: MAX_BODY_BYTES, take: () => undefined, release() {} };

/** What a parsed JSON value takes beyond its bytes, on the same scale. */
const VALUE_BYTES = 32;
/** A comma or an opening bracket starts a value. Those in strings count too, since results are JSON in a string. */
const STARTS_VALUE = Uint8Array.from({ length: 256 }, (_, byte) => Number(",[{".includes(String.fromCharCode(byte))));

/** Weighs one body as it arrives, and takes room for it. */
export class Meter {
  values = 0;
  #bytes = 0;
  #taken = 0;
  readonly #claim: Claim;
  readonly #side: Side;
  readonly #stated: number;

  /** A large body takes its stated length at once, or several would each get a part and none the rest. */
  constructor(claim: Claim, side: Side, statedLength?: string | string[]) {
    this.#claim = claim;
    this.#side = side;
    this.#stated = Number(statedLength) > LARGE_BODY ? Number(statedLength) : 0;
  }

  get weight(): number {
    return Math.max(this.#bytes, this.#stated) + VALUE_BYTES * this.values;
  }

  count(chunk: Buffer): Promise<void> | undefined {
    let values = 0;
    for (let at = 0; at < chunk.length; at++) values += STARTS_VALUE[chunk[at] as number] as number;
    this.values += values;
    return this.holdAtLeast(this.#bytes + chunk.length);
  }

  /** The same for a body that can neither wait nor be refused. After a no, it must not be asked again. */
  fits(chunk: Buffer): boolean {
    try {
      return this.count(chunk)?.catch(() => {}) === undefined;
    } catch {
      return false;
    }
  }

  /** For a stream, of which only a part stays in memory. */
  holdAtLeast(bytes: number): Promise<void> | undefined {
    this.#bytes = Math.max(this.#bytes, bytes);
    const { largestBody } = this.#claim;
    if (Math.max(this.#bytes, this.#stated) > largestBody) throw new BodyTooLarge(largestBody);
    const more = this.weight - this.#taken;
    this.#taken += more;
    return more > 0 ? this.#claim.take(more, this.#side, this.#taken) : undefined;
  }
}
