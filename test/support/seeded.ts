import { createHash } from "node:crypto";

/** Numbers from 0 up to 1, the same ones for the same seed. */
export function seededRandom(seed: string): () => number {
  let pool = Buffer.alloc(0);
  let round = 0;
  return () => {
    if (pool.length === 0) pool = createHash("shake256", { outputLength: 4096 }).update(`${seed}:${round++}`).digest();
    const value = pool.readUInt32BE() / 2 ** 32;
    pool = pool.subarray(4);
    return value;
  };
}
