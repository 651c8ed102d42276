/** For a request or reply body, after decompression. Providers refuse far less: 20 to 50 MB. */
export const MAX_BODY_BYTES = 128 * 1024 * 1024;

/** For JSON containers. Real tool schemas nest a few dozen deep. */
export const MAX_NESTING = 256;
