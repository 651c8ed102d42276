/** A value that is built when it is first asked for. */
export function lazy<T extends NonNullable<unknown>>(build: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= build();
    return value;
  };
}
