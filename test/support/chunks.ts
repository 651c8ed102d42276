import fc from "fast-check";

/** Every way to cut a text or a buffer, from single units to one piece. */
export function cutsOf<T extends string | Buffer>(whole: T): fc.Arbitrary<T[]> {
  const size = fc.oneof(fc.integer({ min: 1, max: 4 }), fc.integer({ min: 1, max: Math.max(1, whole.length) }));
  return fc.array(size, { minLength: 1 }).map((sizes) => {
    const pieces: T[] = [];
    for (let start = 0; start < whole.length; start += pieces.at(-1)?.length ?? 1) {
      pieces.push(whole.slice(start, start + (sizes[pieces.length % sizes.length] ?? 1)) as T);
    }
    return pieces;
  });
}
