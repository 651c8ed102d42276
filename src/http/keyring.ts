import { createHash } from "node:crypto";
import { UsageError } from "../core/index.ts";

/** In the lists, a token may be given by its digest, as `sha256:HEX`. */
export interface Tokens {
  /** It calls under any name that has no token, and reads. */
  token?: string;
  readTokens?: string[];
  /** By the name that they prove. */
  callerTokens?: Record<string, string[]>;
}

/** What a token is good for. */
export interface Grant {
  /** Where the config has it. */
  setting: string;
  spends: boolean;
  reads: boolean;
  caller?: string;
}

export const TOKEN_DIGEST = /^sha256:[\da-f]{64}$/;

/** The gateway's tokens. They are looked up by digest, so the time that takes tells nothing about them. */
export class Keyring {
  readonly #grants = new Map<string, Grant>();
  readonly #callers: Set<string | undefined>;
  /** Without it, local programs call with no token. */
  readonly guardsCalls: boolean;

  constructor({ token, readTokens = [], callerTokens = {} }: Tokens) {
    const callers = Object.entries(callerTokens);
    this.#callers = new Set(Object.keys(callerTokens));
    this.guardsCalls = Boolean(token) || callers.length > 0;
    if (token)
      this.#grants.set(digestOf(token), { setting: "serve.token (or FAILLOUD_TOKEN)", spends: true, reads: true });
    this.#add(readTokens, { setting: "serve.readTokens", spends: false, reads: true });
    for (const [caller, own] of callers) {
      this.#add(own, { setting: `callers.${caller}.tokens`, spends: true, reads: false, caller });
    }
    if (callers.length > 0 && !token && readTokens.length === 0) {
      throw new UsageError(
        "Callers' tokens do not read the dashboard or /status, so nobody could. Set serve.readTokens.",
      );
    }
  }

  get isEmpty(): boolean {
    return this.#grants.size === 0;
  }

  grantOf(token: string): Grant | undefined {
    return token ? this.#grants.get(digestOf(token)) : undefined;
  }

  /** Whether only a token of its own may go by this name. */
  isReserved(name: string | undefined): boolean {
    return this.#callers.has(name);
  }

  #add(tokens: string[], grant: Grant): void {
    for (const digest of new Set(tokens.map((token) => (TOKEN_DIGEST.test(token) ? token : digestOf(token))))) {
      const other = this.#grants.get(digest);
      if (other) throw new UsageError(`${other.setting} and ${grant.setting} hold the same token. Give each its own.`);
      this.#grants.set(digest, grant);
    }
  }
}

function digestOf(token: string): string {
  return `sha256:${createHash("sha256").update(token).digest("hex")}`;
}
