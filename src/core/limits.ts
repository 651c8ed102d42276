/** For a request or reply body, after decompression. Providers refuse far less: 20 to 50 MB. */
export const MAX_BODY_BYTES = 128 * 1024 * 1024;

/** For JSON containers. Real tool schemas nest a few dozen deep. */
export const MAX_NESTING = 256;

/** For one body or row. Parsed, `{}` takes twenty times its size. A prompt with this many is millions of tokens. */
export const MAX_VALUES = 1_000_000;

/**
 * Whether JSON may hold more than `limit` values, told without parsing it. It counts commas and opening brackets, in
 * strings too, since results and arguments are JSON in a string, and are parsed in their turn.
 */
export function hasTooManyValues(json: string | Buffer, limit = MAX_VALUES): boolean {
  if (json.length <= limit) return false;
  let count = 0;
  for (const mark of ",[{") {
    for (let at = json.indexOf(mark); at !== -1; at = json.indexOf(mark, at + 1)) if (++count > limit) return true;
  }
  return false;
}
